/** Our own OpenAPI documents for the simulator, made from its routes. DC3's documents are not ours to ship. */
import type { JsonObject } from "../../core/mod.ts";
import { AUTH_ROUTES } from "./auth.ts";
import { dataRoutes } from "./data.ts";
import { managerRoutes } from "./manager.ts";
import type { Generation, Route } from "./route.ts";

export const routesOf = (generation: Generation): Route[] => [
  ...AUTH_ROUTES,
  ...managerRoutes(generation),
  ...dataRoutes(generation),
];

const STATE = "enableFlag:string version:integer";
const SHAPES: Record<string, string> = {
  Alert: "id:id source:string sourceId:id alarmTypeFlag:string confirmFlag:string createTime:string message:string",
  Command: "id:id commandId:string type:string deviceId:id pointId:id requestValue:string responseValue:string " +
    "status:string errorMessage:string sendTime:string finishTime:string",
  Device: `id:id deviceName:string deviceCode:string deviceExt:object remark:string driverId:id profileId:id ${STATE}`,
  Driver: `id:id driverName:string serviceName:string serviceHost:string ${STATE}`,
  Group: `id:id groupName:string groupTypeFlag:string ${STATE}`,
  History: "items:Value[] nextCursor:string hasNext:boolean",
  Page: "current:integer size:integer",
  Point:
    `id:id pointName:string unit:string rwFlag:string pointTypeFlag:string baseValue:number multiple:number profileId:id ${STATE}`,
  Profile: `id:id profileName:string ${STATE}`,
  Receipt: "commandId:string statusUri:string",
  Resource: "id:id resourceName:string resourceCode:string enableFlag:string",
  Value:
    "deviceId:id pointId:id rawValue:string calValue:string numValue:number hasLatestValue:boolean createTime:string",
};

const fieldsOf = (shape: string) => shape.split(" ").map((field) => field.split(":") as [name: string, type: string]);

function schemaOf(type: string): JsonObject {
  if (type.startsWith("map of ")) return { type: "object", additionalProperties: schemaOf(type.slice(7)) };
  if (type.includes(":")) {
    return { type: "object", properties: Object.fromEntries(fieldsOf(type).map(([name, of]) => [name, schemaOf(of)])) };
  }
  if (type.endsWith("[]")) return { type: "array", items: schemaOf(type.slice(0, -2)) };
  if (type === "id") return { type: "integer", format: "int64" };
  return SHAPES[type] ? schemaOf(SHAPES[type]) : { type };
}

const PAGES: Record<Generation, { request: string; reply(item: string): string }> = {
  A: {
    request: "page:Page",
    reply: (item) => `records:${item}[] total:integer size:integer current:integer pages:integer`,
  },
  B: {
    request: "offset:integer limit:integer",
    reply: (item) => `items:${item}[] offset:integer limit:integer total:integer hasNext:boolean`,
  },
};

const json = (schema: JsonObject) => ({ content: { "application/json": { schema } } });

function operationOf({ summary, risk, query, body, result, status }: Route, generation: Generation): JsonObject {
  const item = /^page of (.*)/.exec(result)?.[1];
  const data = schemaOf(item ? PAGES[generation].reply(item) : result);
  const envelope = schemaOf("ok:boolean code:string message:string");
  const answer = generation === "A" ? { ...envelope, properties: { ...envelope.properties!, data } } : data;
  const fields = item && !body?.includes("current:") ? `${body} ${PAGES[generation].request}` : body;
  return {
    summary,
    parameters: (query ? fieldsOf(query) : []).map(([name, type]) => (
      { name: name.replace("?", ""), in: "query", required: !name.endsWith("?"), schema: schemaOf(type) }
    )),
    requestBody: fields && json(schemaOf(fields)),
    responses: { [(generation === "B" && status) || 200]: { description: "Success", ...json(answer) } },
    "x-dc3-ai": { riskLevel: risk },
  };
}

const LOGIN_STEPS = Object.fromEntries(["salt", "generate"].map((step) => [
  `/token/${step}`,
  { post: { summary: "A step of the login", "x-dc3-ai": { riskLevel: "HIGH", hidden: "true" } } },
]));

/** One document for each simulated service, as files would give them. */
export function dc3Documents(generation: Generation = "A"): { source: string; bytes: Uint8Array }[] {
  return [...Map.groupBy(routesOf(generation), ({ path }) => path.split("/")[0]!)].map(([service, routes]) => {
    const paths = routes.map((route) => [
      route.path.slice(service.length),
      { [route.method.toLowerCase()]: operationOf(route, generation) },
    ]);
    const spec = {
      openapi: "3.1.0",
      info: { title: `The simulated DC3's ${service} service`, version: generation },
      paths: { ...Object.fromEntries(paths), ...(service === "auth" && LOGIN_STEPS) },
    };
    return { source: `${service}.json`, bytes: new TextEncoder().encode(JSON.stringify(spec)) };
  });
}
