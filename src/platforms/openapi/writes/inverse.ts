/** How to take an update back. */
import { type ApiRequest, type ApiResponse, isObject, jsonBody, type JsonObject, sameJson } from "../../../core/mod.ts";
import { differs } from "../../shared/changes.ts";
import { bodySchemas } from "../../shared/schemas.ts";
import { bodyOf, listAt } from "../../shared/values.ts";
import type { Change, Impact, Inverse } from "../../platform.ts";
import { canClear, canRestore, changesMask, type Form, formOf, harmfulMasksIn, STAMP, withRemovals } from "./impact.ts";
import { alteredIn, isEmpty, type Left } from "./left.ts";
import { asTaken, clearingFlags, fitsBody, takesList, takesNull, type Update } from "./taken.ts";
import { idOf } from "./target.ts";

/** Whether the objects that the API now shows have the keys that were sent. If not, it knows them by other keys. */
function hasKeys(shown: unknown, taken: unknown, sent: unknown): boolean {
  const keys = (value: unknown) => [value].flat().map((key) => String(key).toLowerCase()).sort();
  return ![shown].flat().some(isObject) || sameJson(shown, taken) || sameJson(keys(taken), keys(sent));
}

function bodyFor(form: Form, values: JsonObject, update: Update): unknown {
  if (form === "steps") {
    return Object.entries(values).map(([field, value]) => ({
      op: value === undefined ? "remove" : "add",
      path: `/${field.replaceAll("~", "~0").replaceAll("/", "~1")}`,
      value,
    }));
  }
  const flags = clearingFlags(update);
  return Object.fromEntries(
    Object.entries(values).map(([field, value]) => {
      if (value !== null || form !== "fields") return [field, value];
      if (flags.has(field)) return [flags.get(field), true];
      // No `owners` is no `owner`.
      const list = !takesNull(update.takes.get(field) ?? []) &&
        [field, `${field}s`].find((name) => takesList(update, name));
      return list ? [list, []] : [field, null];
    }),
  );
}

/** The write's conditions and idempotency key held only for that write. */
function headersAfter({ headers }: ApiRequest, response: ApiResponse): ApiRequest["headers"] {
  const etag = headers["if-match"] && response.headers.get("etag");
  const kept = Object.entries(headers).filter(([name]) => !/^if-|idempotency/.test(name));
  return { ...Object.fromEntries(kept), ...etag && { "if-match": etag } };
}

export function inverseOfUpdate(
  request: ApiRequest,
  impact: Impact,
  response: ApiResponse,
  update: Update,
  { read, object, selectors, successor }: Left,
): Inverse | undefined {
  const form = formOf(request);
  // The object shows what the API made of each value, such as a colour without its "#".
  const taken = asTaken(update, object);
  const altered = alteredIn(taken, impact);
  const cleared = Object.entries(impact.unsent ?? {})
    .filter(([field, before]) => form === "whole" ? !sameJson(taken[field], before) : altered.includes(field))
    .map(([field, before]) => ({ field, before, after: null }));
  const changes: Change[] = [...impact.changes!, ...cleared];
  const now = ({ field, after }: Change): unknown => field in taken ? taken[field] : after;
  function isLost(change: Change): boolean {
    const { field, before, after } = change;
    if (!impact.changes!.includes(change)) {
      // A change that was not sent may follow from one that stays. A number or a time may move by itself.
      const mayMove = typeof before === "number" || /^\d{4}-\d\d-\d\dT/.test(String(before));
      const mayFollow = form !== "whole" && (!!impact.lost || mayMove) && !isEmpty(taken[field]);
      return altered.includes(field) && (mayFollow || !canRestore(change, taken, form, update));
    }
    if (impact.lost?.includes(field)) return true;
    // A mask would hide a later change.
    return differs(change) && (changesMask(now(change), before) || !hasKeys(object[field], now(change), after));
  }
  const lost = changes.filter(isLost);
  const goesBack = (change: Change) => differs(change) && !lost.includes(change);

  // Unchanged fields go too, since some APIs reset what even a PATCH leaves out.
  // A value that cannot be read is not sent again, since someone may have changed it.
  const showsMask = (change: Change) => harmfulMasksIn(update, change.field, now(change)).length > 0;
  const canRepeat = (change: Change) => (!differs(change) || change.field in taken) && !showsMask(change);
  const back = changes.filter((each) => goesBack(each) || (form !== "steps" && canRepeat(each)));
  const required = update.operation ? bodySchemas(update.operation).flatMap((of) => listAt(of, "required") ?? []) : [];
  const isNeeded = (change: Change) => required.includes(change.field) || (form === "whole" && showsMask(change));
  const lacksRequired = changes.some((each) => !back.includes(each) && isNeeded(each));
  if (lacksRequired || (lost.length > 0 && !back.some(goesBack))) return undefined;
  // What does not go back goes as it is now, such as a version that has gone up.
  const old = (change: Change): unknown => {
    if (!goesBack(change)) {
      return (fitsBody(update, change.field, now(change)) ? now(change) : change.after) ?? undefined;
    }
    return form === "whole" || form === "steps" ? change.before : withRemovals(change.before, change.after);
  };
  const values = {
    ...Object.fromEntries(back.map((each) => [each.field, old(each)])),
    ...selectors,
    ...successor && { id: object.id ?? successor },
  };

  // A stamp that the API does not show has moved on by this very write.
  const known = back.filter((each) => each.field in taken || !STAMP.test(each.field) || differs(each));
  const carried = known.filter((each) => !goesBack(each) && sameJson(old(each), now(each)));
  const staying = [
    lost.length > 0 && `the new value of ${lost.map(({ field }) => field).join(", ")} stays`,
    successor && `the API has replaced ${idOf(bodyOf(request))} with ${successor} for good`,
  ].filter(Boolean).join(", and ");
  // Sending the whole object would clear a field that someone fills later.
  const only = form !== "whole" ? undefined : [
    ...changes.map(({ field }) => field),
    ...Object.keys(taken).filter((field) => taken[field] !== null || !canClear(update, field)),
    ...impact.unwritable ?? [],
  ];
  const path = request.method === "POST" ? request.path : read.path;
  return {
    calls: [{
      ...request,
      path,
      headers: headersAfter(request, response),
      body: jsonBody(bodyFor(form, values, update)),
    }],
    left: {
      read,
      fields: Object.fromEntries(known.map((each) => [each.field, now(each)])),
      carried: carried.map(({ field }) => field),
      only,
    },
    stays: staying ? `the rest goes back, but ${staying}` : undefined,
  };
}
