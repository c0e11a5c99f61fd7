import { isLoopback } from "../../core/mod.ts";
import { Buffer } from "node:buffer";
import type { Call } from "./call.ts";
import { Refusal } from "./refusal.ts";
import { credentialOf } from "./login.ts";
import type { ServiceHandler } from "./state.ts";

const HOP_HEADERS = ["host", "connection", "keep-alive", "transfer-encoding", "content-length", "content-encoding"];

function passedOn(headers: Headers): Headers {
  const copy = new Headers(headers);
  for (const name of HOP_HEADERS) copy.delete(name);
  return copy;
}

/**
 * The platform's proxy for `/service/<name or context path>`. It checks the subscription and no permission.
 * Returns `undefined` for DTM, which has routes of its own.
 */
export function callService(call: Call, name: string, original: Request): Response | Promise<Response> | undefined {
  const { state, request, user } = call;
  const { contextPath = "" } =
    state.applications.find((application) =>
      application.type === "MICROSERVICE" && (application.contextPath === name || application.name === name)
    ) ?? {};
  const handler = state.services.get(contextPath);
  if (!handler && contextPath === "dtm") return undefined;
  if (!handler) throw new Refusal(404, "microservice/Not Found", `Microservice ${name} not found.`);

  const { host, search } = new URL(original.url);
  const headers = passedOn(request.headers);
  headers.set("x-forwarded-host", host);
  headers.set("x-forwarded-prefix", `/service/${contextPath}`);
  headers.set("x-forwarded-proto", "http");
  headers.set("x-real-ip", "127.0.0.1");
  if (credentialOf(request.headers).inCookie) {
    const dummy = Buffer.from(`${state.tenantId}/${user.userName}:<fake password>`);
    headers.set("authorization", `Basic ${dummy.toString("base64")}`);
  }
  const path = request.path.replace(/^\/*[^/]+\/+[^/]+\/?/, "/");
  const body = request.body.length > 0 ? request.body : undefined;
  const init = { method: request.method, headers, body, signal: original.signal };
  return handler(new Request(`http://service.cluster.invalid${path}${search}`, init), {
    tenantId: state.tenantId,
    user: user.userName,
  });
}

/** A service that runs at a loopback address. Its answers are streamed. */
export function forwardTo(url: string): ServiceHandler {
  const { origin, hostname } = new URL(url);
  if (!isLoopback(hostname)) {
    throw new RangeError(`Cannot forward to "${url}": the simulated proxy reaches loopback only`);
  }
  return async (request) => {
    const { pathname, search } = new URL(request.url);
    const { method, headers, signal } = request;
    const body = request.body && await request.bytes();
    try {
      const response = await fetch(origin + pathname + search, { method, headers, body, signal, redirect: "manual" });
      return new Response(response.body, { status: response.status, headers: passedOn(response.headers) });
    } catch {
      return new Refusal(502, "microservice/Bad Gateway", "Microservice not available").toResponse();
    }
  };
}
