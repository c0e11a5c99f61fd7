import { type ApiRequest, isSafeMethod, type Risk } from "../../core/mod.ts";
import type { Classification, Reading } from "../platform.ts";
import { routeSet } from "./routes.ts";
import { hasPasswords } from "./requests/passwords.ts";
import { serviceOf } from "./requests/services.ts";
import { WRITES } from "./writes/write_table.ts";

const SECRET_CALLS = routeSet(
  "GET,PUT /tenant/loginOptions/{option}",
  "PUT /tenant/loginOptions/{option}/restrict",
  "POST /service/remoteaccess/keypair/generate",
  "PUT /service/remoteaccess/devices/{device}/configurations/{id}",
  // The answer is the category's options, not only those that were sent.
  "PUT /tenant/options/{category}",
  "POST /tenant/oauth",
  "POST /tenant/oauth/token",
  "POST /notification2/token",
  "POST /devicecontrol/deviceCredentials|deviceAccessToken",
  "POST /user/currentUser/totpSecret",
  "POST /.well-known/est/{step}",
);

/** Reads at these paths, or anywhere below them, return secrets. */
const SECRET_TREES = routeSet(
  "GET /application/applications/{id}/bootstrapUser|logs",
  "GET /application/currentApplication/subscriptions|settings",
  "GET /tenant/options",
  "GET /service/remoteaccess",
);
const DEEPEST_TREE = 4;

/** The platform's own categories, whose keys and values it defines. Any other may hold a service's secrets. */
const PLAIN_CATEGORIES = "/tenant/options/access.control|alarm.type.mapping|measurement.series.latestvalue";
const PLAIN_OPTIONS = routeSet(`GET,PUT ${PLAIN_CATEGORIES}`, `GET ${PLAIN_CATEGORIES}/{key}`);

function isSecret(request: ApiRequest, reading: Reading): boolean {
  if (PLAIN_OPTIONS.find(request, reading)) return false;
  // The answer is masked only under the path's plain spelling.
  if (hasPasswords(request, reading)) return !hasPasswords(request);
  return SECRET_CALLS.find(request, reading) ??
    reading.slice(0, DEEPEST_TREE).some((_, index) => SECRET_TREES.find(request, reading.slice(0, index + 1)));
}

function riskOf(request: ApiRequest, reading: Reading): Risk {
  if (isSafeMethod(request.method)) return "low";
  const risk = WRITES.find(request, reading)?.risk ?? "high";
  return typeof risk === "function" ? risk(request) : risk;
}

/** `ownNames` are this server's lower-case names under `/service/`. */
export function classify(request: ApiRequest, reading: Reading, ownNames: ReadonlySet<string>): Classification {
  const classification: Classification = { risk: riskOf(request, reading) };
  if (isSecret(request, reading)) classification.secret = true;
  if (ownNames.has(serviceOf(reading) ?? "")) {
    classification.refusal = "This is the server's own address, through which a script could leave its policy behind";
  }
  return classification;
}
