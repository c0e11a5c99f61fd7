import { listCalls, type ListedCall } from "../../../audit/mod.ts";
import { Failure } from "../../../core/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import { countAttempt, forgetAttempts } from "../../../store/mod.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { connectionOf } from "./query.ts";

const MAX_UNDOS = 50;
const STANDING = ["pending", "running", "paused", "sent", "done"];

/** Newest first. */
export async function undosOf({ deps: { store } }: Runner, { id, owner }: ListedCall): Promise<ListedCall[]> {
  return await listCalls(store, { scope: owner, undoes: id, least: "change", limit: MAX_UNDOS });
}

/**
 * The id of the plan that takes back the run, or one write of it. Clicks take turns, on any replica, and a later one
 * gets the plan of the first while that is open or has been carried out. Throws why there is none.
 */
export async function undoPlanFor(
  runner: Runner,
  visit: PageRequest,
  run: ListedCall,
  write?: string,
): Promise<string> {
  const { store, clock, limits } = runner.deps;
  const [turn, { signal }] = [`undo ${run.id}`, visit.request];
  while ((await countAttempt(store, turn, limits.timeoutMs)).tally > 1) {
    await clock.sleep(100, signal);
    signal.throwIfAborted();
  }
  try {
    const earlier = (await undosOf(runner, run))
      .find(({ outcome, summary }) => STANDING.includes(outcome!) && summary.undoneWrite === write);
    if (earlier) return earlier.summary.plan!;
    // Without the request's signal, since a second click ends the first one's request.
    const outcome = await runner.undo(connectionOf(visit), run.id);
    if (outcome.kind === "held") return outcome.plan.id;
    throw outcome.kind === "failed" ? outcome.failure : new Failure("INVALID", outcome.notices.join("\n"));
  } finally {
    await forgetAttempts(store, turn);
  }
}
