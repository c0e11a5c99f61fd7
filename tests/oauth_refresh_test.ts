import assert from "node:assert/strict";
import { decodeJwt, decodeProtectedHeader, importJWK, SignJWT } from "jose";
import { startTenant } from "../src/simulator/mod.ts";
import { selectSigningKeys, Store } from "../src/store/mod.ts";
import { testWith } from "./support/needs.ts";
import { REDIRECT, tokenFor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { startServer } from "./support/program.ts";

const LIBRARIES = {
  "@modelcontextprotocol/sdk": async () => ({
    ...await import("@modelcontextprotocol/sdk/client/index.js"),
    ...await import("@modelcontextprotocol/sdk/client/streamableHttp.js"),
  }),
  "@modelcontextprotocol/client": () => import("@modelcontextprotocol/client"),
};
const code = `return (await cumulocity.request({ path: "/user/currentUser" })).userName`;

/** The same token, as it will be once its time is up. */
async function ended(store, token) {
  const [{ privateKey }] = await selectSigningKeys(store);
  const claims = decodeJwt(token);
  return new SignJWT({ ...claims, exp: claims.iat - 1 }).setProtectedHeader(decodeProtectedHeader(token))
    .sign(await importJWK(privateKey, "RS256"));
}

/** Requests for `issuer` go to each of the servers in turn, as from a balancer. */
async function surviveParallelCalls(t, { tenant, servers, store, issuer }) {
  for (const [name, load] of Object.entries(LIBRARIES)) {
    await t.step(name, async () => {
      const { Client, StreamableHTTPClientTransport } = await load();
      const { client_id, access_token, refresh_token } = await tokenFor(servers[0].url, tenant.accounts.admin);
      let tokens = { access_token, refresh_token, token_type: "Bearer" };
      let turn = 0;
      const refreshes = [];
      let refusalsDue = 0;
      let allRefused;
      const authProvider = {
        redirectUrl: REDIRECT,
        clientMetadata: { redirect_uris: [REDIRECT] },
        clientInformation: () => ({ client_id }),
        tokens: () => tokens,
        saveTokens: (saved) => tokens = saved,
        saveCodeVerifier() {},
        redirectToAuthorization: () => assert.fail("The person was asked to sign in again"),
      };
      async function balanced(address, init) {
        assert.equal(new URL(address).origin, issuer);
        if (String(address).endsWith("/token")) {
          refreshes.push(new URLSearchParams(init.body).get("refresh_token"));
          // SDK 1.x fails a call whose 401 arrives after another call's refresh, whatever the server does.
          await allRefused.promise;
        }
        const response = await fetch(String(address).replace(issuer, servers[turn++ % servers.length].url), init);
        if (response.status !== 401) return response;
        const refusal = new Response(await response.text(), response);
        assert.ok(--refusalsDue >= 0, "a fresh token was refused");
        if (!refusalsDue) allRefused.resolve();
        return refusal;
      }
      const client = new Client({ name: "test-client", version: "1.0" });
      await using _ = { [Symbol.asyncDispose]: () => client.close() };
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${issuer}/mcp`), { authProvider, fetch: balanced }),
      );
      const who = async () => (await client.callTool({ name: "execute", arguments: { code } })).content[0].text;
      for (const calls of [2, 6, 2]) {
        refusalsDue = calls;
        allRefused = Promise.withResolvers();
        tokens = { ...tokens, access_token: await ended(store, tokens.access_token) };
        assert.deepEqual(await Promise.all(Array.from({ length: calls }, who)), Array(calls).fill("admin"));
      }
      assert.equal(await who(), "admin");
      assert.ok(new Set(refreshes).size >= 3);
      assert.ok(refreshes.length > new Set(refreshes).size, "the client did use a refresh token twice");
    });
  }
}

Deno.test("the official clients survive parallel calls at a token's end", async (t) => {
  await using tenant = await startTenant({ devices: 4 });
  await using server = await startServer({ tenant, args: ["--oauth"] });
  await using store = new Store({ home: server.home });
  await surviveParallelCalls(t, { tenant, servers: [server], store, issuer: server.url });
});

testWith(postgres, "they do so over two replicas too", async (t) => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 4 });
  const [issuer, secret] = ["https://gateway.invalid", "one key for both replicas"];
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: secret };
  const options = { tenant, env, args: ["--oauth", "--public-url", issuer] };
  await using stack = new AsyncDisposableStack();
  const servers = await Promise.all([1, 2].map(async () => stack.use(await startServer(options))));
  await using store = new Store({ databaseUrl: database.url, secret });
  await surviveParallelCalls(t, { tenant, servers, store, issuer });
});
