import { counted, oneLine } from "../core/mod.ts";
import { getPlan, planUndo } from "../plans/mod.ts";
import type { Requests } from "./requests.ts";

const MAX_LISTED = 20;

/** Takes back a run, or one write of it, through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  named: string,
  write?: string,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { call: { deps, notices }, gate, draft } = requests;
  const { runId, calls, cannotUndo } = await planUndo(deps.store, gate, named, write);
  requests.call.journal.undoes = { run: runId, write };
  const lines = cannotUndo.slice(0, MAX_LISTED).map((line) => oneLine(line, 300));
  if (cannotUndo.length > MAX_LISTED) lines.push(`and ${cannotUndo.length - MAX_LISTED} more`);
  const staying = `${counted(cannotUndo.length, "write")} cannot be undone:`;
  if (lines.length) notices.add([staying, ...lines].join("\n  "));
  const undone = write ? `one write of ${runId}` : runId;
  draft.warnings.set(runId, `This is the undo of ${undone}.${lines.length ? ` ${staying} ${lines.join("; ")}` : ""}`);
  // A rollout's writes lie together, and are taken back in the same waves and under the same rules.
  const rolloutOf = (index: number): string | undefined => {
    const { plan, rollout } = calls[index]?.item ?? {};
    return plan && `${plan} ${rollout}`;
  };
  for (const [index, { call, basis, item }] of calls.entries()) {
    if (item && rolloutOf(index) !== rolloutOf(index - 1)) {
      const count = new Set(calls.flatMap(({ item }, at) =>
        rolloutOf(at) === rolloutOf(index) ? item!.number : []
      )).size;
      requests.beginRollout(count, (await getPlan(deps.store, item.plan)).rollouts![item.rollout]!);
    }
    const undoes = { runId, call: JSON.stringify(call) };
    await requests.pass(await requests.admit(call), { basis, undoes, item: item?.number });
    if (item && rolloutOf(index) !== rolloutOf(index + 1)) draft.endRollout(true);
  }
  return { inverseWrites: calls.length, cannotUndo };
}
