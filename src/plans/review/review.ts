import pLimit from "p-limit";
import { type ApiCall, isObject, oneLine, standInsIn } from "../../core/mod.ts";
import { fieldName, labelOf, redact, redactBody, redactTarget } from "../../audit/mod.ts";
import { type Admission, type Gate, prepare } from "../../gate/mod.ts";
import type { Impact, Read } from "../../platforms/mod.ts";
import type { ShownStep } from "../plan.ts";
import { WriteIndex } from "./write_index.ts";

/** JSON that is the same for equal values, whatever the order of their keys. */
export function stableJson(value: unknown): string {
  return JSON.stringify(
    value ?? null,
    (_key, part) => isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => a < b ? -1 : 1)) : part,
  );
}

/** Reads each thing once, and nothing that does not exist yet. */
function readerFor(gate: Gate): Read {
  const answers = new Map<string, Promise<unknown>>();
  return (call) =>
    answers.getOrInsertComputed(
      JSON.stringify(call),
      () => standInsIn(call).length ? Promise.resolve() : gate.read(call),
    );
}

export interface Inspected extends Impact {
  /** Whether earlier steps change what was counted, so that `reach` may fall short. */
  mayReachMore?: boolean;
}

/** What each write would do to the platform as it is now. */
export async function inspectAll(gate: Gate, admissions: Admission[]): Promise<Inspected[]> {
  const { platform, catalogs, limits } = gate.context;
  const read = readerFor(gate);
  const limit = pLimit(limits.inFlight);
  const found = await Promise.all(admissions.map(({ request, operation }) =>
    limit(async () => {
      const calls: ApiCall[] = [];
      return {
        calls,
        impact: await platform.writes.inspect(request, (call) => (calls.push(call), read(call)), operation),
      };
    })
  ));
  const earlier = new WriteIndex(platform);
  const isOutdated = (call: ApiCall): boolean => {
    try {
      return earlier.affects(prepare(platform, catalogs.known().catalog, call).request);
    } catch {
      // It could not be sent either, so nothing was counted by it.
      return false;
    }
  };
  return found.map(({ calls, impact }, index) => {
    const mayReachMore = Boolean(impact.reach) && calls.some(isOutdated);
    if (admissions[index]!.request.method !== "DELETE") earlier.add(admissions[index]!);
    return mayReachMore ? { ...impact, mayReachMore } : impact;
  });
}

/** Nothing is cut short here: the end of a long command is as much a part of it as its start. */
export async function showSteps(gate: Gate, admissions: Admission[], impacts: Inspected[]): Promise<ShownStep[]> {
  const { platform, journal } = gate.context;
  const ids = new Set(impacts.flatMap(({ deviceId }) => deviceId && !standInsIn(deviceId).length ? deviceId : []));
  const names = ids.size ? await platform.writes.names([...ids], readerFor(gate)) : new Map<string, string>();
  const safe = (text?: string): string | undefined =>
    text && oneLine(journal.hideSecrets(String(redact(text))), Infinity);
  // What earlier steps will have left in each field.
  const written = new Map<string, unknown>();
  return admissions.map(({ request, verdict }, index) => {
    const { kind, deviceId, detail, changes, reach, mayReachMore, reversibility, note } = impacts[index]!;
    const shown = changes?.flatMap(({ field, before, after }) => {
      const key = `${request.path} ${field}`;
      const present = written.has(key) ? written.get(key) : before;
      if (request.method === "PUT" || request.method === "PATCH") written.set(key, after ?? undefined);
      // Only a reversible write's present state is sure to have been read.
      const isKnown = present !== undefined || reversibility === "reversible";
      if (!isKnown && after === null) return { field: oneLine(field) };
      return leafChanges(field, fieldName(request, field), present, after ?? undefined);
    });
    // The platform's own headers, such as a processing mode, change what a write does.
    const headers = Object.entries(request.headers).filter(([name]) => name !== "accept" && name !== "content-type");
    return {
      method: request.method,
      target: redactTarget(request),
      headers: safe(headers.map(([name, value]) => `${name}: ${redact(value, name)}`).join(", ")) || undefined,
      body: request.body && oneLine(redactBody(request)!, Infinity),
      risk: verdict.risk,
      kind: oneLine(kind),
      deviceId: safe(deviceId),
      deviceName: safe(names.get(deviceId ?? "")),
      detail: safe(detail),
      changes: shown,
      reach,
      mayReachMore,
      reversibility,
      note: note && oneLine(note, Infinity),
    };
  });
}

/** Down to the fields that differ, so that one which a replaced object would lose is seen. */
export function leafChanges(
  field: string,
  name: string,
  before: unknown,
  after: unknown,
): NonNullable<ShownStep["changes"]> {
  if (stableJson(before) === stableJson(after)) return [];
  const isHidden = typeof redact(before, name) === "string";
  if (isObject(before) && isObject(after) && !isHidden) {
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      leafChanges(
        `${field}.${key}`,
        key === "value" ? `${labelOf(before)} ${labelOf(after)}` : key,
        before[key],
        after[key],
      )
    );
  }
  const show = (value: unknown): string | undefined =>
    value === undefined ? undefined : oneLine(JSON.stringify(redact(value, name)), Infinity);
  return [{ field: oneLine(field), before: show(before), after: show(after) }];
}
