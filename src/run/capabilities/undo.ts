import * as z from "zod/mini";
import { counted, oneLine } from "../../core/mod.ts";
import { planUndo } from "../../plans/mod.ts";
import type { Requests } from "../requests.ts";
import { capability } from "./capability.ts";

const MAX_LISTED = 20;

/** Takes back a run through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  runId: string,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { deps, notices } = requests.call;
  const { calls, cannotUndo } = await planUndo(deps.store, requests.gate, runId);
  if (cannotUndo.length) {
    const lines = cannotUndo.slice(0, MAX_LISTED).map((line) => `\n  ${oneLine(line, 300)}`).join("");
    const rest = cannotUndo.length > MAX_LISTED ? `\n  and ${cannotUndo.length - MAX_LISTED} more` : "";
    notices.add(`${counted(cannotUndo.length, "write")} cannot be undone:${lines}${rest}`);
  }
  for (const call of calls) {
    await requests.pass(await requests.admit(call), { undoes: { runId, call: JSON.stringify(call) } });
  }
  return { inverseWrites: calls.length, cannotUndo };
}

export const undo = capability({
  name: "undo",
  tool: "execute",
  stub: "client",
  input: z.tuple([z.string()], z.unknown()),
  form: 'undo("run_…")',
  guide: ({ client }) =>
    `\`await ${client}.undo("run_…")\` makes the inverse writes of a run, which are held like any others.`,
  handle: async ([runId], { requests }) => ({ value: await undoRun(requests, runId) }),
});
