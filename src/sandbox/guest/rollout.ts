/** Rehearses each item's work. The server tells the items' requests apart by the number that each carries. */
import { strictJson } from "./encode.ts";
import { parse } from "./host.ts";
import { asItem, callServer } from "./runtime.ts";

/** More than can be in flight, so that no item's read waits for another's. */
const SIDE_BY_SIDE = 64;

export async function rollout(given: unknown, work: unknown, options: unknown = {}): Promise<unknown> {
  const isList = typeof given === "object" && given && (Symbol.iterator in given || Symbol.asyncIterator in given);
  if (!isList || typeof work !== "function") {
    throw new TypeError("The form is rollout(items, async (item) => { … }, options), where items is an array");
  }
  const items = await Array.fromAsync(given as unknown[]);
  await callServer("beginRollout", { count: items.length, options: parse(strictJson(options, "the options", null)) });
  let [next, failure] = [0, undefined as { error: unknown } | undefined];
  async function rehearse(): Promise<void> {
    while (!failure && next < items.length) {
      const index = next++;
      try {
        await asItem(index + 1, () => (work as (...args: unknown[]) => unknown)(items[index], index));
      } catch (error) {
        if (error instanceof Error) error.message += ` (for items[${index}] of the rollout)`;
        failure ??= { error };
      }
    }
  }
  await Promise.all(Array.from({ length: SIDE_BY_SIDE }, rehearse));
  const { value } = await callServer("endRollout", { isWhole: !failure });
  if (failure) throw failure.error;
  return value;
}
