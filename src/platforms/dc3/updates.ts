import { type ApiRequest, CREDENTIAL_MASK, jsonBody, type JsonObject } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";
import { differs, fieldChanges, valuesBefore, withoutFields } from "../shared/changes.ts";
import { bodyOf, textAt } from "../shared/values.ts";
import type { Change, Impact, Inverse, Read } from "../platform.ts";
import { BOOKKEEPING, type Findings, labelOf, lookUp, partsOf, readEntity, withPlainScale } from "./entities.ts";
import { isEnveloped } from "./envelope.ts";

const FIXED_CODES = /^manager\/(device|point|profile|command|event)$/;

const isEmpty = (value: unknown): boolean => value === undefined || value === null || value === "";

/** DC3 gives every id as text, also one that we send as a number. It gives no empty text. */
function comparable({ field, before, after }: Change): Change {
  const isSame = typeof after === "number" ? String(after) === String(before) : isEmpty(before) && isEmpty(after);
  return { field, before, after: isSame ? before ?? null : after };
}

/** A change that generation A answers with success, and does not make. */
function whyIgnored(entity: string, { field, after }: Change): string | undefined {
  if (field === `${FIXED_CODES.exec(entity)?.[1]}Code`) return `DC3 never changes ${field}`;
  return isEmpty(after) && !field.endsWith("Ext") ? `DC3 cannot empty ${field}, and would keep its value` : undefined;
}

export async function inspectUpdate(request: ApiRequest, read: Read, operation?: Operation): Promise<Findings> {
  const body = bodyOf(request) ?? {};
  const [{ entity }, id] = [partsOf(request), textAt(body, "id")];
  const stored = await readEntity(read, entity, id);
  if (!id || !stored) {
    const note = "Its present state could not be read. DC3 erases an extension (…Ext) that an update leaves out";
    return { reversibility: "irreversible", note };
  }
  const present = withoutFields(stored, BOOKKEEPING);
  const changes = fieldChanges(withPlainScale(withoutFields(body, BOOKKEEPING)), present).map(comparable);
  const real = changes.filter(differs);
  const emptied = real.find(({ before, after }) => isEmpty(before) || after === null);
  const masked = real.find(({ before }) => before === CREDENTIAL_MASK);
  const note = masked
    ? `The present "${masked.field}" is masked, so it cannot be put back`
    : emptied && `"${emptied.field}" is empty on one side, and DC3 cannot empty a field`;
  return {
    detail: labelOf(stored, id),
    changes,
    sends: "whole",
    // DC3 erases an extension that is left out, as it is in a list's rows. Generation B needs the present version.
    stamps: { ...withoutFields(present, Object.keys(body)), ..."version" in stored && { version: stored.version } },
    refusal: isEnveloped(operation) ? real.map((change) => whyIgnored(entity, change)).find(Boolean) : undefined,
    reversibility: note ? "irreversible" : "reversible",
    note,
  };
}

/** Only the changed fields: the others go as they are when the undo is sent. */
export function inverseOfUpdate(request: ApiRequest, { changes = [] }: Impact): Inverse {
  const id = textAt(bodyOf(request), "id")!;
  const real = changes.filter(differs);
  const fields: JsonObject = Object.fromEntries(real.map(({ field, after }) => [field, after]));
  return {
    calls: [{ method: request.method, path: request.path, body: jsonBody({ id, ...valuesBefore(real) }) }],
    left: { read: lookUp(partsOf(request).entity, id), fields },
  };
}
