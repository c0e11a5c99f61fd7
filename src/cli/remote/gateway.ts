import { commandLine, Failure, isObject, messageOf, oneLine } from "../../core/mod.ts";
import { parsePolicy } from "../../gate/policy/policy.ts";
import { policySettingsFrom } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { gatewayOf } from "./config.ts";
import { fetchOnce, type FetchOptions } from "../../core/fetch_once.ts";
import { TokenFile } from "./token_file.ts";

export interface Gateway {
  url: string;
  timeoutMs: number;
  /** With the login, renewed when need be. Throws `AUTHENTICATION` for a 401 and for a missing scope. */
  fetch(url: string | URL, options?: FetchOptions): Promise<Response>;
}

/** The policy flags become the connection's own, since a limit that was dropped would leave the command open. */
function connectionHeaders({ flags }: Invocation): [string, string][] {
  const settings = policySettingsFrom(flags);
  const { layers: [layer] } = parsePolicy("this command", settings);
  const escaped = (rules: string[] = []): string[] =>
    rules.map((rule) => rule.replace(/,|[^ -~]/gu, encodeURIComponent));
  return Object.entries({
    restriction: escaped(settings.restrict),
    allow: escaped(settings.allow),
    "openapi-disabled": layer!.disabled,
    "no-mcp": layer!.noMcp ?? [],
    "pre-approve": escaped(settings.preApprove),
    "allow-secrets": escaped(settings.allowSecrets),
    "read-only": settings.readOnly ? ["true"] : [],
    "allow-writes": settings.allowWrites ? ["true"] : [],
    tools: flags.tools ? [flags.tools] : [],
  }).flatMap(([name, values]) => values.map((value): [string, string] => [`mc8yp-${name}`, value]));
}

/** The gateway's own words, from a JSON-RPC or a REST error. */
export async function errorText(response: Response): Promise<string> {
  const body = await response.json().catch(() => undefined);
  const message = isObject(body) && (isObject(body.error) ? body.error.message : body.message);
  return typeof message === "string" ? message : `The gateway answered ${response.status}`;
}

export async function openGateway(invocation: Invocation): Promise<Gateway> {
  const url = await gatewayOf(invocation);
  const tokenFile = new TokenFile(invocation, url);
  const own = connectionHeaders(invocation);
  // Longer than the run, so that the gateway is the one to say what became of it.
  const timeoutMs = (Number((invocation.flags as { timeout?: number }).timeout) + 65) * 1000;

  function send(target: string | URL, options: FetchOptions, token?: string): Promise<Response> {
    const headers = new Headers([...new Headers(options.headers), ...own]);
    if (token) headers.set("authorization", `Bearer ${token}`);
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), ...options.signal ? [options.signal] : []]);
    return fetchOnce(target, { ...options, headers, signal });
  }

  return {
    url,
    timeoutMs,
    async fetch(target, options = {}) {
      const token = await tokenFile.token();
      let response = await send(target, options, token);
      // A request that was answered 401 has done nothing.
      if (response.status === 401 && token) response = await send(target, options, await tokenFile.token(token));
      if (response.status === 401) {
        throw new Failure("AUTHENTICATION", `${await errorText(response)}\nRun ${commandLine("auth login --oauth")}`);
      }
      if (response.status === 403 && response.headers.get("www-authenticate")?.includes("insufficient_scope")) {
        throw new Failure("AUTHENTICATION", await errorText(response));
      }
      return response;
    },
  };
}

/** A flag's value: the text itself, `@FILE`, or `-` for standard input. */
export async function bytesOf(given: string): Promise<Uint8Array<ArrayBuffer>> {
  if (given === "-") return new Response(Deno.stdin.readable).bytes();
  if (!given.startsWith("@")) return new TextEncoder().encode(given);
  return await Deno.readFile(given.slice(1)).catch((error) => {
    throw new Failure("INVALID", `Cannot read ${oneLine(given.slice(1))}: ${messageOf(error)}`);
  });
}

export const wantsJson = ({ flags }: Invocation<{ json?: boolean }>): boolean =>
  flags.json || !Deno.stdout.isTerminal();
