import { counted, oneLine } from "../core/mod.ts";
import { planUndo } from "../plans/mod.ts";
import type { Requests } from "./requests.ts";

const MAX_LISTED = 20;

/** Takes back a run through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  named: string,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { call: { deps, notices }, gate, draft } = requests;
  const { runId, calls, cannotUndo } = await planUndo(deps.store, gate, named);
  requests.call.journal.undoes = { run: runId };
  const lines = cannotUndo.slice(0, MAX_LISTED).map((line) => oneLine(line, 300));
  if (cannotUndo.length > MAX_LISTED) lines.push(`and ${cannotUndo.length - MAX_LISTED} more`);
  const staying = `${counted(cannotUndo.length, "write")} cannot be undone:`;
  if (lines.length) notices.add([staying, ...lines].join("\n  "));
  draft.warnings.set(runId, `This is the undo of ${runId}.${lines.length ? ` ${staying} ${lines.join("; ")}` : ""}`);
  for (const { call, basis } of calls) {
    await requests.pass(await requests.admit(call), { basis, undoes: { runId, call: JSON.stringify(call) } });
  }
  return { inverseWrites: calls.length, cannotUndo };
}
