/** Lays what a write changes onto the values that its target has now, so that it undoes nobody's edit. */
import { redact } from "../../audit/mod.ts";
import {
  type ApiRequest,
  type Clash,
  CREDENTIAL_MASK,
  isObject,
  type JsonObject,
  mergeChange,
  notSent,
  oneLine,
  parseJson,
  sameJson,
} from "../../core/mod.ts";
import type { Change, Impact } from "../../platforms/mod.ts";
import type { LargeIntegers } from "./large_integers.ts";

export interface Overlay {
  /** The impact's, with each `after` as it should now be sent. */
  changes: Change[];
  /** Values that the write changes, and that are no longer what its author saw. */
  clashes: Clash[];
}

/** `basis` has the fields as the write's author saw them, with `null` for an absent one. Others go as they are. */
export function overlay({ changes = [], sends }: Impact, basis: JsonObject = {}): Overlay {
  const clashes: Clash[] = [];
  const laid = changes.map((change) => {
    const { field, before = null, after } = change;
    if (!sends || !Object.hasOwn(basis, field)) return change;
    if (sends !== "state") return { ...change, after: mergeChange(basis[field], after, before, clashes, [field]) };
    if (!sameJson(before, basis[field]) && !sameJson(before, after)) {
      clashes.push({ path: [field], was: basis[field], now: before });
    }
    return change;
  });
  return { changes: laid, clashes };
}

export const isChange = ({ before, after }: Change): boolean => !sameJson(before, after);

export function describeClash({ path, was, now }: Clash): string {
  const show = (value: unknown): string =>
    oneLine(JSON.stringify(redact(value ?? undefined, path.join("."))) ?? "absent");
  return `${oneLine(path.join("."))} was ${show(was)} and is now ${show(now)}`;
}

/** The request with these changes in place of the impact's. Throws `INVALID` when it cannot be written exactly. */
export function withChanges(
  request: ApiRequest,
  impact: Impact,
  changes: Change[],
  integers: LargeIntegers,
): ApiRequest {
  const { sends, stamps = {} } = impact;
  if (request.body?.kind !== "json" || (sends !== "fields" && sends !== "whole")) return request;
  const sent = parseJson(request.body.text) as JsonObject;
  const body = { ...sent, ...stamps, ...Object.fromEntries(changes.map(({ field, after }) => [field, after])) };
  // What is not sent cannot overwrite an edit that lands between the check and the write.
  if (sends === "fields" && changes.some(isChange)) {
    for (const each of changes) if (!isChange(each)) delete body[each.field];
  }
  if (sameJson(body, sent)) return request;
  integers.noteText(request.body.text);
  const text = integers.restore(JSON.stringify(body));
  if (text === undefined) throw notSent("a large integer in it cannot be told from the same digits as text");
  return { ...request, body: { kind: "json", text } };
}

/** The mask as it is, in a form or an address, and in base64 at each of the three places where it can begin. */
const MASK_SPELLINGS = [
  CREDENTIAL_MASK,
  CREDENTIAL_MASK.replace(" ", "%20"),
  encodeURIComponent(CREDENTIAL_MASK),
  encodeURIComponent(CREDENTIAL_MASK).replace("%20", "+"),
  ...[0, 1, 2].map((start) => btoa(CREDENTIAL_MASK.slice(start, start + 18))),
];

export function holdsMask({ body, query }: ApiRequest): boolean {
  const text = JSON.stringify([body, query]);
  return MASK_SPELLINGS.some((mask) => text.includes(mask));
}

/** Where an item that holds a mask was in the list as it was read, or -1. Another item's secret must not come to it. */
function originOf(wanted: unknown[], index: number, read: unknown): number {
  const item = wanted[index];
  if (!Array.isArray(read) || !JSON.stringify(item ?? null).includes(CREDENTIAL_MASK)) return -1;
  const nameOf = (each: unknown) => isObject(each) ? each.id ?? each.name ?? each.key ?? each.username : undefined;
  const equal = [...read.keys()].filter((at) => sameJson(read[at], item));
  const alike = equal.length ? equal : [...read.keys()].filter((at) => sameJson(nameOf(read[at]), nameOf(item)));
  return alike.length === 1 ? alike[0]! : wanted.length === read.length && alike.includes(index) ? index : -1;
}

/**
 * The changes with the true value wherever a masked one is sent back to the place where it was read. Anywhere else the
 * mask stays, or a script could copy the credential to where it can read it. `unmasked` is the same impact, read whole.
 */
export function withoutMasks(changes: Change[], unmasked?: Impact): Change[] {
  function restore(wanted: unknown, masked: unknown, whole: unknown): unknown {
    if (typeof wanted === "string") {
      return wanted.includes(CREDENTIAL_MASK) && wanted === masked ? whole ?? null : wanted;
    }
    const at = (holder: unknown, key: string | number): unknown => (holder as JsonObject | undefined)?.[key];
    if (Array.isArray(wanted)) {
      return wanted.map((item, index) => {
        const from = originOf(wanted, index, masked);
        return restore(item, at(masked, from), at(whole, from));
      });
    }
    if (!isObject(wanted)) return wanted;
    return Object.fromEntries(
      Object.entries(wanted).map(([key, item]) => [key, restore(item, at(masked, key), at(whole, key))]),
    );
  }
  return changes.map((change, index) => {
    const whole = unmasked?.changes?.[index]?.before;
    return { ...change, before: whole, after: restore(change.after, change.before, whole) };
  });
}

export function refuseImpossible({ refusal }: Impact): void {
  if (refusal) throw notSent(oneLine(refusal, 400));
}

/** Throws `INVALID` for a request that would store the mask. */
export function refuseMask(request: ApiRequest): ApiRequest {
  if (!holdsMask(request)) return request;
  throw notSent(
    `it would store the text "${CREDENTIAL_MASK}", which stands for a secret in an answer. Send that value back only unchanged and to where it was read, or leave it out`,
  );
}
