import { createMcpHandler } from "@modelcontextprotocol/server";
import { Failure, isObject, oneLine } from "../api/mod.ts";
import type { Access } from "../auth/mod.ts";
import { InvalidRules } from "../gate/mod.ts";
import { createServer, type Session } from "../mcp/mod.ts";
import { connectionPolicy } from "./connection_policy.ts";
import { connectionOf, type Front } from "./front.ts";

const MAX_BODY_BYTES = 4 * 2 ** 20;
/** Opening a connection and listing need no caller, since some hosts do that without one. */
const NEEDS_CALLER = ["tools/call", "resources/read"];

export function rpcError(
  status: number,
  message: string,
  { code = -32000, data, headers }: { code?: number; data?: unknown; headers?: HeadersInit } = {},
): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message, data } }, { status, headers });
}

/** The body, or `undefined` as soon as it is known to be longer than `maxBytes`. */
export async function readBody(request: Request, maxBytes: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const declared = request.headers.get("content-length");
  if (declared !== null) return Number(declared) > maxBytes ? undefined : await request.bytes();
  const chunks = [];
  for await (const chunk of request.body ?? []) {
    if ((maxBytes -= chunk.length) < 0) return undefined;
    chunks.push(chunk);
  }
  return new Blob(chunks).bytes();
}

/** `POST /mcp`, for the 2026-07-28 revision and the older ones, with no state between requests. */
export function mcpRoute(front: Front): (request: Request) => Promise<Response> {
  const { runner, authenticator } = front;
  const handler = createMcpHandler(({ era, authInfo }) => createServer(authInfo!.extra!.session as Session, era));
  // An older client cancels in a request of its own, which the transport cannot match to the call.
  const running = new Map<string, Set<AbortController>>();

  async function serve(request: Request): Promise<Response> {
    const own = connectionPolicy(request.headers, new URL(request.url).searchParams);
    const bytes = await readBody(request, MAX_BODY_BYTES);
    if (!bytes) return rpcError(413, `A request may have at most ${MAX_BODY_BYTES / 2 ** 20} MB`);
    let parsedBody: unknown;
    try {
      parsedBody = JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      return rpcError(400, "The request's body is not JSON", { code: -32700 });
    }
    const messages = [parsedBody].flat().filter(isObject);
    const cancelled = messages.filter(({ method }) => method === "notifications/cancelled");
    let access: Access | undefined;
    if (cancelled.length || messages.some(({ method }) => NEEDS_CALLER.includes(method as string))) {
      access = await authenticator.authenticate(request).catch(async (error) => {
        const { params } = messages.find(({ method }) => method === "tools/call") ?? {};
        if (isObject(params)) {
          await runner.record(connectionOf(front, request, own), oneLine(String(params.name)), error);
        }
        throw error;
      });
    }
    const connection = connectionOf(front, request, own, access);
    const keyOf = (id: unknown): string =>
      JSON.stringify([access?.caller.fingerprint, connection.client, request.url, id]);
    for (const { params } of cancelled) {
      for (const call of running.get(keyOf(isObject(params) && params.requestId)) ?? []) call.abort();
    }
    const session: Session = {
      runner,
      connection,
      transport: "http",
      watchCancellation(id) {
        const [key, controller] = [keyOf(id), new AbortController()];
        const calls = running.getOrInsert(key, new Set()).add(controller);
        return {
          signal: controller.signal,
          [Symbol.dispose]: () => calls.delete(controller) && !calls.size && running.delete(key),
        };
      },
    };
    return handler.fetch(request, {
      parsedBody,
      authInfo: { token: "", clientId: "", scopes: [], extra: { session } },
    });
  }

  return (request) =>
    serve(request).catch((error) => {
      if (error instanceof InvalidRules) {
        return rpcError(400, error.message, { code: -32602, data: { failedRules: error.failedRules } });
      }
      if (!(error instanceof Failure)) {
        throw error;
      }
      if (error.code !== "AUTHENTICATION") return rpcError(503, error.message);
      return rpcError(401, error.message, { headers: { "www-authenticate": authenticator.challenge(request) } });
    });
}
