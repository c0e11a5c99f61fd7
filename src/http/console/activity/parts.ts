/** What the list of runs and the page of one share. */
import { html } from "hono/html";
import type { ListedCall } from "../../../audit/mod.ts";
import { counted, grouped } from "../../../core/mod.ts";
import type { RunOutcome } from "../../../store/mod.ts";
import { type Html, tag, type Tone } from "../layout.ts";

export const OUTCOME_WORDS: Record<RunOutcome, [label: string, tone: Tone]> = {
  ok: ["No writes", ""],
  done: ["Done", "good"],
  sent: ["Sent, not confirmed", ""],
  partial: ["Partly done", "warn"],
  unknown: ["Not known", "bad"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "bad"],
  pending: ["Waiting", "warn"],
  running: ["Under way", ""],
  paused: ["Paused", "bad"],
  rejected: ["Rejected", ""],
  expired: ["Expired", ""],
};

export const outcomeTag = ({ outcome = "ok" }: ListedCall): Html => tag(...OUTCOME_WORDS[outcome]);

export function titleOf({ summary: { tool, kinds = [], reads }, undoes }: ListedCall): string {
  const named = kinds.slice(0, 2).map(([kind, count]) => count > 1 ? `${kind} × ${grouped(count)}` : kind);
  if (kinds.length > 2) named.push(`and ${counted(kinds.length - 2, "more kind")}`);
  if (kinds.length) return `${undoes ? "Undo: " : ""}${named.join(", ")}`;
  const name = tool === "execute" ? "Script" : tool === "undo" ? "Undo" : tool;
  return reads ? `${name}: ${counted(reads, "read")}` : name;
}

export const statusesOf = ({ summary: { statuses = [] } }: ListedCall): string =>
  statuses.map(([status, count]) => `${grouped(count)} ${status}`).join(", ");

/** Who let its writes go, if any went. */
export function approvalOf({ summary: { approver, plan, unasked } }: ListedCall): string {
  const count = plan && unasked ? `${grouped(unasked)} ` : "";
  return [unasked && `${count}sent unasked`, approver && `approved by ${approver}`].filter(Boolean).join(", ");
}

export const localTime = (at: number, zone: string): Temporal.PlainDateTime =>
  Temporal.Instant.fromEpochMilliseconds(at).toZonedDateTimeISO(zone).toPlainDateTime();

export function timeView(at: number, zone: string, { withDay = true } = {}): Html {
  const [day, time] = localTime(at, zone).toString({ smallestUnit: "second" }).split("T");
  return html`<time datetime="${new Date(at).toISOString()}">${withDay ? `${day} ${time}` : time}</time>`;
}

/** Only the browser knows its time zone. Until it has said, the page is in UTC. */
export const ADD_ZONE = `
const address = new URL(location);
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (!address.searchParams.has("zone") && zone !== "UTC") {
  address.searchParams.set("zone", zone);
  location.replace(address);
}
`;

export const STYLE = `
.filters { display: grid; grid-template-columns: repeat(auto-fill, minmax(8.5rem, 1fr)); gap: .6rem; align-items: end }
.filters label { margin: 0; color: var(--quiet); font-size: .85rem }
.filters label > :is(input, select):not(#none) { display: block; width: 100%; height: 2.4rem; margin-top: .15rem;
  padding: 0 .5rem; border: 1px solid var(--quiet); border-radius: .4rem; background: var(--card); color: var(--text);
  font: inherit; font-size: 1rem }
.filters button { height: 2.4rem; padding-block: 0 }
h2.day { margin: 1.4rem 0 0; font-size: .95rem }
h2.day a { color: var(--quiet); text-decoration: none }
.entries { margin: .4rem 0 .9rem; padding: 0; list-style: none }
.entries > li { display: grid; grid-template-columns: auto minmax(0, 1fr) auto; gap: .1rem .9rem; align-items: baseline;
  padding: .6rem 1.1rem }
.entries > li + li { border-top: 1px solid var(--line) }
.entries > li > time { color: var(--quiet); font-size: .85rem; font-variant-numeric: tabular-nums }
.entries > li > .more { grid-column: 2 / -1; min-width: 0 }
.entries a { font-weight: 600; text-decoration: none }
.entries a.plain { font-weight: 400 }
.entries small { display: block }
.facts { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .25rem 1.2rem }
.facts dt { color: var(--quiet); white-space: nowrap } .facts dd { margin: 0 }
pre.script { max-height: 26rem; margin: .5rem 0 0; overflow: auto; white-space: pre-wrap }
h2.part { margin-top: 1.4rem }
@media (max-width: 34rem) {
  .entries > li { grid-template-columns: minmax(0, 1fr) auto; padding-inline: .8rem }
  .entries > li > :is(.what, .more) { grid-column: 1 / -1; order: 1 }
  .entries .changes tr { display: grid; grid-template-columns: 1fr 1fr }
  .entries .changes td { padding-block: 0 }
  .entries .changes td:first-child { grid-column: 1 / -1 }
  .entries .changes th:first-child { display: none }
}
`;
