export { type Access, type Authenticator, type Scope, SCOPES } from "./access.ts";
export { platformAuthenticator } from "./signin/platform_credentials.ts";
export { Verifier } from "./signin/verifier.ts";
export { TooManyAttempts } from "./signin/attempts.ts";
export { SESSION_MS, Sessions, type SignedIn } from "./sessions.ts";
export * from "./granted_access.ts";
export type { AuthDeps } from "./deps.ts";
export { holdsRole } from "./approver.ts";
