import type { Verifier } from "../auth/mod.ts";
import type { Policy } from "../gate/mod.ts";
import type { Front, Site } from "../http/mod.ts";
import type { Invocation } from "./invocation.ts";
import type { Workshop, WorkshopOptions } from "./workshop.ts";

export interface ServeFlags {
  host?: string;
  port?: string;
  publicUrl?: string;
  allowedHost?: string[];
  oauth?: boolean;
}

export interface Serving {
  workshop: Workshop;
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
  workshop?: WorkshopOptions;
  /** Which writes run unasked, given the operator's policy and what callers can add to it in this mode. */
  describeWrites(operator: Policy): string;
  open(serving: Serving): Promise<Pick<Front, "authenticator" | "site" | "routes">>;
}
