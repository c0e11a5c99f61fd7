import type { ApiRequest, ApiResponse, JsonObject } from "../../../core/mod.ts";
import { requestJson, responseJson, targetOf } from "../../../core/mod.ts";
import { fieldChanges } from "../../shared/changes.ts";
import type { Impact, Inverse, Read } from "../../platform.ts";
import { textAt } from "../routes.ts";

export interface WriteContext {
  request: ApiRequest;
  /** The decoded segments of the path. */
  segments: readonly string[];
  /** Empty when the body is no JSON object. */
  body: JsonObject;
}

/** An impact whose kind is the table's unless it says otherwise. */
export type Findings = Omit<Impact, "kind"> & { kind?: string };

/** What one sort of write does, and how to take it back. */
export interface Effect {
  inspect(write: WriteContext, read: Read): Findings | Promise<Findings>;
  inverse?(write: WriteContext, impact: Impact, response: ApiResponse): Inverse | Inverse[] | undefined;
}

export const UNREADABLE: Findings = {
  reversibility: "irreversible",
  note: "Its present state could not be read, so there is nothing to go back to",
};

/** The object that an alarm, event, measurement or operation belongs to. */
export function deviceOf(record: unknown): string | undefined {
  return textAt(record, "source", "id") ?? textAt(record, "deviceId");
}

export function createdId(response: ApiResponse): string | undefined {
  const body = responseJson(response);
  const id = textAt(body, "id") ?? textAt(body, "managedObject", "id") ?? textAt(body, "alarm", "id") ??
    /\/(\d+)$/.exec(response.headers.get("location") ?? "")?.[1];
  // An alarm on a device in maintenance is not created, and is answered with this id.
  return id === "null" ? undefined : id;
}

/** All that the request itself says. */
export function asSent({ request, body }: WriteContext): Findings {
  const json = requestJson(request);
  const changes = fieldChanges(Array.isArray(json) ? { items: json } : body);
  // The query of a POST can hold a token.
  const detail = request.method === "POST" ? request.path : targetOf(request);
  return { detail, ...(changes.length > 0 && { changes }), reversibility: "irreversible" };
}

export function lasting(note: string): Effect {
  return { inspect: (write) => ({ ...asSent(write), note }) };
}

/** An effect on the managed object whose id is the path's segment at `index`. */
export function onObject(index: number, effect: Effect = { inspect: asSent }): Effect {
  return {
    ...effect,
    inspect: async (write, read) => ({ ...await effect.inspect(write, read), deviceId: write.segments[index] }),
  };
}
