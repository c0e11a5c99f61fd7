import type { Principal } from "../core/mod.ts";
import type { Caller, Policy } from "../gate/mod.ts";

export const SCOPES = ["mcp:tools:list", "mcp:tools:call", "mcp:tools:call:high", "mcp:resources:read"] as const;
export type Scope = typeof SCOPES[number];

/** What an HTTP request has proved. */
export interface Access {
  caller: Caller;
  /** The ceiling for this caller, before the connection's own rules. */
  policy: Policy;
  /** Whether the connection may enable medium-risk writes for itself. */
  mayEnable: boolean;
  /** Absent without OAuth, where nothing but the policy limits a caller. */
  scopes?: readonly Scope[];
  /** The OAuth grant that the token belongs to, its client's name, and whether no person is at that client. */
  grant?: { id: string; client: string; isUnattended: boolean; clientId: string };
  /**
   * Whether the person holds `--approver-role`, and so sees and decides for everyone in their own tenant.
   * Only ever set for a person at a page: an agent with the same account is no approver.
   */
  isApprover?: boolean;
}

/** One way of telling who is calling. */
export interface Authenticator {
  /** Throws `AUTHENTICATION` when the request proves nothing. */
  authenticate(request: Request): Promise<Access>;
  /** The `WWW-Authenticate` header of a 401, or of a 403 for want of the `needed` scopes. */
  challenge(request: Request, needed?: readonly Scope[]): string;
  /** The limits of a principal who is not calling at the moment, where they differ from the operator's. */
  policyFor?(principal: Principal): Promise<Policy>;
  /** Then even opening a connection and listing tools need a caller, and people have connections to revoke. */
  isOAuth?: boolean;
  /**
   * The person at a browser, where a proxy in front has logged them in. Without it, pages have their own login form.
   * Throws `AUTHENTICATION`.
   */
  person?(request: Request): Promise<Access>;
}
