/** The applications that a simulated tenant starts with. */

import type { JsonObject } from "../../../core/mod.ts";
import type { Application, ServiceHandler, TenantState } from "../state.ts";

export interface ApplicationOptions {
  name: string;
  /** Defaults to the name. */
  contextPath?: string;
  /** Defaults to MICROSERVICE. */
  type?: "MICROSERVICE" | "HOSTED";
  /** The manifest's entry, as it is. Defaults to `openapi.json` when there is a `document`. */
  openApiSpec?: string | { label: string; path: string }[];
  /** Served at each path that `openApiSpec` names. */
  document?: JsonObject;
  /** Answers all other requests. With neither a handler nor a document, the service is not running. */
  handler?: ServiceHandler;
  /** Further entries of the manifest. */
  manifest?: JsonObject;
}

export function addApplication(state: TenantState, options: ApplicationOptions): Application {
  const { name, contextPath = name, type = "MICROSERVICE", document, handler } = options;
  const { openApiSpec = document && "openapi.json" } = options;
  const service = { apiVersion: "2", version: "1.0.0", isolation: "MULTI_TENANT", provider: { name: "Factory IT" } };
  const manifest = type === "MICROSERVICE" ? { ...service, openApiSpec, ...options.manifest } : options.manifest;
  const application = { id: state.nextId(), name, key: `${name}-key`, type, contextPath, manifest };
  state.applications.push(application);

  const documentPaths = [openApiSpec ?? []].flat()
    .map((entry) => (typeof entry === "string" ? entry : entry.path).replace(/^\/?/, "/"));
  if (document || handler) {
    state.services.set(contextPath, (request, caller) => {
      if (document && documentPaths.includes(new URL(request.url).pathname)) return Response.json(document);
      return handler?.(request, caller) ?? new Response(null, { status: 404 });
    });
  }
  return application;
}

export function defaultApplications(state: TenantState): ApplicationOptions[] {
  const webApplications = ["cockpit", "devicemanagement", "administration"]
    .map((name) => ({ name, type: "HOSTED" as const }));
  return [...webApplications, { name: "dtm" }, maintenanceService(state)];
}

/** A small service of the factory's own, with an OpenAPI document whose paths lack the `/service` prefix. */
function maintenanceService(state: TenantState): ApplicationOptions {
  const workOrders: JsonObject[] = state.alarms.filter(({ type }) => type === "c8y_MaintenanceAlarm").slice(0, 5)
    .map(({ source }, index) => ({ id: `WO-${index + 1}`, deviceId: source.id, task: "Service", status: "OPEN" }));

  const handler: ServiceHandler = async (request) => {
    const { pathname, searchParams } = new URL(request.url);
    if (request.method === "POST" && pathname === "/workOrders") {
      const order = { status: "OPEN", ...await request.json(), id: `WO-${workOrders.length + 1}` };
      workOrders.push(order);
      return Response.json(order, { status: 201 });
    }
    if (request.method !== "GET") return new Response(null, { status: 405 });
    const deviceId = searchParams.get("deviceId");
    const answer = pathname === "/workOrders"
      ? { workOrders: workOrders.filter((order) => !deviceId || order.deviceId === deviceId) }
      : workOrders.find(({ id }) => pathname === `/workOrders/${id}`);
    return answer ? Response.json(answer) : new Response(null, { status: 404 });
  };
  return { name: "maintenance", handler, document: maintenanceDocument() };
}

function maintenanceDocument(): JsonObject {
  const text = { type: "string" };
  const order = { $ref: "#/components/schemas/WorkOrder" };
  const json = (description: string, schema: object) => ({ description, content: { "application/json": { schema } } });
  const orders = { type: "object", properties: { workOrders: { type: "array", items: order } } };
  return {
    openapi: "3.0.3",
    info: { title: "Maintenance", version: "1.0.0" },
    paths: {
      "/workOrders": {
        get: {
          operationId: "listWorkOrders",
          summary: "List maintenance work orders",
          parameters: [{ name: "deviceId", in: "query", schema: text }],
          responses: { 200: json("The work orders", orders) },
        },
        post: {
          operationId: "createWorkOrder",
          summary: "Open a maintenance work order for a device",
          requestBody: json("The device and the task", order),
          responses: { 201: json("The new work order", order) },
        },
      },
      "/workOrders/{id}": {
        get: {
          operationId: "getWorkOrder",
          summary: "Get one maintenance work order",
          parameters: [{ name: "id", in: "path", required: true, schema: text }],
          responses: { 200: json("The work order", order) },
        },
      },
    },
    components: {
      schemas: { WorkOrder: { type: "object", properties: { id: text, deviceId: text, task: text, status: text } } },
    },
  };
}
