export type { Access, Authenticator } from "./access.ts";
export { platformLogin } from "./platform_login.ts";
export { type Verified, Verifier } from "./verifier.ts";
