import { parseScopes, type Scope, SCOPES } from "../../auth/mod.ts";
import { audienceOf, OAuthError } from "../../auth/oauth/mod.ts";

/** An empty parameter counts as absent, and a repeated one is an error (RFC 6749 section 3.1). */
export class Parameters {
  readonly #all: URLSearchParams;

  constructor(encoded: string) {
    this.#all = new URLSearchParams(encoded);
  }

  optional(name: string): string | undefined {
    const values = this.#all.getAll(name);
    if (values.length > 1) throw new OAuthError("invalid_request", `${name} is given more than once`);
    return values[0] || undefined;
  }

  required(name: string): string {
    const value = this.optional(name);
    if (!value) throw new OAuthError("invalid_request", `${name} is missing`);
    return value;
  }

  scopes(): Scope[] {
    const scopes = parseScopes(this.optional("scope"));
    if (scopes.length === 0) throw new OAuthError("invalid_scope", `The scopes are ${SCOPES.join(" ")}`);
    return scopes;
  }

  /** RFC 8707. A client may name the address that it was given, with its policy's query string. */
  checkResource(issuer: string): void {
    const bare = (address: string): string | undefined => {
      const url = URL.parse(address);
      return url && !url.hash ? url.origin + url.pathname.replace(/\/+$/, "") : undefined;
    };
    const ours = [issuer, audienceOf(issuer), `${issuer}/api`].map(bare);
    if (this.#all.getAll("resource").some((resource) => resource && !ours.includes(bare(resource)))) {
      throw new OAuthError("invalid_target", `Tokens are issued only for ${audienceOf(issuer)}`);
    }
  }
}
