/** Apart from `../mod.ts`, so that only a gateway loads `jose`. */
export { bearerAuthenticator } from "./bearer.ts";
export * from "./clients.ts";
export * from "./connections.ts";
export { OAuthError } from "./error.ts";
export { type Grant, Grants, isNamesake, liveGrants, type TokenResponse } from "./grants.ts";
export { matchesRedirect } from "./redirects.ts";
export { audienceOf, rotateKey, Tokens } from "./tokens.ts";
