import { isObject, oneLine, Slots } from "../api/mod.ts";
import { type Admission, fieldName, type Gate, redact, redactBody, redactTarget } from "../gate/mod.ts";
import type { Impact, Read } from "../platforms/mod.ts";
import type { HeldWrite } from "./draft.ts";
import type { ShownStep } from "./plan.ts";
import { standInsIn } from "./stand_in.ts";

const MAX_DRIFT_LINES = 20;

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

/** What each write would do to the platform as it is now. */
export function inspectAll(gate: Gate, admissions: Admission[]): Promise<Impact[]> {
  const { platform, limits } = gate.context;
  const read = readerFor(gate);
  const slots = new Slots(limits.inFlight);
  return Promise.all(
    admissions.map(({ request, operation }) => slots.run(() => platform.writes.inspect(request, read, operation))),
  );
}

/** Nothing is cut short here: the end of a long command is as much a part of it as its start. */
export async function showSteps(gate: Gate, held: HeldWrite[], impacts: Impact[]): Promise<ShownStep[]> {
  const { platform, journal } = gate.context;
  const ids = new Set(impacts.flatMap(({ deviceId }) => deviceId && !standInsIn(deviceId).length ? deviceId : []));
  const names = ids.size ? await platform.writes.names([...ids], readerFor(gate)) : new Map<string, string>();
  const safe = (text?: string): string | undefined =>
    text && oneLine(journal.hideSecrets(String(redact(text))), Infinity);
  return held.map(({ admission: { request, verdict, operation } }, index) => {
    const { kind, deviceId, detail, changes, reach, reversibility, note } = impacts[index]!;
    // The platform's own headers, such as a processing mode, change what a write does.
    const headers = Object.entries(request.headers).filter(([name]) => name !== "accept" && name !== "content-type");
    return {
      method: request.method,
      target: redactTarget(request),
      template: operation?.path,
      headers: safe(headers.map(([name, value]) => `${name}: ${redact(value, name)}`).join(", ")) || undefined,
      body: request.body && oneLine(redactBody(request)!, Infinity),
      risk: verdict.risk,
      kind: oneLine(kind),
      deviceId: safe(deviceId),
      deviceName: safe(names.get(deviceId ?? "")),
      detail: safe(detail),
      changes: changes?.flatMap(({ field, before, after }) =>
        leafChanges(field, fieldName(request, field), before, after ?? undefined)
      ),
      reach,
      reversibility,
      note: safe(note),
    };
  });
}

/** Down to the fields that differ, so that one which a replaced object would lose is seen. */
function leafChanges(field: string, name: string, before: unknown, after: unknown): NonNullable<ShownStep["changes"]> {
  if (stableJson(before) === stableJson(after)) return [];
  const isHidden = typeof redact(before, name) === "string";
  if (isObject(before) && isObject(after) && !isHidden) {
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      leafChanges(`${field}.${key}`, key, before[key], after[key])
    );
  }
  const show = (value: unknown): string | undefined =>
    value === undefined ? undefined : oneLine(JSON.stringify(redact(value, name)), Infinity);
  return [{ field: oneLine(field), before: show(before), after: show(after) }];
}

/** How the platform now differs from what the person saw; empty when it does not. */
export function findDrift(admissions: Admission[], then: Impact[], now: Impact[]): string[] {
  const lines = admissions.flatMap(({ request }, index) => {
    const [seen, found] = [then[index]!, now[index]!];
    const drifts: string[] = [];
    for (const { field, before } of seen.changes ?? []) {
      const current = found.changes?.find((change) => change.field === field);
      if (!current) drifts.push(`${oneLine(field)} has changed or can no longer be read`);
      else {
        for (const change of leafChanges(field, fieldName(request, field), before, current.before)) {
          drifts.push(
            `${change.field} was ${oneLine(change.before ?? "absent")} and is now ${oneLine(change.after ?? "absent")}`,
          );
        }
      }
    }
    for (const { field } of found.changes ?? []) {
      if (!seen.changes?.some((change) => change.field === field)) {
        drifts.push(`it would now also change ${oneLine(field)}`);
      }
    }
    for (const noun of Object.keys({ ...seen.reach, ...found.reach })) {
      const [{ [noun]: was = 0 } = {}, { [noun]: is = 0 } = {}] = [seen.reach, found.reach];
      if (was !== null && (is === null || is > was)) {
        drifts.push(`it reached ${was} ${noun} and now reaches ${is ?? "an unknown number"}`);
      }
    }
    if (found.reversibility === "irreversible" && seen.reversibility !== "irreversible") {
      drifts.push("it could no longer be undone");
    }
    return drifts.map((drift) => `Step ${index + 1}, ${request.method} ${redactTarget(request)}: ${drift}`);
  });
  return lines.length > MAX_DRIFT_LINES
    ? [...lines.slice(0, MAX_DRIFT_LINES), `and ${lines.length - MAX_DRIFT_LINES} more`]
    : lines;
}
