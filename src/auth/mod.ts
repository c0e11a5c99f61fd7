export { type Access, type Authenticator, type Scope, SCOPES } from "./access.ts";
export { platformLogin } from "./platform_login.ts";
export { type Verified, Verifier } from "./verifier.ts";
export { TooManyAttempts } from "./attempts.ts";
export { People, SESSION_MS, type SignedIn } from "./people.ts";
export { type Consent, CONSENTS, narrowTerms, parseScopes, policyUnder, type Terms } from "./terms.ts";
