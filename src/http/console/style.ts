/** One small sheet for every page. It loads nothing, and follows the system's light or dark mode. */
export const STYLE = `
:root { color-scheme: light dark;
  --page: light-dark(#f4f5f7, #14171c); --card: light-dark(#fff, #1d2128); --line: light-dark(#d9dde3, #343a44);
  --text: light-dark(#1a1f27, #e6e9ee); --quiet: light-dark(#59626f, #9ba4b1); --accent: light-dark(#1558c0, #82b1ff);
  --good: light-dark(#17693a, #6fd398); --warn: light-dark(#855400, #f0bd5e); --bad: light-dark(#b3261e, #ff958c) }
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--text); font: 16px/1.45 system-ui, sans-serif;
  overflow-wrap: anywhere }
a { color: var(--accent) }
h1 { margin: 0 0 .25rem; font-size: 1.5rem; line-height: 1.25 }
h2 { margin: 0; font-size: 1.1rem }
p, ul { margin: .5rem 0 }
code { font: .85rem/1.45 ui-monospace, monospace }
header { background: var(--card); border-bottom: 1px solid var(--line) }
header nav, main { max-width: 56rem; margin: 0 auto; padding: .6rem 1rem }
main { padding-block: 1.5rem }
main.narrow { max-width: 33rem }
.row, header nav { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .6rem }
header nav { column-gap: 1.1rem }
nav a, .card h2 a { text-decoration: none }
.grow { flex: 1 1 auto }
.quiet, small { color: var(--quiet) }
.card, .notice { margin: .9rem 0; padding: .9rem 1.1rem; background: var(--card); border: 1px solid var(--line);
  border-radius: .5rem }
.good { --tone: var(--good) } .warn { --tone: var(--warn) } .bad { --tone: var(--bad) }
.notice { border-color: var(--tone, var(--accent));
  background: color-mix(in srgb, var(--tone, var(--accent)) 8%, var(--card)) }
.notice > :first-child { margin-top: 0 } .notice > :last-child { margin-bottom: 0 }
.tag { padding: .1rem .6rem; border-radius: 1rem; font-size: .82rem; font-weight: 600; white-space: nowrap;
  color: var(--tone, var(--quiet)); background: color-mix(in srgb, var(--tone, var(--quiet)) 13%, transparent) }
.variant { margin-top: .7rem; padding-top: .3rem; border-top: 1px solid var(--line) }
.sent { display: block; max-height: 14rem; margin: .25rem 0; overflow: auto }
.variant > .sent { padding: .35rem .6rem; background: var(--page); border-radius: .3rem }
.devices span { display: inline-block; margin: .12rem 0; padding: 0 .45rem; border: 1px solid var(--line);
  border-radius: .3rem; font-size: .9rem }
table { width: 100%; margin: .4rem 0; border-collapse: collapse; font-size: .9rem }
.changes { table-layout: fixed }
th { color: var(--quiet); font-weight: 500; text-align: left }
th, td { padding: .25rem .6rem .25rem 0; vertical-align: baseline }
.steps td { border-top: 1px solid var(--line) }
.steps td:first-child, th { white-space: nowrap }
.before { color: var(--bad) } .after { color: var(--good) }
summary { color: var(--accent); cursor: pointer }
progress { width: 100% }
button { padding: .55rem 1.1rem; border: 1px solid var(--line); border-radius: .4rem; background: var(--card);
  color: inherit; font: inherit; font-weight: 600; cursor: pointer }
button.main { border-color: transparent; background: var(--tone, var(--accent)); color: var(--card) }
button.link { padding: 0; border: 0; background: none; color: var(--accent); font-weight: 400 }
label { display: block; margin: 0 0 .8rem }
label > input:not([type=radio]) { width: 100%; margin-top: .2rem; padding: .5rem .6rem; font: inherit;
  border: 1px solid var(--quiet); border-radius: .4rem }
fieldset { margin: 1rem 0; padding: 0; border: 0 }
legend { margin-bottom: .4rem; padding: 0; font-weight: 600 }
.choice { display: flex; align-items: baseline; gap: .6rem; margin-bottom: .5rem; padding: .6rem .8rem;
  border: 1px solid var(--line); border-radius: .4rem; cursor: pointer }
.choice:has(:checked) { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent) }
.choice small { display: block }
`;
