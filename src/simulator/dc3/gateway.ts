import { STATUS_CODES } from "node:http";
import { isObject, parseJson } from "../../core/mod.ts";
import { type ReceivedRequest, serveSimulation, type Simulator, type SimulatorOptions } from "../server.ts";
import { Sessions, TENANT } from "./auth.ts";
import { finishCommands } from "./data.ts";
import { routesOf } from "./documents.ts";
import { createPlant, type Plant } from "./plant.ts";
import { type Generation, Refusal } from "./route.ts";

export interface Dc3Options extends SimulatorOptions {
  /** Defaults to A. */
  generation?: Generation;
  /** Defaults to 45. */
  devices?: number;
}

export interface SimulatedDc3 extends Simulator {
  tenantId: string;
  plant: Plant;
  /** Ends every token, as 12 hours would. */
  expireTokens(): void;
}

const PREFIX = "/api/v3/";

function json(value: unknown, status: number, type = "application/json"): Response {
  const text = JSON.stringify(value, (_key, part) => typeof part === "bigint" ? String(part) : part);
  return new Response(text, { status, headers: { "content-type": type } });
}

function success(generation: Generation, data: unknown, status = 200): Response {
  if (generation === "A") return json({ ok: true, code: "R200", message: "Success", data }, 200);
  if (status === 204) return new Response(null, { status });
  return json(data ?? null, status);
}

function failure(generation: Generation, { status, message }: Refusal): Response {
  if (generation === "A") return json({ ok: false, code: `R${status === 400 ? 500 : status}`, message }, status);
  const problem = { type: "about:blank", title: STATUS_CODES[status], status, code: `R${status}`, detail: message };
  return json({ ...problem, traceId: crypto.randomUUID() }, status, "application/problem+json");
}

function bodyOf({ body, headers }: ReceivedRequest): unknown {
  try {
    if (headers.get("content-type")?.startsWith("application/json")) return parseJson(new TextDecoder().decode(body));
  } catch {
    // Refused below, like any other body that is not JSON.
  }
  throw new Refusal(422, "The body must be JSON");
}

/** Starts a simulated IoT DC3 gateway on loopback, with three workshops of pumps and ovens. */
export function startDc3(options: Dc3Options = {}): SimulatedDc3 {
  const { generation = "A", devices = 45 } = options;
  const plant = createPlant(devices);
  const sessions = new Sessions();
  const routes = new Map(routesOf(generation).map((route) => [`${route.method} ${PREFIX}${route.path}`, route]));

  function dispatch(request: ReceivedRequest): Response {
    const key = `${request.method} ${request.path}`;
    if (key === `POST ${PREFIX}auth/token/salt`) {
      const salt = crypto.randomUUID();
      return success(generation, generation === "A" ? salt : { salt });
    }
    if (key === `POST ${PREFIX}auth/token/generate`) {
      const token = sessions.logIn(plant, Object(bodyOf(request)));
      const response = success(generation, generation === "A" ? "ok" : { token });
      response.headers.set("set-cookie", `dc3-token=${token}; Path=/; HttpOnly; Secure; SameSite=Strict`);
      return response;
    }
    const account = sessions.accountOf(request.headers);
    if (!account) throw new Refusal(401, "Log in first");
    const route = routes.get(key);
    if (!route) throw new Refusal(404, "The simulator does not have this operation");
    const permission = `dc3-center-${route.path.split("/")[0]}:${route.guard}`;
    if (!account.permissions.some((code) => code === "*" || code === permission)) {
      throw new Refusal(generation === "A" ? 500 : 403, "Access Denied");
    }
    finishCommands(plant);
    const body = route.body && bodyOf(request);
    const input = { ...Object.fromEntries(request.query), ...(isObject(body) && body) };
    return success(generation, route.answer({ plant, generation, input, body }), route.status);
  }

  const simulator = serveSimulation({
    answer(request) {
      try {
        return dispatch(request);
      } catch (error) {
        if (error instanceof Refusal) return failure(generation, error);
        throw error;
      }
    },
    identify: ({ headers }) => sessions.accountOf(headers)?.user,
  }, options);
  return { ...simulator, tenantId: TENANT, plant, expireTokens: () => sessions.accountsByToken.clear() };
}
