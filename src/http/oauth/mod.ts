/** The OAuth server: https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization. */
import { type Context, Hono } from "hono";
import { type Grants, registerClient, type Tokens } from "../../auth/oauth/mod.ts";
import type { HttpDeps } from "../deps.ts";
import { smallBody } from "../middleware/body.ts";
import { addressOf } from "../middleware/client_address.ts";
import { requireSignIn } from "../console/require_sign_in.ts";
import { authorize } from "./authorize.ts";
import { showConnections } from "./connections.ts";
import { resourceMetadata, serverMetadata } from "./metadata.ts";
import { answer, type ClientRequest, issueTokens, readClientRequest } from "./token_endpoint.ts";

/** The site's address is the issuer. */
export function oauthRoutes(deps: HttpDeps, tokens: Tokens, grants: Grants): Hono {
  const { store, site } = deps;
  const issuerOf = (context: Context): string => site.urlFor(context.req.raw);
  const forClient = (work: (request: ClientRequest) => Promise<object>) => (context: Context) =>
    answer(async () => work(await readClientRequest(store, issuerOf(context), context.req.raw)));

  const routes = new Hono();
  // Where the issuer has a path, clients put it after the well-known name.
  routes.get("/.well-known/oauth-authorization-server/*", (context) => context.json(serverMetadata(issuerOf(context))));
  routes.get("/.well-known/oauth-protected-resource/*", (context) => {
    const issuer = issuerOf(context);
    // The issuer's own path may be there too, and is not the resource's name.
    const path = context.req.path.replace(/^(\/[^/]*){2}/, "") + "/";
    const own = new URL(`${issuer}/`).pathname;
    const [, name = ""] = /^(\/mcp|\/api)\//.exec(path.startsWith(own) ? path.slice(own.length - 1) : path) ?? [];
    return context.json(resourceMetadata(issuer, issuer + name));
  });
  routes.use("/oauth2/*", smallBody);
  routes.get("/oauth2/jwks", () => answer(() => tokens.jwks()));
  routes.post("/oauth2/register", async (context) => {
    const metadata = await context.req.json().catch(() => undefined);
    return answer(() => registerClient(deps, metadata, addressOf(context)), 201);
  });
  routes.post("/oauth2/token", forClient((request) => issueTokens(grants, request)));
  routes.post(
    "/oauth2/revoke",
    forClient(({ issuer, client, parameters }) =>
      grants.revoke(issuer, client, parameters.required("token")).then(() => ({}))
    ),
  );
  routes.on(["GET", "POST"], "/oauth2/authorize", (context) => authorize(deps, grants, context));
  routes.on(["GET", "POST"], "/connections", smallBody, (context) => {
    return requireSignIn(deps, context, (page) => showConnections(deps, page), { evenInOutage: true });
  });
  return routes;
}
