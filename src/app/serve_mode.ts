import type { AuthDeps } from "../auth/mod.ts";
import type { Policy } from "../gate/mod.ts";
import type { HttpDeps } from "../http/mod.ts";
import type { SsoFlags } from "./flags.ts";
import type { Invocation } from "./invocation.ts";
import type { AppOptions } from "./app.ts";

export interface ServeFlags extends SsoFlags {
  host?: string;
  port?: string;
  publicUrl?: string;
  allowedHost?: string[];
  oauth?: boolean;
  approverRole?: string;
  twoPerson?: boolean;
  rateLimit?: number;
}

/** The site is as the flags describe it. */
export type Serving = AuthDeps & Pick<HttpDeps, "site" | "demoCredential"> & { say(message: string): void };

/** What differs between a plain server, the OAuth gateway and the microservice. */
export interface ServeMode {
  /** With any defaults that the mode has for flags. */
  invocation: Invocation<ServeFlags>;
  app?: AppOptions;
  /** Whether the log has readers who may not see every caller's data. */
  isLogShared?: boolean;
  /** Which writes run unasked, given the operator's policy and what callers can add to it in this mode. */
  describeWrites(operator: Policy): string;
  open(serving: Serving): Pick<HttpDeps, "authenticator" | "site" | "routes">;
}

export const hostOf = ({ flags, variables }: Invocation<ServeFlags>): string =>
  (flags.host ?? variables.HOST)?.trim() || "127.0.0.1";
