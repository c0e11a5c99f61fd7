import type { Verifier } from "../auth/mod.ts";
import type { Policy } from "../gate/mod.ts";
import type { HttpDeps, Site } from "../http/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { App, AppOptions } from "./app.ts";

export interface ServeFlags {
  host?: string;
  port?: string;
  publicUrl?: string;
  allowedHost?: string[];
  oauth?: boolean;
}

export interface Serving {
  app: App;
  /** The platform's address. */
  url: string;
  verifier: Verifier;
  /** As the flags describe it. */
  site: Site;
  say(message: string): void;
}

/** What differs between a plain server, the OAuth gateway and the microservice. */
export interface ServeMode {
  /** With any defaults that the mode has for flags. */
  invocation: Invocation<ServeFlags>;
  app?: AppOptions;
  /** Which writes run unasked, given the operator's policy and what callers can add to it in this mode. */
  describeWrites(operator: Policy): string;
  open(serving: Serving): Promise<Pick<HttpDeps, "authenticator" | "site" | "routes">>;
}
