import pLimit from "p-limit";
import type { Gate } from "../../gate/mod.ts";

/** Begins no more tasks after one has thrown, and throws only when the others have ended: none outlives its turn. */
export async function sideBySide<Each>(gate: Gate, all: Each[], task: (each: Each) => Promise<void>): Promise<void> {
  const errors: unknown[] = [];
  await pLimit(gate.context.limits.inFlight).map(
    all,
    (each) => errors.length || task(each).catch((e) => errors.push(e)),
  );
  if (errors.length) throw errors[0];
}
