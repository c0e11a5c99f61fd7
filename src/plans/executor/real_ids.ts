/** Puts what earlier steps really answered in the place of their stand-ins. */
import { type ApiRequest, type Body, Failure, isObject, mediaTypeOf, parseJson, rawNumber } from "../../core/mod.ts";
import { isStandIn, keysOfStandIn, NUMBER_STAND_IN, replaceStandIns, standInsIn } from "../../core/mod.ts";
import { type FormPart, oneLine, stepOfStandIn } from "../../core/mod.ts";
import type { StepOutcome } from "../plan.ts";

/** That of the step which a stand-in is from. */
export type OutcomeOf = (standIn: string) => Partial<Pick<StepOutcome, "answer" | "createdId">>;

const valueAt = (answer: unknown, keys: string[]): unknown =>
  keys.reduce((part, key) => Object.hasOwn(Object(part), key) ? Object(part)[key] : undefined, answer);

export function realValue(standIn: string, outcomeOf: OutcomeOf): string | number | boolean | undefined {
  const { answer, createdId } = outcomeOf(standIn);
  const keys = keysOfStandIn(standIn);
  const value = keys ? valueAt(answer, keys) : createdId;
  // An id can also come in a header, or from a step that was no POST.
  const found = value ?? (String(keys ?? "id") === "id" ? createdId ?? valueAt(answer, ["id"]) : undefined);
  return typeof found === "object" ? undefined : found as string | number | boolean | undefined;
}

/** Where a stand-in was given as a number it becomes one, unless the real value is none. */
function inJson(json: string, real: (standIn: string) => unknown): string {
  const typed = json.replace(NUMBER_STAND_IN, (quoted, standIn, at) => {
    if (json[at - 1] === "\\") return quoted;
    const value = real(standIn);
    return /^-?(0|[1-9]\d*)$/.test(String(value)) ? String(value) : JSON.stringify(value);
  });
  return replaceStandIns(typed, (standIn) => JSON.stringify(String(real(standIn))).slice(1, -1));
}

/**
 * A held answer has every declared field, and the real one may lack some. Where a script has sent such a field on under
 * its own name, as `{ ...answer }` does, it is absent or null as it would have been. An id is never left out.
 */
function withoutAbsentFields(json: string, outcomeOf: OutcomeOf): string {
  if (!standInsIn(json).some((standIn) => keysOfStandIn(standIn) && realValue(standIn, outcomeOf) === undefined)) {
    return json;
  }
  return JSON.stringify(parseJson(json, rawNumber), (key, value) => {
    const [standIn] = typeof value === "string" ? [value].filter(isStandIn) : isObject(value) ? standInsIn(value) : [];
    const keys = (standIn && keysOfStandIn(standIn)) || [];
    const end = typeof value === "string" ? keys.length - 1 : keys.indexOf(key);
    if (key === "id" || keys[end] !== key || outcomeOf(standIn!).answer === undefined) return value;
    const real = valueAt(outcomeOf(standIn!).answer, keys.slice(0, end + 1));
    const isAllHeld = (part: unknown): boolean =>
      isObject(part) ? Object.values(part).every(isAllHeld) : typeof part === "string" && isStandIn(part);
    return (real ?? null) === null && isAllHeld(value) ? real : value;
  });
}

/** A stand-in with no real value stays. */
export const valueWithRealIds = <Value>(value: Value, outcomeOf: OutcomeOf): Value =>
  parseJson(inJson(
    withoutAbsentFields(JSON.stringify(value), outcomeOf),
    (standIn) => realValue(standIn, outcomeOf) ?? standIn,
  )) as Value;

/** Throws `INVALID` where an answer lacks a value that the request needs. */
export function withRealIds(request: ApiRequest, outcomeOf: OutcomeOf): ApiRequest {
  if (standInsIn(request).length === 0) return request;
  function real(standIn: string): string | number | boolean {
    const value = realValue(standIn, outcomeOf);
    if (value !== undefined) return value;
    const field = oneLine(keysOfStandIn(standIn)?.join(".") || "id");
    throw new Failure(
      "INVALID",
      `It was not sent, since step ${stepOfStandIn(standIn)} gave no ${field} for it to use`,
    );
  }
  // A parameter or a form's field can hold JSON.
  const fill = (text: string): string =>
    /^[{[].*"new_/s.test(text) ? inJson(text, real) : replaceStandIns(text, (standIn) => String(real(standIn)));
  const fillPairs = (pairs: Iterable<[string, string]>) =>
    [...pairs].map(([name, value]): [string, string] => [fill(name), fill(value)]);
  const fillPart = (part: FormPart): FormPart => ({
    ...part,
    name: fill(part.name),
    ..."text" in part ? { text: fill(part.text) } : { filename: fill(part.filename) },
  });
  function fillBody(body: Body): Body {
    if (body.kind === "json") return { ...body, text: inJson(withoutAbsentFields(body.text, outcomeOf), real) };
    if (body.kind === "form") return { ...body, parts: body.parts.map(fillPart) };
    if (body.kind !== "text") return body;
    const isForm = mediaTypeOf(request.headers["content-type"]) === "application/x-www-form-urlencoded";
    const text = isForm ? String(new URLSearchParams(fillPairs(new URLSearchParams(body.text)))) : fill(body.text);
    return { ...body, text };
  }
  return {
    ...request,
    path: replaceStandIns(request.path, (standIn) => {
      const segment = encodeURIComponent(real(standIn));
      if (segment) return segment;
      throw new Failure(
        "INVALID",
        `It was not sent, since step ${stepOfStandIn(standIn)} gave an empty id for its path`,
      );
    }),
    query: fillPairs(request.query),
    headers: Object.fromEntries(fillPairs(Object.entries(request.headers))),
    body: request.body && fillBody(request.body),
  };
}
