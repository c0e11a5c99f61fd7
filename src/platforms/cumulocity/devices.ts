import { type ApiRequest, requestJson, segmentsOf } from "../../core/mod.ts";
import { deviceOf } from "./writes/effect.ts";
import { listAt, textAt } from "./routes.ts";
import { isForeign } from "./requests/shape.ts";

const OBJECT_PATH =
  /^\/(inventory\/managedObjects|identity\/globalIds|user\/devicePermissions|service\/dtm\/assets)\//i;
const OBJECT_PARAMETERS = ["source", "deviceId", "agentId", "ids"];

/** The managed objects that a request names in its path, its filters or its body. */
export function devicesIn(request: ApiRequest): string[] {
  if (isForeign(request)) return [];
  const body = requestJson(request);
  const ids = [
    ...OBJECT_PATH.test(request.path) ? segmentsOf(request.path) : [],
    ...request.query.flatMap(([name, value]) => OBJECT_PARAMETERS.includes(name) ? value.split(",") : []),
    ...(listAt(body, "measurements") ?? [body]).map(deviceOf),
    ...(listAt(body, "references") ?? [body]).map((reference) => textAt(reference, "managedObject", "id")),
    ...(listAt(body, "managedObjects") ?? []).map((object) => textAt(object, "id")),
    textAt(body, "groupId"),
  ];
  return [...new Set(ids)].filter((id): id is string => /^\d+$/.test(id ?? ""));
}
