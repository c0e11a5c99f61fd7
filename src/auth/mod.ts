export { type Access, type Authenticator, type Scope, SCOPES } from "./access.ts";
export { platformLogin } from "./signin/platform_credentials.ts";
export { type Verified, Verifier } from "./signin/verifier.ts";
export { TooManyAttempts } from "./signin/attempts.ts";
export { People, SESSION_MS, type SignedIn } from "./sessions.ts";
export { type Consent, CONSENTS, narrowTerms, parseScopes, policyUnder, type Terms } from "./granted_access.ts";
