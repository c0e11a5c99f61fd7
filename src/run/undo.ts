import { recordOf } from "../audit/mod.ts";
import { counted, Failure, grouped, oneLine } from "../core/mod.ts";
import { getPlan, listPlans, planUndo, type Undoing } from "../plans/mod.ts";
import { RUNNING } from "../store/mod.ts";
import type { Requests } from "./requests.ts";

const MAX_LISTED = 20;
/** More writes than this that stay for one reason share a line. */
const MAX_ALIKE = 3;

type Staying = Undoing["cannotUndo"];

const lineOf = ({ record, reason }: Staying[number]): string =>
  `${record.method} ${record.target} (${record.kind}): ${reason}`;

function linesOf(cannotUndo: Staying): string[] {
  const alike = Map.groupBy(cannotUndo, ({ record, reason }) => `${record.kind}: ${reason}`);
  const lines = [...alike].flatMap(([what, all]) =>
    all.length > MAX_ALIKE ? `${grouped(all.length)} × ${what}` : all.map(lineOf)
  );
  const more = lines.length > MAX_LISTED ? [`and ${counted(lines.length - MAX_LISTED, "more line")}`] : [];
  return [...lines.slice(0, MAX_LISTED).map((line) => oneLine(line, 300)), ...more];
}

/** The calls in runs that are of one rollout, or of none. */
function stretchesOf(calls: Undoing["calls"]): Undoing["calls"][] {
  const stretches: Undoing["calls"][] = [];
  for (const [index, call] of calls.entries()) {
    const before = calls[index - 1];
    if (!before || before.item?.rollout !== call.item?.rollout) stretches.push([]);
    stretches.at(-1)!.push(call);
  }
  return stretches;
}

/** Takes back a run, or one write of it, through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  named: string,
  write?: string,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { call: { deps, notices }, gate, draft } = requests;
  const { runId, calls, cannotUndo } = await planUndo(deps.store, gate, named, write);
  const id = write ? undefined : (await recordOf(deps.store, runId))?.plan;
  const [plan] = id ? await listPlans(deps.store, { id }) : [];
  if (plan && RUNNING.includes(plan.status) && plan.status !== "confirming") {
    throw new Failure("INVALID", `Nothing was undone: ${id} is still going on. Stop it first`);
  }
  requests.call.journal.undoes = { run: runId, write };
  const lines = linesOf(cannotUndo);
  const staying = `${counted(cannotUndo.length, "write")} cannot be undone:`;
  if (lines.length) notices.add([staying, ...lines].join("\n  "));
  const undone = write ? `one write of ${runId}` : runId;
  draft.warnings.set(runId, `This is the undo of ${undone}.${lines.length ? ` ${staying} ${lines.join("; ")}` : ""}`);
  for (const stretch of stretchesOf(calls)) {
    // A rollout's writes are taken back in the same waves and under the same rules.
    const { item: first } = stretch[0]!;
    if (first) {
      const { rollouts } = await getPlan(deps.store, first.plan);
      requests.beginRollout(new Set(stretch.map(({ item }) => item!.number)).size, rollouts![first.rollout]!);
      stretch.sort((a, b) => a.item!.number - b.item!.number);
    }
    for (const { call, basis, item } of stretch) {
      const undoes = { runId, call: JSON.stringify(call) };
      await requests.pass(await requests.admit(call), { basis, undoes, item: item?.number });
    }
    if (first) draft.endRollout(true);
  }
  return { inverseWrites: calls.length, cannotUndo: cannotUndo.map(lineOf) };
}
