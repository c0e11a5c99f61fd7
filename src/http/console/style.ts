/** One small sheet for every page. It loads nothing, and follows the system's light or dark mode. */
export const STYLE = `
:root { color-scheme: light dark; scroll-padding: 1rem 0 6rem;
  --page: light-dark(#f6f7f9, #0f1217); --card: light-dark(#fff, #181c23); --line: light-dark(#e1e4ea, #2b313b);
  --text: light-dark(#171b22, #e7eaef); --quiet: light-dark(#5a6371, #9aa3b0); --accent: light-dark(#1f57cf, #86b0ff);
  --good: light-dark(#146c3a, #68d394); --warn: light-dark(#8a5300, #f0bd5e); --bad: light-dark(#b9261c, #ff958c);
  --shadow: 0 1px 2px light-dark(#171b220d, #0006) }
* { box-sizing: border-box }
[hidden] { display: none !important }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif;
  overflow-wrap: anywhere }
a, summary { color: var(--accent); text-decoration: none }
a:hover, main p > a:not(.button, :has(.tag)) { text-decoration: underline }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
h1 { margin: 0 0 .25rem; font-size: 1.6rem; line-height: 1.25; letter-spacing: -.015em }
h2 { margin: 0; font-size: 1.05rem }
h3 { margin: 0; font-size: 1rem }
h2.label { margin: 1.6rem 0 -.3rem; color: var(--quiet); font-size: .78rem; letter-spacing: .06em;
  text-transform: uppercase }
p, ul { margin: .5rem 0 }
code { font: .87em/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; white-space: pre-wrap }
small { font-size: .86rem }
summary { cursor: pointer; width: fit-content }
summary h2 { display: inline; color: var(--text) }

header { background: var(--card); border-bottom: 1px solid var(--line) }
header nav, main { max-width: 60rem; margin: 0 auto; padding: 0 1rem }
header nav { display: flex; flex-wrap: wrap; align-items: center; column-gap: 1.2rem }
header nav > * { padding: .75rem 0 }
header nav > a { color: var(--quiet); font-weight: 500 }
header nav > a:hover { color: var(--text); text-decoration: none }
header nav > a[aria-current] { color: var(--text); box-shadow: 0 -2px 0 var(--accent) inset }
.brand { display: flex; align-items: center; gap: .45rem; letter-spacing: -.01em }
.brand::before { content: ""; width: 1rem; height: 1rem; border: .28rem solid var(--accent); border-radius: .35rem;
  box-sizing: border-box }
.person { margin-left: auto }
main { padding-block: 1.75rem }
main.narrow { max-width: 31rem }

.row { display: flex; flex-wrap: wrap; align-items: center; gap: .45rem .6rem }
.grow { flex: 1 1 auto; min-width: 0 }
.quiet, small { color: var(--quiet) }
.good { --tone: var(--good); --tint: #16a34a } .warn { --tone: var(--warn); --tint: #f59e0b }
.bad { --tone: var(--bad); --tint: #ef4444 } .info { --tone: var(--accent); --tint: #3b82f6 }
.toned { color: var(--tone, var(--quiet)) }
.card, .notice { margin: .9rem 0; padding: 1rem 1.15rem; background: var(--card); border: 1px solid var(--line);
  border-radius: .7rem; box-shadow: var(--shadow) }
.empty { padding: 2.2rem 1rem; color: var(--quiet); text-align: center }
.notice { border-color: color-mix(in srgb, var(--tint, var(--quiet)) 45%, var(--card));
  background: color-mix(in srgb, var(--tint, var(--quiet)) 8%, var(--card)) }
.notice > :first-child { margin-top: 0 } .notice > :last-child { margin-bottom: 0 }
.notice h2 { color: var(--tone) }
.tag { display: inline-block; padding: .1rem .6rem; border-radius: 1rem; font-size: .8rem; font-weight: 600;
  white-space: nowrap; color: var(--tone, var(--quiet));
  background: color-mix(in srgb, var(--tint, var(--quiet)) 15%, transparent) }
.tag:not(.good, .warn, .bad, .info) { --tone: var(--quiet); --tint: var(--quiet) }
.list { margin-bottom: 0; list-style: none }
.list:not(.card) { margin-top: .3rem; padding: 0 }
.list.card { padding-block: .2rem }
.list > li { display: flex; align-items: baseline; gap: .4rem .8rem; padding: .7rem 0 }
.list > li + li { border-top: 1px solid color-mix(in srgb, var(--quiet) 20%, transparent) }
.list > li > .grow { flex-basis: 0 }
.notice .list > li:last-child { padding-bottom: 0 }
table { width: 100%; margin: .4rem 0; border-collapse: collapse; font-size: .92rem }
th { color: var(--quiet); font-weight: 500; text-align: left; white-space: nowrap }
th, td { padding: .4rem .7rem .4rem 0; vertical-align: baseline }
td { border-top: 1px solid var(--line) }

button, .button { display: inline-block; padding: .5rem 1rem; border: 1px solid var(--line); border-radius: .5rem;
  background: var(--card); box-shadow: var(--shadow); color: var(--text); font: inherit; font-weight: 600;
  cursor: pointer }
button:hover, .button:hover { border-color: var(--quiet); text-decoration: none }
button.bad { color: var(--bad) }
button.main { border-color: transparent; background: var(--tone, var(--accent)); color: var(--card) }
button.main:hover { filter: brightness(1.1) }
button.link { padding: 0; border: 0; background: none; box-shadow: none; color: var(--accent); font-weight: 400 }
.small { padding: .15rem .6rem; font-size: .82rem; font-weight: 500 }
label { display: block; margin: 0 0 .8rem; font-weight: 500 }
input:not([type=radio], [type=checkbox]), select { padding: .5rem .65rem; font: inherit; font-size: 1rem;
  font-weight: 400; color: inherit; background: var(--card); border-radius: .5rem;
  border: 1px solid color-mix(in srgb, var(--quiet) 65%, var(--card)) }
label > input:not([type=radio], [type=checkbox]) { width: 100%; margin-top: .2rem }
fieldset { margin: 1rem 0; padding: 0; border: 0 }
legend { margin-bottom: .4rem; padding: 0; font-weight: 600 }
.choice { display: flex; align-items: baseline; gap: .6rem; margin-bottom: .5rem; padding: .6rem .8rem;
  border: 1px solid var(--line); border-radius: .5rem; font-weight: 400; cursor: pointer }
.choice:has(:checked) { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent) }
.choice small { display: block }
.search { margin: .8rem 0 .3rem } .search input { flex-basis: 0 }
.bar { position: sticky; bottom: .6rem; margin-top: 1rem; padding: .7rem 1.15rem; background: var(--card);
  border: 1px solid var(--line); border-radius: .7rem; box-shadow: 0 4px 20px light-dark(#171b2226, #000a) }

.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .7rem; margin: 1rem 0 }
.figures > div { padding: .65rem 1.15rem; background: var(--card); border: 1px solid var(--line); border-radius: .7rem;
  box-shadow: var(--shadow) }
.figures b { display: block; color: var(--tone, inherit); font-size: 1.55rem; line-height: 1.25 }
.figures span { color: var(--quiet); font-size: .88rem }
.variant { margin-top: .7rem; padding-top: .5rem; border-top: 1px solid var(--line) }
.chips { margin: .2rem 0 }
.chips span { display: inline-block; margin: .12rem 0; padding: 0 .5rem; background: var(--card);
  border: 1px solid var(--line); border-radius: .4rem; font-size: .86rem }
.more { font-size: .88rem }
.change { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .8rem; margin: .3rem 0 }
.lead { margin: .2rem 0 }
.field { min-width: 5rem; color: var(--quiet) }
.value { margin-bottom: .15rem }
ins, del { padding: .05rem .3rem; border-radius: .25rem; text-decoration: none; color: var(--tone);
  background: color-mix(in srgb, var(--tone) 10%, transparent) }
ins:not(.warn) { --tone: var(--good) } del { --tone: var(--bad) }
mark { color: inherit; font-weight: 700; background: color-mix(in srgb, var(--tone) 28%, transparent) }
mark code { font-weight: 700 }
.line, .sent { margin: .25rem 0; padding: .3rem .6rem; background: var(--page); border-radius: .35rem }
.sent { overflow: auto } .sent code { white-space: pre }
.site { display: grid; grid-template-columns: minmax(6rem, 12rem) 1fr 3.5rem; gap: 0 .8rem; align-items: center;
  margin-top: .5rem }
.site b { text-align: right } .site small { grid-column: 2 / -1 }
progress, meter { display: block; width: 100%; height: .5rem; border: 0; border-radius: 1rem; overflow: hidden;
  appearance: none; background: color-mix(in srgb, var(--quiet) 18%, transparent) }
progress { margin: .7rem 0 }
::-webkit-progress-bar, ::-webkit-meter-bar { background: none; border: 0; height: .5rem }
::-webkit-progress-value, ::-webkit-meter-optimum-value { background: var(--tone, var(--accent)) }
::-moz-progress-bar, ::-moz-meter-bar { background: var(--tone, var(--accent)) }
.number { min-width: 1.8rem; color: var(--quiet); font-size: .86rem; font-variant-numeric: tabular-nums }
.steps details summary { color: var(--quiet); font-size: .82rem }
.steps p { margin: .2rem 0 }
.out > .grow { opacity: .6 } .out > .grow > b { text-decoration: line-through }
#stale { position: fixed; top: 0; left: 50%; translate: -50% }

@media (max-width: 36rem) {
  header nav { column-gap: .9rem; padding-inline: .7rem } header nav > * { padding: .55rem 0 }
  .person span { display: none } .brand { font-size: 0; gap: 0 }
  .ways > button { flex: 1 1 40%; padding-inline: .4rem }
  main { padding: 1.1rem .7rem } h1 { font-size: 1.35rem }
  .card, .notice, .bar, .figures > div { padding-inline: .8rem }
  .list > li { flex-wrap: wrap } .list > li > .grow { flex-basis: 80% }
  .steps > li > .row { margin-left: 2.6rem }
  .site { grid-template-columns: minmax(6rem, 9rem) 1fr 3rem } .site small { grid-column: 1 / -1 }
  .bar > .grow:not(:empty) { flex-basis: 100% } .bar > .main { flex: 1 1 0 }
}
`;
