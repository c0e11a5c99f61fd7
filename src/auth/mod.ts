export { type Access, type Authenticator, type Scope, SCOPES } from "./access.ts";
export { platformLogin } from "./platform_login.ts";
export { type Verified, Verifier } from "./verifier.ts";
