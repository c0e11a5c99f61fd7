import { recordOf } from "../audit/mod.ts";
import { counted, Failure, grouped, oneLine } from "../core/mod.ts";
import { getPlan, listPlans, planUndo, runNamedBy, type Undoing } from "../plans/mod.ts";
import { countSteps, RUNNING, type Store } from "../store/mod.ts";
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

/** An undo that is made while the run's plan still writes would leave those writes out. */
async function whyNotYet(store: Store, runId: string): Promise<string | undefined> {
  const id = (await recordOf(store, runId))?.plan;
  const [plan] = id ? await listPlans(store, { id }) : [];
  if (!plan || plan.status === "confirming") return undefined;
  if (RUNNING.includes(plan.status)) return `${id} is still going on. Stop it first`;
  const isSending = plan.holder && (await countSteps(store, plan.id)).sending;
  return isSending ? `a write of ${id} is still on its way. Try again in a moment` : undefined;
}

/** Takes back a run, or one write of it, through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  named: string,
  write?: string,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { call: { deps, notices }, gate, draft } = requests;
  // Asked first, so that no write is missed that ends meanwhile. It is told only to the owner, whom `planUndo` checks.
  const obstacle = write ? undefined : await whyNotYet(deps.store, await runNamedBy(deps.store, named));
  const { runId, calls, cannotUndo } = await planUndo(deps.store, gate, named, write);
  if (obstacle) throw new Failure("INVALID", `Nothing was undone: ${obstacle}`);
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
