import { grouped, oneLine } from "../core/mod.ts";
import { deviceOf, type Step } from "../plans/mod.ts";

export const MAX_LISTED_WRITES = 20;

type Listed =
  & Pick<Step, "number" | "method" | "target" | "deviceId" | "deviceName" | "httpStatus" | "createdId" | "outcome">
  & { status: string };

/** What went wrong first, since a list may be cut. */
const ORDER = [
  "unknown",
  "failed",
  "conflict",
  "sending",
  "withdrawn",
  "skipped",
  "sent",
  "done",
  "unchanged",
  "not sent",
];
const WORDS: Record<string, string> = { unknown: "unknown (sent, no sure answer)", sent: "sent (not confirmed yet)" };

export function tally(writes: Pick<Listed, "status">[]): string {
  const counts = Map.groupBy(writes, ({ status }) => WORDS[status] ?? status);
  return [...counts].map(([status, members]) => `${grouped(members.length)} ${status}`).join(", ");
}

export function writeLine(write: Listed): string {
  const { number, status, method, target, httpStatus, createdId, outcome } = write;
  const facts = [httpStatus, createdId && `id ${oneLine(createdId)}`, outcome && oneLine(outcome, 1000)].filter(Boolean)
    .join(", ");
  return `${number}. ${status}: ${method} ${oneLine(target)}${deviceOf(write).map((name) => ` on ${name}`)}${
    facts && ` (${facts})`
  }`;
}

export function listWrites(writes: Listed[]): string[] {
  const lines = writes.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status)).slice(0, MAX_LISTED_WRITES)
    .map(writeLine);
  return writes.length > lines.length ? [...lines, `… and ${grouped(writes.length - lines.length)} more`] : lines;
}
