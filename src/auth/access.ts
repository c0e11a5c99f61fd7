import type { Caller, Policy } from "../gate/mod.ts";

/** What an HTTP request has proved. */
export interface Access {
  caller: Caller;
  /** The ceiling for this caller, before the connection's own rules. */
  policy: Policy;
  /** Whether the connection may enable medium-risk writes for itself. */
  mayEnable: boolean;
}

/** One way of telling who is calling. */
export interface Authenticator {
  /** Throws `AUTHENTICATION` when the request proves nothing. */
  authenticate(request: Request): Promise<Access>;
  /** The `WWW-Authenticate` header of a 401. */
  challenge(request: Request): string;
}
