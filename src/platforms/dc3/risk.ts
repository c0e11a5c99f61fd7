import { type ApiRequest, isSafeMethod, type Risk, RISKS } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { restrictionsOf } from "../openapi/extensions.ts";
import { candidatesFor, operationsAt, worstOf } from "../shared/classification.ts";
import { textAt, valueAt } from "../shared/values.ts";
import type { Classification, Reading } from "../platform.ts";
import { routeOf } from "./paths.ts";

/** What a call is at least, whatever a document says of it. */
const FLOORS: [route: RegExp, risk: Risk][] = [
  // DC3 calls it low, but it sends a command to the device.
  [/^data\/point_command\/read$/, "medium"],
  [/^data\/(point_command\/write|command_history\/call)$/, "high"],
  // Each of these changes who may do what; an edited role or resource grants as much as a new binding.
  [/^auth\/(?!menu\/).*\/(add|update|delete|enable|disable|replace)$/, "high"],
  // The first lets DC3's own assistant act on a device; the others decide where a provider's key is sent.
  [/^agentic\/(action\/confirm|provider\/config\/(add|update))$/, "high"],
  [/^(manager\/device\/import|data\/dashboard\/alert\/bulk_confirm)$/, "high"],
];

const SECRET_ROUTES = /^auth\/(token|oauth2|local_credential|mcp\/client\/register|service_account\/add)(\/|$)/;

/** The flags of `x-dc3-ai` are the texts "true" and "false". */
export function isHidden({ raw }: Operation): boolean {
  return String(valueAt(raw, "x-dc3-ai", "hidden")).trim().toLowerCase() === "true";
}

export function declaredRisk({ raw }: Operation): Risk {
  return RISKS.find((risk) => risk === textAt(raw, "x-dc3-ai", "riskLevel")?.toLowerCase()) ?? "high";
}

export function classify(request: ApiRequest, reading: Reading, catalog: Catalog): Classification {
  const route = routeOf(reading);
  const candidates = candidatesFor(request, reading, catalog);
  const declared = candidates.map(declaredRisk);
  if (declared.length === 0) declared.push(isSafeMethod(request.method) ? "low" : "high");
  const floors = FLOORS.filter(([pattern]) => pattern.test(route)).map(([, risk]) => risk);
  // With any method, since the generations differ in which one they use for a path.
  const hidden = operationsAt(reading, catalog).some(isHidden);
  return worstOf([
    ...[...declared, ...floors].map((risk) => ({ risk })),
    ...candidates.map(restrictionsOf),
    {
      risk: "low",
      secret: SECRET_ROUTES.test(route),
      refusal: hidden ? "DC3's documents hide this operation from agents" : undefined,
    },
  ]);
}
