/** What the list of runs and the page of one share. */
import { html } from "hono/html";
import type { ListedCall } from "../../../audit/mod.ts";
import { counted, grouped } from "../../../core/mod.ts";
import type { RunOutcome } from "../../../store/mod.ts";
import { type Html, tag, type Tone } from "../layout.ts";

export const OUTCOME_WORDS: Record<RunOutcome, [label: string, tone: Tone]> = {
  ok: ["No writes", ""],
  done: ["Done", "good"],
  sent: ["Sent, not confirmed", "info"],
  partial: ["Partly done", "warn"],
  unknown: ["Not known", "bad"],
  failed: ["Failed", "bad"],
  refused: ["Refused", "bad"],
  pending: ["Waiting", "warn"],
  running: ["Under way", "info"],
  paused: ["Paused", "bad"],
  rejected: ["Rejected", ""],
  expired: ["Expired", ""],
};

export const REQUEST_TONES: Record<string, Tone> = {
  done: "good",
  failed: "bad",
  unknown: "bad",
  refused: "bad",
  held: "warn",
};

const TOOL_WORDS = new Map([
  ["execute", "Script"],
  ["undo", "Undo that made no plan"],
  ["audit", "Search for a device"],
]);

export const outcomeTag = ({ outcome = "ok" }: ListedCall): Html => tag(...OUTCOME_WORDS[outcome]);

export function titleOf({ summary: { tool, kinds = [], reads }, undoes }: ListedCall): string {
  const named = kinds.slice(0, 2).map(([kind, count]) => count > 1 ? `${kind} × ${grouped(count)}` : kind);
  if (kinds.length > 2) named.push(`and ${counted(kinds.length - 2, "more kind")}`);
  if (kinds.length) return `${undoes ? "Undo: " : ""}${named.join(", ")}`;
  const name = TOOL_WORDS.get(tool) ?? tool;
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
.filters { display: grid; grid-template-columns: repeat(4, minmax(0, 1fr)); gap: .6rem; align-items: end }
.filters label { min-width: 0; margin: 0; font-size: .86rem }
.filters label > :is(input, select) { display: block; width: 100%; height: 2.5rem; margin-top: .2rem }
.filters button { height: 2.5rem }
h2.label a { color: inherit }
.entries { padding-block: .2rem; list-style: none }
.entries > li { display: grid; grid-template-columns: auto minmax(0, 1fr) auto; gap: .1rem .9rem; align-items: baseline;
  padding: .65rem 0 }
.entries > li + li { border-top: 1px solid var(--line) }
.entries > li > time { color: var(--quiet); font-size: .86rem; font-variant-numeric: tabular-nums }
.entries .rest { grid-column: 2 / -1; min-width: 0 }
.entries .rest > small { display: block }
.entries .rest > button { margin-top: .4rem }
.entries .what a:not(.plain) { font-weight: 600 }
.facts { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .25rem 1.2rem }
.facts dt { color: var(--quiet); white-space: nowrap } .facts dd { margin: 0 }
.requests td:first-child { width: 1% }
pre.script { max-height: 26rem; margin-top: .6rem; overflow: auto }
@media (max-width: 36rem) {
  .filters { grid-template-columns: repeat(2, minmax(0, 1fr)) }
  .entries > li { grid-template-columns: minmax(0, 1fr) auto }
  .entries :is(.what, .rest) { grid-column: 1 / -1; order: 1 }
}
`;
