/** Works out what each held write would do to the platform as it is now, and as the steps before it leave it. */
import pLimit from "p-limit";
import { type ApiCall, type ApiRequest, type JsonObject, standInsIn } from "../../core/mod.ts";
import {
  type Admission,
  type Gate,
  holdsMask,
  LargeIntegers,
  overlay,
  prepare,
  refuseImpossible,
  refuseMask,
  withChanges,
  withoutMasks,
} from "../../gate/mod.ts";
import type { Impact, Read } from "../../platforms/mod.ts";
import type { StepSecret } from "../plan.ts";
import { WriteIndex } from "./write_index.ts";

export interface HeldWrite extends Pick<StepSecret, "standIn" | "undoes" | "waitMs" | "item"> {
  admission: Admission;
  /** Its target as the script had read it. */
  basis?: JsonObject;
}

export type Reviewed = HeldWrite & Pick<StepSecret, "request" | "impact">;

/** Reads each thing once, and nothing that does not exist yet. */
async function readerFor(gate: Gate, requests: ApiRequest[], integers: LargeIntegers): Promise<Read> {
  const answers = new Map<string, unknown>();
  const read: Read = async (call) =>
    standInsIn(call).length
      ? undefined
      : await answers.getOrInsertComputed(JSON.stringify(call), () => gate.read(call, { onJson: integers.noteIn }));
  for (const [call, answer] of await gate.context.platform.writes.readAhead?.(requests, read) ?? []) {
    answers.set(JSON.stringify(call), answer);
  }
  return read;
}

/** The impact with the values that earlier steps will have left in its target. */
function after(earlier: JsonObject, impact: Impact): Impact {
  const known = (field: string, value: unknown): unknown => Object.hasOwn(earlier, field) ? earlier[field] : value;
  const { changes, subject } = impact;
  return {
    ...impact,
    changes: changes?.map((change) => ({ ...change, before: known(change.field, change.before) ?? undefined })),
    mayClear: impact.mayClear && [...impact.mayClear, ...Object.keys(earlier)],
    subject: subject &&
      Object.fromEntries(Object.entries(subject).map(([field, value]) => [field, known(field, value)])),
  };
}

/** Throws `INVALID` for a write that could never be sent. */
export async function review(gate: Gate, held: HeldWrite[], now: number): Promise<Reviewed[]> {
  const { platform, catalogs, limits } = gate.context;
  const { writes } = platform;
  const integers = new LargeIntegers();
  const read = await readerFor(gate, held.map(({ admission }) => admission.request), integers);
  const inspected = await pLimit(limits.inFlight).map(held, async ({ admission }) => {
    const calls: ApiCall[] = [];
    const request = await writes.pin?.(admission.request, read, now) ?? admission.request;
    const found = await writes.inspect(request, (call) => (calls.push(call), read(call)), admission.operation);
    return { request, calls, found };
  });

  const earlier = new WriteIndex(platform);
  const isOutdated = (call: ApiCall): boolean => {
    try {
      return earlier.affects(prepare(platform, catalogs.known().catalog, call).request);
    } catch {
      // It could not be sent either, so nothing was counted by it.
      return false;
    }
  };
  const written = new Map<string, JsonObject>();
  return held.map((write, index) => {
    const { request: asked, calls, found } = inspected[index]!;
    // An earlier step may make it possible.
    if (found.refusal && !calls.some(isOutdated)) refuseImpossible(found);
    const target = writes.targetOf?.(asked) ?? (asked.method === "POST" ? undefined : asked.path);
    const expected = after(written.get(target!) ?? {}, found);
    const { changes } = overlay(expected, write.basis);
    // Stamps are added only as the step is sent, or they would count as its changes.
    const request = withChanges(asked, { ...expected, stamps: undefined }, changes, integers);
    if (holdsMask(request)) refuseMask(withChanges(asked, expected, withoutMasks(changes), integers));
    if (target && asked.method !== "DELETE") {
      written.set(target, {
        ...written.get(target),
        ...Object.fromEntries(changes.map(({ field, after }) => [field, after])),
      });
    }
    const mayReachMore = Boolean(found.reach) && calls.some(isOutdated) || undefined;
    if (asked.method !== "DELETE") earlier.add(write.admission);
    const note = found.refusal ? `It fails unless an earlier step mends this: ${found.refusal}` : found.note;
    return { ...write, request, impact: { ...expected, changes: found.changes && changes, mayReachMore, note } };
  });
}
