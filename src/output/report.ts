/** Outcomes as the blocks of text that agents and terminals show. */
import { counted, grouped, messageOf, oneLine } from "../core/mod.ts";
import { type Plan, renderPlan } from "../plans/mod.ts";
import { keepResult, type RequestRecord } from "../store/mod.ts";
import { fitValue } from "./truncate.ts";
import type { Engine } from "../run/call.ts";
import type { Connection, Outcome } from "../run/types.ts";

export const MAX_LISTED_WRITES = 20;

type Shelf = Pick<Engine, "store" | "limits">;
type Approvals = Pick<Connection, "approvalsUrl" | "isTerminal">;

export interface Report {
  /** The value, the failure, or what became of a plan. */
  main: string;
  /** Notices, logs and writes. */
  more: string[];
  isError: boolean;
}

function tally(writes: RequestRecord[]): string {
  const counts = Map.groupBy(writes, ({ status }) => status === "unknown" ? "unknown (sent, no answer)" : status);
  return [...counts].map(([status, members]) => `${grouped(members.length)} ${status}`).join(", ");
}

/** What went wrong first, since the list may be cut. */
function listWrites(writes: RequestRecord[]): string[] {
  const order = ["unknown", "failed", "done", "not sent"];
  const numbered = [...writes.entries()].sort(([, a], [, b]) => order.indexOf(a.status) - order.indexOf(b.status));
  const lines = numbered.slice(0, MAX_LISTED_WRITES).map(
    ([index, { status, method, target, httpStatus, createdId, note }]) => {
      const facts = [httpStatus, createdId && `id ${oneLine(createdId)}`, note].filter(Boolean).join(", ");
      return `${index + 1}. ${status}: ${method} ${oneLine(target)}${facts && ` (${facts})`}`;
    },
  );
  return writes.length > lines.length ? [...lines, `… and ${grouped(writes.length - lines.length)} more`] : lines;
}

function howToApprove({ id }: Plan, { approvalsUrl, isTerminal }: Approvals): string {
  if (isTerminal) return `To approve and apply it, run in a terminal: mc8yp plans approve ${id}`;
  const then = `apply({ plan: "${id}" })`;
  const way = approvalsUrl
    ? `open ${approvalsUrl}/${id}, which approves and applies it; ${then} then gives the outcome`
    : `run \`mc8yp plans approve ${id}\` in their own terminal, then call ${then}`;
  return `Only a person can approve it, within an hour. Ask them to ${way}. Do not run the script again.`;
}

function besides({ notices, logs }: Outcome): string[] {
  return [
    notices.length > 0 && notices.map((notice) => `Notice: ${notice}`).join("\n"),
    logs.length > 0 && `Log:\n${logs.join("\n")}`,
  ].filter((block) => block !== false);
}

/** The value within the result's budget. One that had to be cut is kept whole for `result()`. */
async function showValue({ store, limits }: Shelf, outcome: Outcome, format: "toon" | "json"): Promise<string[]> {
  const { json, runId, caller } = outcome;
  if (!json) {
    return [
      outcome.plan || outcome.writes.length || outcome.images.length || outcome.logs.length
        ? "undefined"
        : "undefined (the script returned nothing)",
    ];
  }
  const { text, omitted } = fitValue(json, { format, maxChars: limits.resultChars });
  if (omitted.length === 0) return [text];
  const rest = await keepResult(store, caller?.principal.id ?? "", runId, json).then(
    () => `For an hour, result("${runId}") in a script gives the whole value: filter or slice it there.`,
    (error) => `The whole value of ${runId} could not be kept: ${messageOf(error)}`,
  );
  return [
    text,
    `INCOMPLETE: the value was cut to ${grouped(limits.resultChars)} characters (--max-result-chars).\n${
      omitted.join("\n")
    }\n${rest}`,
  ];
}

/** A run of `query` or `execute`, or a single request. */
export async function reportRun(engine: Shelf, outcome: Outcome, format: "toon" | "json"): Promise<Report> {
  const { writes, runId, plan } = outcome;
  let failure = outcome.failure?.message;
  const [value, ...cut] = failure ? [failure] : await showValue(engine, outcome, format).catch((error) => {
    // Whatever a sandbox passed off as JSON, the writes must still be reported.
    return [failure = `The script's value cannot be shown: ${messageOf(error)}`];
  });
  const heading = `${failure ? "Before it failed, " : ""}${runId} made ${counted(writes.length, "write")}: ${
    tally(writes)
  }`;
  const written = writes.length ? [[heading, ...listWrites(writes)].join("\n")] : [];
  const main = plan ? `Provisional value, from stand-in answers to writes that had not happened:\n${value}` : value!;
  return { main, more: [...cut, ...besides(outcome), ...written], isError: Boolean(failure) };
}

/** Where a plan stands. `writes` are its steps' outcomes. */
export function reportPlan(outcome: Pick<Outcome, "plan" | "writes">, connection: Approvals): Omit<Report, "more"> {
  const plan = outcome.plan!;
  const { id, runId, status, ending, steps } = plan;
  const none = `Nothing of ${id} was sent`;
  const account = [
    `${tally(outcome.writes)}. The writes are recorded under ${runId}, which undo takes.`,
    ...listWrites(outcome.writes),
  ].join("\n");
  const texts: Record<Plan["status"], () => string> = {
    pending: () =>
      `NOT DONE: ${counted(steps.length, "write")} of ${runId} ${
        steps.length === 1 ? "is" : "are"
      } held for approval, and ${id} has sent nothing.\n` +
      `${howToApprove(plan, connection)}\n\n${renderPlan(plan)}`,
    approved: () => `${none} yet. It is approved: call apply again.`,
    rejected: () => `NOT DONE. ${ending}. ${none}. Do not try to make these changes in another way.`,
    expired: () => `NOT DONE. ${none}: it has expired. Run the script again for a new plan.`,
    drifted: () =>
      `NOT DONE. ${none}: the platform has changed since it was made.\n${ending}\nRun the script again for a new plan.`,
    applying: () => `${id} is still being applied: call apply again for the outcome. So far ${account}`,
    applied: () => `Applied ${id}, approved by ${plan.approver}: ${account}`,
    stopped: () => `${id} stopped, and will send nothing more. ${ending}\n${account}`,
    interrupted: () => `${id} was interrupted when its server stopped, and will send nothing more: ${account}`,
  };
  const earlier = plan.sentBefore
    ? `\n\nApart from this plan, ${runId} has ALREADY SENT ${
      counted(plan.sentBefore, "write")
    } that needed no approval.`
    : "";
  return { main: texts[status]() + earlier, isError: status !== "applied" && status !== "applying" };
}

export function reportApply(outcome: Outcome, connection: Approvals): Report {
  const more = besides(outcome);
  return outcome.failure
    ? { main: outcome.failure.message, more, isError: true }
    : { ...reportPlan(outcome, connection), more };
}
