/** Who may call, for both `/mcp` and `/api`: credentials, scopes and the rate limit. */
import { counted, Failure } from "../../core/mod.ts";
import type { Access, Scope } from "../../auth/mod.ts";
import type { Policy } from "../../gate/mod.ts";
import { connectionOf, type HttpDeps } from "../deps.ts";
import { RateLimit } from "./rate_limit.ts";

class InsufficientScope extends Failure {
  constructor(readonly needed: Scope[]) {
    const remedy = "Sign this client in again, asking for that scope";
    super(
      "POLICY_DENIED",
      `Nothing was sent: insufficient_scope, this needs a token with ${needed.join(" and ")}. ${remedy}`,
    );
  }
}

class TooManyCalls extends Failure {
  constructor(perMinute: number, readonly waitSeconds: number) {
    const limit = `${counted(perMinute, "call")} a minute (--rate-limit)`;
    super("LIMIT", `Nothing was sent: a caller may make ${limit}. Try again in ${waitSeconds} s`);
  }
}

/** A flood of refused requests must not fill the audit. Each caller has a share, and all strangers one together. */
const auditedRefusals = new RateLimit(120);

/** Whoever may call tools may list them. */
export function grants({ scopes }: Access, scope: Scope): boolean {
  return !scopes || scopes.includes(scope) || (scope === "mcp:tools:list" && scopes.includes("mcp:tools:call"));
}

/** `calls` are the names of what the request asks to have done. Throws a `Failure`, after auditing it. */
export async function requireCaller(
  deps: HttpDeps,
  request: Request,
  own: Policy,
  { scopes, calls }: { scopes: Scope[]; calls: string[] },
): Promise<Access> {
  const { authenticator, rateLimit, runner } = deps;
  let access: Access | undefined;
  try {
    access = await authenticator.authenticate(request);
    if (!scopes.every((scope) => grants(access!, scope))) throw new InsufficientScope([...new Set(scopes)]);
    const waitSeconds = calls.length && rateLimit?.take(access.caller.principal.id, calls.length);
    if (waitSeconds) throw new TooManyCalls(rateLimit!.perMinute, waitSeconds);
    return access;
  } catch (error) {
    const tool = calls[0] ?? (access && "list");
    if (tool && error instanceof Failure && !auditedRefusals.take(access?.caller.principal.id ?? "")) {
      await runner.record(connectionOf(deps, request, own, access), tool, error);
    }
    throw error;
  }
}

/** How HTTP says that a caller was turned away, if that is what the failure is. */
export function refusalOf(
  { authenticator }: HttpDeps,
  request: Request,
  failure: Failure,
): { status: number; code: string; headers: Record<string, string> } | undefined {
  if (failure instanceof TooManyCalls) {
    return { status: 429, code: "rate_limited", headers: { "retry-after": String(failure.waitSeconds) } };
  }
  if (failure instanceof InsufficientScope) {
    const headers = { "www-authenticate": authenticator.challenge(request, failure.needed) };
    return { status: 403, code: "insufficient_scope", headers };
  }
  if (failure.code !== "AUTHENTICATION") return undefined;
  return { status: 401, code: "authentication", headers: { "www-authenticate": authenticator.challenge(request) } };
}
