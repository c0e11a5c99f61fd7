import { serveSimulation } from "../../src/simulator/server.ts";
import { parseJson, rawNumber } from "../../src/core/mod.ts";

export const TOKENS = { ada: "ada-first-token-0001", adaAgain: "ada-second-token-0002", bob: "bob-only-token-00003" };
export const LARGE_ID = "9007199254740993";

const query = (...names) => names.map((name) => ({ name, in: "query", schema: { type: "string" } }));
const json = (schema) => ({ content: { "application/json": { schema } } });
const order = json({ $ref: "#/components/schemas/Order" });
const paged = (parameter, rule) => ({ get: { parameters: query(parameter), "x-mc8yp-paging": rule } });

/** The document of a small order system, with one list for each way of paging. */
export const ordersDocument = () => ({
  openapi: "3.0.3",
  info: { title: "Orders", version: "1" },
  servers: [{ url: "https://mes.example.com/api/v1" }],
  paths: {
    "/orders": {
      get: { summary: "List production orders", operationId: "list", parameters: query("page") },
      post: { summary: "Create a production order", requestBody: order, responses: { 201: order } },
    },
    "/orders/{id}": {
      get: { summary: "Get a production order", operationId: "list", responses: { 200: order } },
      patch: { summary: "Change a production order", requestBody: order, "x-mc8yp-risk": "medium" },
      delete: { summary: "Delete a production order" },
    },
    "/orders/search": {
      post: {
        summary: "Search the archive",
        requestBody: json({ properties: { from: { type: "integer" } } }),
        "x-mc8yp-risk": "low",
        "x-mc8yp-paging": { items: "hits", offset: "from", in: "body", total: "count" },
      },
    },
    "/by-address": paged("page", { items: "data.rows", next: ["@odata.nextLink"] }),
    "/by-cursor": paged("after", { items: "data", cursor: "after", nextCursor: "meta.next" }),
    "/by-page": paged("page", { page: "page", firstPage: 0 }),
    "/by-nothing": { get: { parameters: query("page") } },
    "/line/stop": { get: { summary: "Stop the line", "x-mc8yp-risk": "high" } },
    "/keys": { get: { summary: "List keys", "x-mc8yp-secret": true } },
    "/admin/wipe": {
      "x-mc8yp-exclude": true,
      get: { summary: "Wipe everything" },
      post: { summary: "Wipe everything" },
    },
    "/session": { get: { "x-mc8yp-identity": { user: "account.name" } } },
  },
  components: {
    securitySchemes: {
      bearer: { type: "http", scheme: "bearer" },
      key: { type: "apiKey", in: "header", name: "X-Key" },
    },
    schemas: {
      Order: {
        type: "object",
        properties: {
          id: { type: "integer" },
          name: { type: "string" },
          parent: { allOf: [{ $ref: "#/components/schemas/Order" }] },
        },
      },
    },
  },
});

const PAGE_SIZE = 10;

/** Serves that document under `/api/v1`. With `open`, it asks for no credential. */
export function startOrdersApi({ open = false } = {}) {
  const orders = Array.from(
    { length: 25 },
    (_, index) => ({ id: index || rawNumber(LARGE_ID), name: `Order ${index}` }),
  );
  const identify = ({ headers }) => {
    const token = headers.get("x-key") ?? headers.get("authorization")?.replace("Bearer ", "");
    return Object.keys(TOKENS).find((name) => TOKENS[name] === token)?.slice(0, 3);
  };
  function answer(request) {
    const user = identify(request);
    if (!user && !open) return Response.json({ detail: "Who are you?" }, { status: 401 });
    const body = request.body.length ? parseJson(new TextDecoder().decode(request.body), rawNumber) : {};
    const page = Number(request.query.get("page") ?? 0);
    const start = Number(request.query.get("after") ?? body.from ?? page * PAGE_SIZE);
    const items = orders.slice(start, start + PAGE_SIZE);
    const next = start + PAGE_SIZE < orders.length ? `${request.path}?page=${page + 1}` : undefined;
    const found = orders.find(({ id }) => request.path === `/api/v1/orders/${JSON.stringify(id)}`);
    switch (`${request.method} ${found ? "order" : request.path.replace(/^\/api\/v1\//, "")}`) {
      case "GET orders": {
        const link = [`</api/v1/orders>; title="a, b; rel=next"; rel=first`, next && `<${next}>; rel="next"`];
        return Response.json(items, { headers: { link: link.filter(Boolean).join(", ") } });
      }
      case "POST orders":
        orders.push({ ...body, id: orders.length + 100 });
        return Response.json(orders.at(-1), { status: 201 });
      case "GET order":
      case "PATCH order":
        return Response.json(Object.assign(found, body));
      case "DELETE order":
        orders.splice(orders.indexOf(found), 1);
        return new Response(null, { status: 204 });
      case "POST orders/search":
        return Response.json({ hits: items, count: orders.length });
      case "GET by-address":
        return Response.json({ data: { rows: items }, "@odata.nextLink": next });
      case "GET by-cursor":
        return Response.json({ data: items, meta: { next: next ? String(start + PAGE_SIZE) : null } });
      case "GET by-page":
      case "GET by-nothing":
        return Response.json(items);
      case "GET session":
        return Response.json({ account: { name: user ?? "anonymous" }, seen: request.headers.get("authorization") });
      default:
        return Response.json({ title: "Not Found", detail: "Nothing is here" }, { status: 404 });
    }
  }
  return { ...serveSimulation({ answer, identify }), orders };
}

/** About 10 MB: 2,500 operations over schemas that each refer to four others, in circles. */
export function largeDocument() {
  const words = "pump valve boiler conveyor robot sensor tank mixer press furnace".split(" ");
  const ref = (index) => ({ $ref: `#/components/schemas/Part${index % 1000}` });
  const prose = (index, count) =>
    Array.from({ length: count }, (_, at) => `${words[(index + at * at) % 10]}${(index * 7 + at * 13) % 997}`).join(
      " ",
    );
  const schemas = Array.from({ length: 1000 }, (_, index) => {
    const links = [1, 2, 7, 500].map((step) => [`link${step}`, ref(index + step)]);
    const fields = Array.from(
      { length: 20 },
      (_, at) => [`field${at}`, { type: "string", description: prose(index + at, 20) }],
    );
    return [`Part${index}`, { type: "object", properties: Object.fromEntries([...links, ...fields]) }];
  });
  const paths = Array.from({ length: 1250 }, (_, index) => {
    const noun = index === 777 ? "centrifuge" : `${words[index % 10]} ${index}`;
    const operation = (verb) => ({
      summary: `${verb} the ${noun}`,
      description: prose(index, 120),
      parameters: query("a", "b", "c", "d").map((each) => ({ ...each, description: prose(index, 16) })),
      responses: { 200: { description: "Done", ...json(ref(index)) } },
    });
    const put = { ...operation("Replace"), requestBody: json(ref(index)) };
    return [`/area${index % 25}/unit${index}/{id}`, { get: operation("Get"), put }];
  });
  const components = { schemas: Object.fromEntries(schemas) };
  return { openapi: "3.1.0", info: { title: "Large", version: "1" }, paths: Object.fromEntries(paths), components };
}
