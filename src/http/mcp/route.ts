import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import { Failure, isObject, oneLine } from "../../core/mod.ts";
import type { Scope } from "../../auth/mod.ts";
import { InvalidRules } from "../../gate/mod.ts";
import { createServer, type McpContext } from "../../mcp/mod.ts";
import { grants, refusalOf, requireCaller } from "../middleware/require_caller.ts";
import { readBody } from "../middleware/body.ts";
import { answerAsJson, streamedWhenSlow } from "./call_response.ts";
import { connectionPolicy, connectionTools } from "../middleware/connection_policy.ts";
import { connectionOf, type HttpDeps } from "../deps.ts";

const MAX_BODY_BYTES = 4 * 2 ** 20;
/** These always need a caller, count toward the rate limit, and are audited when they are turned away. */
const CALLS = new Map<unknown, Scope>([["tools/call", "mcp:tools:call"], ["resources/read", "mcp:resources:read"]]);
/** Opening a connection and listing need a caller only under OAuth, since some hosts do that without one. */
const LISTINGS = new Map<unknown, Scope>([["tools/list", "mcp:tools:list"], ["prompts/get", "mcp:tools:list"]]);

export function rpcError(
  status: number,
  message: string,
  { code = -32000, data, headers }: { code?: number; data?: unknown; headers?: HeadersInit } = {},
): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message, data } }, { status, headers });
}

/** `POST /mcp`, for the 2026-07-28 revision and the older ones, with no state between requests. */
export function mcpRoute(deps: HttpDeps): (request: Request) => Promise<Response> {
  const { runner, authenticator } = deps;
  const handler = createMcpHandler(({ era, authInfo }) => createServer(authInfo!.extra!.mcp as McpContext, era));
  // An older client cancels in a request of its own, which the transport cannot match to the call.
  const running = new Map<string, Set<AbortController>>();

  async function serve(request: Request): Promise<Response> {
    const { searchParams } = new URL(request.url);
    const own = connectionPolicy(request.headers, searchParams);
    const tools = connectionTools(request.headers, searchParams) ?? deps.tools;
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
    const calls = messages.filter(({ method }) => CALLS.has(method)).map(({ method, params }) =>
      method === "tools/call" && isObject(params) ? oneLine(String(params.name)) : String(method)
    );
    const scopes = messages.flatMap(({ method }) => CALLS.get(method) ?? LISTINGS.get(method) ?? []);
    // These show the caller's own policy or kept results, where the caller is known.
    const isPersonal = messages.some(({ method }) =>
      method === "prompts/get" || method === "resources/list" || (method === "tools/list" && tools === "catalog")
    );
    const access = authenticator.isOAuth || calls.length || cancelled.length
      ? await requireCaller(deps, request, own, { scopes, calls })
      : isPersonal
      ? await authenticator.authenticate(request).catch(() => undefined)
      : undefined;
    const connection = connectionOf(deps, request, own, access);
    const keyOf = (id: unknown): string =>
      JSON.stringify([access?.caller.fingerprint, connection.client, request.url, id]);
    for (const { params } of cancelled) {
      for (const call of running.get(keyOf(isObject(params) && params.requestId)) ?? []) call.abort();
    }
    const mcp: McpContext = {
      runner,
      connection,
      transport: "http",
      tools,
      grant: access?.grant,
      hidesResources: access && !grants(access, "mcp:resources:read"),
      watchCancellation(id) {
        const [key, controller] = [keyOf(id), new AbortController()];
        const calls = running.getOrInsert(key, new Set()).add(controller);
        return {
          signal: controller.signal,
          [Symbol.dispose]: () => calls.delete(controller) && !calls.size && running.delete(key),
        };
      },
    };
    const wantsProgress = messages.some(({ params }) =>
      isObject(params) && isObject(params._meta) && "progressToken" in params._meta
    );
    const isOneCall = calls.length === 1 && !Array.isArray(parsedBody);
    // The handler serves every revision, so a request that looks new is spared being classified twice.
    const answer =
      isOneCall && !wantsProgress && !request.headers.has("mcp-method") && await isLegacyRequest(request, parsedBody)
        ? answerAsJson(mcp, request, parsedBody)
        : handler.fetch(request, { parsedBody, authInfo: { token: "", clientId: "", scopes: [], extra: { mcp } } });
    return isOneCall ? streamedWhenSlow(answer) : answer;
  }

  return (request) =>
    serve(request).catch((error) => {
      if (error instanceof InvalidRules) {
        return rpcError(400, error.message, { code: -32602, data: { failedRules: error.failedRules } });
      }
      if (!(error instanceof Failure)) {
        throw error;
      }
      const { status = 503, headers } = refusalOf(deps, request, error) ?? {};
      return rpcError(status, error.message, { headers });
    });
}
