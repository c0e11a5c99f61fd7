/** Outcomes as the blocks of text that agents and terminals show. */
import { counted } from "../core/mod.ts";
import type { Outcome } from "./outcome.ts";
import { type Approvals, reportPlan } from "./plan_report.ts";
import { listWrites, tally } from "./write_list.ts";

export interface Report {
  /** The value, the failure, or what became of a plan. */
  main: string;
  /** Notices, logs and writes. */
  more: string[];
  isError: boolean;
}

export const PROVISIONAL = "Provisional value, from stand-in answers to writes that had not happened:\n";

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
  return kind === "held" ? PROVISIONAL + text : text;
}

/** A run of `query` or `execute`, or a single request. */
export function reportRun(outcome: Outcome<"value" | "held">): Report {
  const { writes, runId } = outcome;
  const isError = outcome.kind === "failed";
  const heading = `${isError ? "Before it failed, " : ""}${runId} made ${counted(writes.length, "write")}: ${
    tally(writes)
  }`;
  const written = writes.length
    ? [
      [heading, ...listWrites(writes.map((write, index) => ({ ...write, number: index + 1, outcome: write.note })))]
        .join("\n"),
    ]
    : [];
  const cut = !isError && outcome.value?.cut;
  return { main: valueText(outcome), more: [...cut ? [cut] : [], ...besides(outcome), ...written], isError };
}

export function reportApply(outcome: Outcome<"plan">, connection: Approvals): Report {
  const more = besides(outcome);
  return outcome.kind === "failed"
    ? { main: outcome.failure.message, more, isError: true }
    : { ...reportPlan(outcome.plan, connection), more };
}
