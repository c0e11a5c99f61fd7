/** Outcomes as the blocks of text that agents and terminals show. */
import type { RequestRecord } from "../audit/mod.ts";
import { counted, grouped, oneLine } from "../core/mod.ts";
import { type Plan, renderPlan } from "../plans/mod.ts";
import type { Outcome } from "./outcome.ts";

export const MAX_LISTED_WRITES = 20;

/** How a person can be reached: at this address, or at the terminal that the report is for. */
interface Approvals {
  approvalsUrl?: string;
  isTerminal?: boolean;
}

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

function valueText(outcome: Outcome<"value" | "held">): string {
  if (outcome.kind === "failed") return outcome.failure.message;
  const { kind, value, writes, images, logs } = outcome;
  const didSomething = kind === "held" || writes.length || images.length || logs.length;
  const text = value?.json ? value.text : didSomething ? "undefined" : "undefined (the script returned nothing)";
  return kind === "held" ? `Provisional value, from stand-in answers to writes that had not happened:\n${text}` : text;
}

/** A run of `query` or `execute`, or a single request. */
export function reportRun(outcome: Outcome<"value" | "held">): Report {
  const { writes, runId } = outcome;
  const isError = outcome.kind === "failed";
  const heading = `${isError ? "Before it failed, " : ""}${runId} made ${counted(writes.length, "write")}: ${
    tally(writes)
  }`;
  const written = writes.length ? [[heading, ...listWrites(writes)].join("\n")] : [];
  const cut = !isError && outcome.value?.cut;
  return { main: valueText(outcome), more: [...cut ? [cut] : [], ...besides(outcome), ...written], isError };
}

/** Where a plan stands. `writes` are its steps' outcomes. */
export function reportPlan(plan: Plan, writes: RequestRecord[], connection: Approvals): Omit<Report, "more"> {
  const { id, runId, status, ending, steps } = plan;
  const none = `Nothing of ${id} was sent`;
  const account = [
    `${tally(writes)}. The writes are recorded under ${runId}, which undo takes.`,
    ...listWrites(writes),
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

export function reportApply(outcome: Outcome<"plan">, connection: Approvals): Report {
  const more = besides(outcome);
  return outcome.kind === "failed"
    ? { main: outcome.failure.message, more, isError: true }
    : { ...reportPlan(outcome.plan, outcome.steps, connection), more };
}
