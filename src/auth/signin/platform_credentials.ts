import { Failure } from "../../core/mod.ts";
import type { Policy } from "../../gate/mod.ts";
import type { Credential, Platform } from "../../platforms/mod.ts";
import type { Authenticator } from "../access.ts";
import type { Verifier } from "./verifier.ts";

export interface PlatformAuthenticatorOptions {
  platform: Platform;
  verifier: Verifier;
  url: string;
  policy: Policy;
  /** For callers who bring none. Only the simulated tenant has one. */
  demoCredential?: Credential;
}

/** Callers bring their own credentials for the platform. */
export function platformAuthenticator(
  { platform, verifier, url, policy, demoCredential }: PlatformAuthenticatorOptions,
): Authenticator {
  return {
    demoAccount: demoCredential,
    async authenticate({ headers }) {
      const credential = platform.accounts.fromRequest(headers, url) ??
        (headers.has("authorization") ? undefined : demoCredential);
      if (!credential) {
        throw new Failure("AUTHENTICATION", `Send your ${platform.title} credentials in the Authorization header`);
      }
      return { caller: (await verifier.verify(credential)).caller, policy, mayEnable: true };
    },
    challenge: () => 'Basic realm="mc8yp", charset="UTF-8"',
  };
}
