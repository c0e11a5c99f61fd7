/** Lets any platform that takes bearer tokens be reached with a single sign-on. It loads nothing until there is one. */
import { Failure, parseBearer } from "../../core/mod.ts";
import type { Authorizer, Credential, Identity, Platform } from "../../platforms/mod.ts";
import { isRefusal } from "../signin/login_check.ts";
import type { KeeperDeps, SignOn } from "./token_keeper.ts";

function bearerCredential({ accounts, title }: Platform, url: string, token: string): Credential {
  const credential = accounts.fromRequest(new Headers({ authorization: `Bearer ${token}` }), url);
  if (credential) return credential;
  throw new Failure("INVALID", `Cannot use single sign-on: ${title} takes no tokens from an identity provider`);
}

/** Throws `INVALID` for a platform that takes none, before anyone signs in in vain. */
export const requireBearerTokens = (platform: Platform, url: string): void =>
  void bearerCredential(platform, url, "any");

/** It is the platform that says who someone is, and not the provider. */
export function identifyByToken(platform: Platform, url: string, token: string): Promise<Identity> {
  const credential = bearerCredential(platform, url, token);
  return platform.accounts.identify(credential, platform.accounts.authorizer(credential)).catch((cause) => {
    if (!isRefusal(cause)) throw cause;
    const message = `The identity provider signed you in, but ${url} did not accept its token. ` +
      "Its administrator must allow that provider's access tokens, and you need an account there";
    throw new Failure("AUTHENTICATION", message, { cause });
  });
}

function renewingAuthorizer(platform: Platform, url: string, signOn: SignOn, deps: KeeperDeps): Authorizer {
  /** Earlier ones too, since an answer under way may still repeat one. */
  let secrets: string[] = [];
  /** Read for each request, since another process may have replaced it. */
  async function token(rejected?: string): Promise<string> {
    const { accessToken } = await (await import("./token_keeper.ts")).currentTokens(deps, signOn, rejected);
    secrets = [...new Set([accessToken, ...secrets])].slice(0, 3);
    return accessToken;
  }
  return {
    headers: async () => platform.accounts.authorizer(bearerCredential(platform, url, await token())).headers(),
    async renew(headers) {
      const rejected = parseBearer(headers.authorization ?? null);
      return await token(rejected) !== rejected;
    },
    secrets: () => secrets,
  };
}

export function withSingleSignOn(platform: Platform, deps: KeeperDeps): Platform {
  const authorizer = (credential: Credential): Authorizer =>
    credential.signOn
      ? renewingAuthorizer(platform, credential.url, credential.signOn, deps)
      : platform.accounts.authorizer(credential);
  return { ...platform, accounts: { ...platform.accounts, authorizer } };
}
