/** Apart from `../mod.ts`, so that only a gateway loads `jose`. */
export { bearerAuthenticator } from "./bearer.ts";
export {
  AUTH_METHODS,
  authenticateClient,
  bindClient,
  type Client,
  type ClientRecord,
  findClient,
  registerClient,
} from "./clients.ts";
export { OAuthError } from "./error.ts";
export { Grants, liveGrants, type TokenResponse } from "./grants.ts";
export { matchesRedirect } from "./redirects.ts";
export { audienceOf, rotateKey, Tokens } from "./tokens.ts";
