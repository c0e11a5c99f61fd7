import type { JsonObject } from "../../core/mod.ts";
import { jsonResponse } from "./call.ts";
import { withId } from "./lookup.ts";

/** Thrown to answer with the platform's error body. */
export class Refusal extends Error {
  constructor(readonly status: number, readonly error: string, message = "", readonly details: JsonObject = {}) {
    super(message);
  }

  toResponse(): Response {
    const { error, message, details, status } = this;
    const info = "https://docs.cumulocity.invalid/errors";
    return jsonResponse("error", { error, message: message || undefined, info, ...details }, status);
  }
}

export const invalid = (message?: string): Refusal => new Refusal(422, "undefined/validationError", message);

export const duplicate = (area: string, name: string): Refusal =>
  new Refusal(409, `${area}/Duplicate`, `'${name}' already exists`);

export function found<T>(record: T | undefined, area: string, id: string): T {
  if (record === undefined) throw new Refusal(404, `${area}/Not Found`, `Finding ${area} data failed for '${id}'`);
  return record;
}

export function byId<T extends { id: string | number }>(records: T[], area: string, id: string): T {
  return found(withId(records, id)[0], area, id);
}
