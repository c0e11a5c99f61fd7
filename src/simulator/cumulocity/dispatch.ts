import { METHODS, PathTable } from "../../core/mod.ts";
import type { ReceivedRequest } from "../server.ts";
import { effectiveRoles } from "./access.ts";
import { bodyType } from "./body.ts";
import { type Call, emptyResponse, jsonResponse, mediaType, type Route, type Tenant } from "./call.ts";
import { Refusal } from "./refusal.ts";
import { authenticate, openOperations } from "./login.ts";
import { callService } from "./proxy.ts";
import { routes } from "./routes/mod.ts";

const table = new PathTable<Route & { placeholders: number[] }>();
for (const route of routes) {
  const [method = "", template = ""] = route.operation.split(" ");
  const placeholders = template.slice(1).split("/").flatMap((segment, index) => segment[0] === "{" ? [index] : []);
  table.add(method, template, { ...route, placeholders });
}

/** Answers one request as the platform would, dated by the tenant's clock. */
export async function dispatch(tenant: Tenant, request: ReceivedRequest, original: Request): Promise<Response> {
  const response = await respond(tenant, request, original);
  if (response.type === "default") response.headers.set("date", new Date(tenant.state.now()).toUTCString());
  return response;
}

async function respond(tenant: Tenant, request: ReceivedRequest, original: Request): Promise<Response> {
  try {
    tenant.catchUp();
    const segments = resolvePath(request.path);
    const method = (request.method === "POST" && request.headers.get("x-http-method")?.toUpperCase()) || request.method;
    const open = openOperations[`${method} /${segments.join("/")}`];
    if (open) return open(tenant, request);

    const user = authenticate(tenant.state, request);
    if (user instanceof Refusal) return user.toResponse();
    const route = table.find(method === "HEAD" ? "GET" : method, segments);
    const params = (route?.placeholders.map((index) => segments[index]) ?? []) as Call["params"];
    const call = { ...tenant, request, query: request.query, params, user, roles: effectiveRoles(tenant.state, user) };
    const served = segments[0] === "service" && callService(call, segments[1] ?? "", original);
    if (served) return await served;
    if (!route) return emptyResponse(METHODS.some((other) => table.find(other, segments)) ? 405 : 404);
    return await answer(call, route, method, segments[0]!);
  } catch (error) {
    return (error instanceof Refusal ? error : new Refusal(500, "general/internalError", String(error))).toResponse();
  }
}

/** As generous as a servlet container: it drops `;` parameters and empty segments, and follows dot segments. */
function resolvePath(path: string): string[] {
  const segments: string[] = [];
  for (const raw of path.split("/")) {
    let segment;
    try {
      segment = decodeURIComponent(raw.split(";")[0]!);
    } catch {
      throw new Refusal(400, "general/badRequest", "The path is not validly encoded");
    }
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments;
}

async function answer(call: Call, route: Route, method: string, area: string): Promise<Response> {
  const { gives, takes = [gives] } = route;
  const accept = call.request.headers.get("accept")?.toLowerCase() ?? "*/*";
  const hasBody = method === "POST" || method === "PUT";
  if (hasBody && !takes.includes("*") && !["json", ...takes].map(mediaType).includes(bodyType(call.request))) {
    return emptyResponse(415);
  }
  if (gives !== "*" && !canGive(call, [gives, ...takes], accept, area)) return emptyResponse(406);

  const value = await route.handle(call);
  if (value instanceof Response) return value;
  if (!value) return emptyResponse(204);
  const status = method === "POST" ? 201 : 200;
  const location = status === 201 && "self" in value ? { location: String(value.self) } : undefined;
  if (hasBody && accept === "*/*" && area !== "service") {
    return new Response(null, { status, headers: ["alarm", "event", "measurement"].includes(area) ? {} : location });
  }
  // A call that takes several kinds of body answers in the kind it was sent.
  const sent = takes.find((resource) => resource !== "json" && mediaType(resource) === bodyType(call.request));
  return jsonResponse(hasBody && sent === `${gives}collection` ? sent : gives, value, status, location);
}

/** These read only the first entry of `Accept`, and refuse plain JSON with a parameter. */
const STRICT_AREAS = ["devicecontrol", "audit", "retention", "application"];

function canGive({ quirks, request }: Call, resources: string[], accept: string, area: string): boolean {
  const isStrict = STRICT_AREAS.includes(area);
  const refusesJson = quirks.externalIdNeedsVendorType && request.method === "POST" && resources[0] === "externalid";
  return accept.split(",").slice(0, isStrict ? 1 : undefined).some((entry) => {
    const type = entry.split(";")[0]!.trim();
    if (type === "application/json") return !refusesJson && !(isStrict && entry.includes(";"));
    return type === "*/*" || type === "application/*" || resources.some((resource) => mediaType(resource) === type);
  });
}
