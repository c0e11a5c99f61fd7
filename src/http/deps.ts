import type { Hono } from "hono";
import type { Access, AuthDeps, Authenticator } from "../auth/mod.ts";
import type { LocalSessions } from "../auth/local_sessions.ts";
import type { BrowserFlow } from "../auth/sso/browser_flow.ts";
import { narrow, type Policy } from "../gate/mod.ts";
import type { ToolSet } from "../mcp/mod.ts";
import type { Credential } from "../platforms/mod.ts";
import type { Connection, Runner } from "../run/mod.ts";
import type { Metrics } from "./middleware/metrics.ts";
import type { RateLimit } from "./middleware/rate_limit.ts";
import type { Site } from "./middleware/site.ts";

/** What the pages for people need. */
export interface ConsoleDeps extends AuthDeps {
  runner: Runner;
  authenticator: Pick<Authenticator, "person" | "isOAuth">;
  /** On the person's own machine, in place of the store's sessions. */
  local?: LocalSessions;
  site: Site;
  /** The simulated tenant's account, which the sign-in form fills in. */
  demoCredential?: Credential;
  singleSignOn?: BrowserFlow;
}

/** What all routes share. */
export interface HttpDeps extends ConsoleDeps {
  authenticator: Authenticator;
  /** Further routes, such as the OAuth server's. */
  routes?(deps: HttpDeps): Hono;
  /** For connections that do not choose. */
  tools?: ToolSet;
  rateLimit?: RateLimit;
  metrics: Metrics;
}

/** The connection of a request with its own policy, `own`. It has no caller without `access`. */
export function connectionOf(deps: HttpDeps, request: Request, own: Policy, access?: Access): Connection {
  return {
    policy: narrow(access?.policy ?? deps.policy, own, { mayEnable: access?.mayEnable ?? true }),
    client: access?.grant?.client ?? request.headers.get("user-agent") ?? "unknown",
    callers: () => Promise.resolve(access ? [access.caller] : []),
    // Each token of a bound client has a grant of its own, which ends long before a plan may.
    lends: { grantedBy: access?.grant?.isUnattended ? access.grant.clientId : access?.grant?.id },
    linkTo: ({ id }) => `${deps.site.urlFor(request)}/approvals/${id}`,
    filesUrl: `${deps.site.urlFor(request)}/files`,
  };
}
