import { Failure } from "../../core/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import type { Authenticator } from "../access.ts";
import type { AuthDeps } from "../deps.ts";

/** Callers bring their own credentials for the platform. Only a simulated one has a `demo` for those who bring none. */
export function platformAuthenticator({ platform, verifier, url, policy }: AuthDeps, demo?: Credential): Authenticator {
  return {
    async authenticate({ headers }) {
      const credential = platform.accounts.fromRequest(headers, url) ??
        (headers.has("authorization") ? undefined : demo);
      if (!credential) {
        throw new Failure("AUTHENTICATION", `Send your ${platform.title} credentials in the Authorization header`);
      }
      return { caller: (await verifier.verify(credential)).caller, policy, mayEnable: true };
    },
    challenge: () => 'Basic realm="mc8yp", charset="UTF-8"',
  };
}
