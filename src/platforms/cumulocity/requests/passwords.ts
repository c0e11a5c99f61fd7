import { type ApiRequest, type ApiResponse, CREDENTIAL_MASK, isObject, responseJson } from "../../../core/mod.ts";
import type { Reading } from "../../platform.ts";
import { routeSet } from "../routes.ts";

const REGISTRATION = routeSet(
  "GET,POST /devicecontrol/newDeviceRequests",
  "GET,PUT /devicecontrol/newDeviceRequests/{id}",
  "POST /devicecontrol/bulkNewDeviceRequests",
);

/** A failed row's `line` quotes the row, with its password. */
const FIELDS = ["enrollmentToken", "securityToken", "line"];

export const hasPasswords = (request: ApiRequest, reading?: Reading): boolean =>
  REGISTRATION.find(request, reading) ?? false;

/** Registration answers repeat devices' passwords. Nobody needs them back, so the calls work with them masked. */
export function withoutPasswords(response: ApiResponse, request: ApiRequest): ApiResponse {
  const answer = hasPasswords(request) && responseJson(response);
  if (!isObject(answer)) return response;
  const text = JSON.stringify(answer, (name, value) => FIELDS.includes(name) ? CREDENTIAL_MASK : value);
  return { ...response, body: new TextEncoder().encode(text) };
}
