/** How an adapter signs people in and proves who they are. */
import type { Risk } from "../core/mod.ts";

/** Plain data, so that the keyring and the OAuth gateway can store it. It never leaves the server process. */
export interface Credential {
  /** The platform's address, without a trailing slash. */
  url: string;
  tenantId?: string;
  user?: string;
  password?: string;
  token?: string;
  /** When `token` ends, in milliseconds since 1970. */
  expiresAt?: number;
  /** Where an identity provider's tokens are kept, in place of `token`. Adapters only ever see the token. */
  signOn?: { id: string; key: string };
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Where `user` and `password` are an OAuth client's, to be exchanged for tokens. */
  issuer?: { url: string; scope: string };
}

/** A credential in use. It lives as long as its caller is known, so a platform that issues tokens logs in once. */
export interface Authorizer {
  headers(): Promise<Record<string, string>>;
  /** Called after a 401 to a request with these headers. Returns whether `headers()` now has something new to try. */
  renew?(rejected: Record<string, string>): Promise<boolean>;
  /** Every text that would give the credential away, to be taken out of what the platform answers. */
  secrets(): string[];
}

export interface Identity {
  tenantId: string;
  user: string;
  /** The platform's own names for what the account may do. */
  roles: string[];
  /** Whether the roles allow any call of each risk, each judged on its own. */
  may: Record<Risk, boolean>;
}

/** Whether the rules allow a GET of this path. */
export type MayRead = (path: string) => boolean | Promise<boolean>;

export interface Accounts {
  /** The names of the variables that `fromEnvironment` reads, as a phrase for messages. */
  variables: string;
  /** Where a saved login could belong to an API that the documents do not describe. */
  withoutKeyring?: boolean;
  /** Why `identify` can never succeed, so that a server does not start in vain. */
  cannotIdentify?: string;
  /** `identify` has to try ordinary reads, so it is called only where a caller must be checked. */
  identifiesByTrial?: boolean;
  /** What `serve` tells the operator as it starts. */
  whenServing?: string;
  /** The platform's address in these variables, normalised. */
  urlFrom(variables: Record<string, string | undefined>): string | undefined;
  /** An address as typed or copied from a browser, in the form that `Credential.url` has. */
  normalizeUrl(input: string): string;
  /** `undefined` when the variables hold no credential; throws when they hold half of one. */
  fromEnvironment(variables: Record<string, string | undefined>, url: string): Credential | undefined;
  /** What an HTTP caller brought, if anything. */
  fromRequest(headers: Headers, url: string): Credential | undefined;
  /** Checks a person's login and returns what to keep. Throws `AUTHENTICATION`, or `CODE_REQUIRED` for a one-time code. */
  signIn(form: { url: string; tenantId?: string; user: string; password: string; code?: string }): Promise<Credential>;
  authorizer(credential: Credential): Authorizer;
  /**
   * Asks the platform. Throws `AUTHENTICATION` when it does not accept the credential. To learn what the account may
   * do, it reads no data but what `mayRead` allows.
   */
  identify(credential: Credential, authorizer: Authorizer, mayRead?: MayRead): Promise<Identity>;
  /** The authorization request with which the platform's own login page begins a single sign-on, if it has one. */
  signOnAddress?(url: string): Promise<URL | undefined>;
  /** The names of the account's groups, where the platform gives out `Identity.roles` in named bundles. */
  groupsOf?(credential: Credential, authorizer: Authorizer): Promise<string[]>;
}
