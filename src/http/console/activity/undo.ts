import { lastWriteAt, listCalls, type ListedCall } from "../../../audit/mod.ts";
import { Failure } from "../../../core/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import { countAttempt, forgetAttempts, type RunOutcome, type Store } from "../../../store/mod.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { connectionOf } from "./query.ts";

const MAX_UNDOS = 200;
const STANDING: RunOutcome[] = ["pending", "running", "paused", "sent", "done"];

export interface Undos {
  /** Newest first. */
  all: ListedCall[];
  /** The undo, open or carried out, of this write or of the whole run. */
  standing(write?: string): ListedCall | undefined;
}

export async function undosOf(store: Store, { id, owner }: ListedCall): Promise<Undos> {
  const all = await listCalls(store, { scope: owner, undoes: id, least: "change", limit: MAX_UNDOS });
  // A run's plan can write on after an undo, which is then no longer that of the whole run.
  const wroteAt = await lastWriteAt(store, id);
  const standing = (write?: string): ListedCall | undefined =>
    all.find(({ at, outcome, summary: { undoneWrite } }) =>
      STANDING.includes(outcome!) && (undoneWrite ? undoneWrite === write : at >= wroteAt)
    );
  return { all, standing };
}

/**
 * Makes the plan that takes back the run, or one write of it, and gives the path of its page. Clicks take turns, on any
 * replica, and a later one gets the undo of the first. Throws why there is none.
 */
export async function undo(runner: Runner, visit: PageRequest, run: ListedCall, write?: string): Promise<string> {
  const { store, clock, limits } = runner.deps;
  if (run.owner.user !== visit.access.caller.principal.user) throw new Failure("POLICY_DENIED", "It is not your run");
  const turn = `undo ${run.id}`;
  while ((await countAttempt(store, turn, limits.timeoutMs)).tally > 1) await clock.sleep(100);
  try {
    const earlier = (await undosOf(store, run)).standing(write);
    if (earlier) return earlier.summary.plan ? `/approvals/${earlier.summary.plan}` : `/activity/${earlier.id}`;
    // Without the request's signal, since a second click ends the first one's request.
    const outcome = await runner.undo(connectionOf(visit), run.id, { write });
    if (outcome.kind === "held") return `/approvals/${outcome.plan.id}`;
    const reasons = outcome.notices.join("\n") || "There is nothing to take back";
    throw outcome.kind === "failed" ? outcome.failure : new Failure("INVALID", reasons);
  } finally {
    await forgetAttempts(store, turn);
  }
}
