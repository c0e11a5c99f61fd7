import assert from "node:assert/strict";
import { join } from "node:path";
import { decodeJwt, decodeProtectedHeader, generateKeyPair, importJWK, SignJWT, UnsecuredJWT } from "jose";
import * as oauth from "oauth4webapi";
import { SCOPES } from "../src/auth/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { selectSigningKeys, Store } from "../src/store/mod.ts";
import { authorization, codeFor, consentAt, post, REDIRECT, refresh, register } from "./support/oauth.ts";
import { signedIn, statusWith, tokenFor, visitor } from "./support/oauth.ts";
import { basic, cli, startServer } from "./support/program.ts";

const ON_LOOPBACK = { [oauth.allowInsecureRequests]: true };

Deno.test("the gateway is an OAuth server", async (t) => {
  await using tenant = await startTenant({ devices: 8 });
  await using server = await startServer({ tenant, args: ["--oauth"] });
  const { url, home } = server;
  await using store = new Store({ home });
  const { admin, operator } = tenant.accounts;
  const resource = `${url}/mcp`;
  const as = await oauth.processDiscoveryResponse(
    new URL(url),
    await oauth.discoveryRequest(new URL(url), { algorithm: "oauth2", ...ON_LOOPBACK }),
  );
  const claimsOf = ({ access_token }) => {
    const request = new Request(resource, { headers: { authorization: `Bearer ${access_token}` } });
    return oauth.validateJwtAccessToken({ ...as }, request, resource, ON_LOOPBACK);
  };

  await t.step("a 401 leads to the metadata, under whichever loopback name was used", async () => {
    for (const base of [url, url.replace("127.0.0.1", "localhost")]) {
      const refused = await fetch(`${base}/mcp`, { method: "POST", body: `{"jsonrpc":"2.0","id":1,"method":"ping"}` });
      await refused.body.cancel();
      assert.equal(refused.status, 401);
      const address = /resource_metadata="([^"]+)"/.exec(refused.headers.get("www-authenticate"))[1];
      const metadata = await oauth.processResourceDiscoveryResponse(new URL(`${base}/mcp`), await fetch(address));
      assert.deepEqual(metadata.authorization_servers, [base]);
    }
    for (const address of [new URL(url), new URL(`${url}/api`)]) {
      await oauth.processResourceDiscoveryResponse(address, await oauth.resourceDiscoveryRequest(address, ON_LOOPBACK));
    }
    const { headers } = await visitor().open(`${url}/api/alarm/alarms`);
    assert.match(headers.get("www-authenticate"), /oauth-protected-resource\/api"/);
  });

  const METHODS = { none: "None", client_secret_basic: "ClientSecretBasic", client_secret_post: "ClientSecretPost" };
  for (const [method, name] of Object.entries(METHODS)) {
    await t.step(`oauth4webapi registers, authorizes, refreshes and revokes with ${method}`, async () => {
      const client = await oauth.processDynamicClientRegistrationResponse(
        await oauth.dynamicClientRegistrationRequest(as, {
          redirect_uris: [REDIRECT],
          token_endpoint_auth_method: method,
        }, ON_LOOPBACK),
      );
      const proof = oauth[name](client.client_secret);
      const state = "a b&c=ü";
      const { address, code_verifier } = authorization(url, client.client_id, { state, resource });
      const reply = oauth.validateAuthResponse(as, client, await consentAt(address, admin), state);
      const options = { ...ON_LOOPBACK, additionalParameters: { resource } };
      const first = await oauth.processAuthorizationCodeResponse(
        as,
        client,
        await oauth.authorizationCodeGrantRequest(as, client, proof, reply, REDIRECT, code_verifier, options),
      );
      const second = await oauth.processRefreshTokenResponse(
        as,
        client,
        await oauth.refreshTokenGrantRequest(as, client, proof, first.refresh_token, options),
      );
      const { sub, scope, exp, iat } = await claimsOf(second);
      assert.deepEqual([sub, scope, exp - iat], ["t100/admin", SCOPES.join(" "), 900]);
      if (client.client_secret) assert.equal((await refresh(url, { ...second, ...client })).error, "invalid_client");
      assert.equal(await statusWith(url, second.access_token), 200);
      const token = method === "none" ? second.refresh_token : second.access_token;
      await oauth.processRevocationResponse(await oauth.revocationRequest(as, client, proof, token, ON_LOOPBACK));
      assert.deepEqual([await statusWith(url, first.access_token), await statusWith(url, second.access_token)], [
        401,
        401,
      ]);
    });
  }

  await t.step("clients add binds an account for client_credentials, until clients revoke", async () => {
    const added = await cli(["clients", "add", "Night job", "--user", "operator", "--allow-writes"], {
      tenant,
      home,
      stdin: `${operator.password}\r\n`,
    });
    const client = JSON.parse(added.stdout);
    const proof = oauth.ClientSecretBasic(client.client_secret);
    const ask = async (parameters = {}) =>
      oauth.processClientCredentialsResponse(
        as,
        client,
        await oauth.clientCredentialsGrantRequest(as, client, proof, parameters, ON_LOOPBACK),
      );
    const [whole, listing] = [await ask(), await ask({ scope: "mcp:tools:list" })];
    assert.deepEqual([(await claimsOf(whole)).sub, whole.refresh_token], ["t100/operator", undefined]);
    assert.deepEqual([listing.scope, listing.expires_in], ["mcp:tools:list", 3600]);
    await post(url, "revoke", { ...client, token: listing.access_token });
    assert.deepEqual([await statusWith(url, listing.access_token), await statusWith(url, whole.access_token)], [
      401,
      200,
    ]);
    const form = { grant_type: "client_credentials", ...client };
    assert.equal((await post(url, "token", { ...form, client_secret: "wrong" })).status, 401);
    assert.equal(
      (await post(url, "token", { ...form, client_id: (await register(url)).client_id })).error,
      "unauthorized_client",
    );

    const listed = await cli(["clients", "list"], { home });
    assert.match(listed.stdout, /Night job +client_credentials .* operator \(allow-writes\)/);
    assert.match(
      (await (await signedIn(url, operator)).open(`${url}/connections`)).text,
      /Night job.*Added by the operator/,
    );
    assert.equal((await cli(["clients", "revoke", client.client_id], { home })).code, 0);
    assert.deepEqual([await statusWith(url, whole.access_token), (await post(url, "token", form)).status], [401, 401]);
  });

  await t.step("each bad token is refused", async () => {
    const { access_token, refresh_token } = await tokenFor(url, admin);
    const [header, claims] = [decodeProtectedHeader(access_token), decodeJwt(access_token)];
    const [{ privateKey, publicKey }] = await selectSigningKeys(store);
    const key = await importJWK(privateKey, "RS256");
    const sign = (changes, head = {}, signer = key) =>
      new SignJWT({ ...claims, ...changes }).setProtectedHeader({ ...header, ...head }).sign(signer);
    assert.equal(await statusWith(url, await sign({ jti: "control" })), 200);
    const otherKey = (await generateKeyPair("RS256")).privateKey;
    const bad = {
      "expired": await sign({ exp: claims.iat - 1 }),
      "not yet valid": await sign({ nbf: claims.exp }),
      "endless": await sign({ exp: undefined }),
      "other audience": await sign({ aud: "https://other.example/mcp" }),
      "other issuer": await sign({ iss: "https://other.example" }),
      "other type": await sign({}, { typ: "JWT" }),
      "other key": await sign({}, {}, otherKey),
      "unknown key": await sign({}, { kid: "key_unknown" }, otherKey),
      "none": new UnsecuredJWT(claims).encode(),
      "HS256": await sign({}, { alg: "HS256" }, new TextEncoder().encode(publicKey.n)),
      "a refresh token": refresh_token,
    };
    for (const [what, token] of Object.entries(bad)) assert.equal(await statusWith(url, token), 401, what);

    const brief = await sign({ exp: Math.ceil(Date.now() / 1000) + 1 });
    await statusWith(url, brief);
    await new Promise((resolve) => setTimeout(resolve, decodeJwt(brief).exp * 1000 - Date.now() + 20));
    assert.equal(await statusWith(url, brief), 401, "expired after it was remembered");
  });

  await t.step("a replayed code revokes the grant", async () => {
    const form = await codeFor(url, admin);
    const fromCode = await post(url, "token", form);
    assert.equal((await post(url, "token", form)).error, "invalid_grant");
    assert.equal(await statusWith(url, fromCode.access_token), 401);
  });

  await t.step(
    "a refresh token gives the same successor for ten minutes, and after that revokes the grant",
    async () => {
      const age = (minutes) =>
        store.use(({ db }) =>
          db.updateTable("vouchers").set((eb) => ({ reusable_until: eb("reusable_until", "-", minutes * 60_000) }))
            .execute()
        );
      const first = await tokenFor(url, admin);
      const answers = await Promise.all([1, 2, 3, 4].map(() => refresh(url, first)));
      await age(8);
      answers.push(await refresh(url, first));
      assert.equal(new Set(answers.map(({ refresh_token }) => refresh_token)).size, 1);
      for (const { access_token } of answers) assert.equal(await statusWith(url, access_token), 200);
      const third = await refresh(url, { ...first, ...answers[0] });
      assert.notEqual(third.refresh_token, answers[0].refresh_token);
      assert.equal((await refresh(url, first)).refresh_token, third.refresh_token, "a latecomer gets no spent token");
      assert.equal((await refresh(url, { ...first, ...await register(url) })).error, "invalid_grant");
      assert.equal(await statusWith(url, third.access_token), 200);
      await age(2);
      assert.equal((await refresh(url, first)).error, "invalid_grant");
      assert.equal((await refresh(url, { ...first, ...third })).error, "invalid_grant");
      assert.equal(await statusWith(url, third.access_token), 401);
    },
  );

  await t.step("a code is good only with its verifier, redirect and client, and only in time", async () => {
    const form = await codeFor(url, admin);
    const { client_id } = await register(url);
    const asRefresh = { grant_type: "refresh_token", refresh_token: form.code };
    for (
      const change of [{ code_verifier: "x".repeat(43) }, { redirect_uri: `${REDIRECT}2` }, { client_id }, asRefresh]
    ) {
      assert.equal((await post(url, "token", { ...form, ...change })).error, "invalid_grant");
    }
    assert.equal(
      (await post(url, "token", { ...form, resource: "https://other.example/mcp" })).error,
      "invalid_target",
    );
    const tokens = await post(url, "token", { ...form, resource: `${resource}/?read-only` });
    await post(url, "revoke", { client_id, token: tokens.refresh_token });
    assert.equal(await statusWith(url, tokens.access_token), 200, "another client revokes nothing");

    const late = await codeFor(url, admin);
    await store.use(({ db }) =>
      db.updateTable("vouchers").set((eb) => ({ expires_at: eb("expires_at", "-", 300_000) })).execute()
    );
    assert.equal((await post(url, "token", late)).error, "invalid_grant");
    assert.equal((await refresh(url, { ...form, ...tokens })).status, 200);
  });

  await t.step("Claude Code's and Cursor's redirects work, and unsafe ones do not", async () => {
    const cursor = "cursor://anysphere.cursor-mcp/oauth/callback";
    const site = "https://client.example/done?from=mcp";
    const { client_id } = await register(url, { redirect_uris: [cursor, "http://localhost/callback", REDIRECT, site] });
    for (const redirect_uri of [cursor, "http://localhost:53124/callback", "http://127.0.0.1:8787/callback", site]) {
      const reply = await consentAt(authorization(url, client_id, { redirect_uri }).address, admin);
      assert.ok(reply.href.startsWith(redirect_uri) && reply.searchParams.has("code"), reply.href);
    }
    const strangers = [
      "http://localhost:1/other",
      "http://localhost:1@client.example/callback",
      "https://client.example:8443/done?from=mcp",
    ];
    for (const redirect_uri of strangers) {
      const { status, location } = await visitor().open(authorization(url, client_id, { redirect_uri }).address);
      assert.deepEqual([status, location], [400, null]);
    }
    for (
      const uri of ["JavaScript:alert(1)", "data:text/html,x", "http://client.example/cb", `${REDIRECT}#x`, "/cb", 7]
    ) {
      assert.equal((await register(url, { redirect_uris: [uri] })).error, "invalid_redirect_uri", uri);
    }
    const faulty = await visitor().open(authorization(url, client_id, { redirect_uri: site, scope: "x" }).address);
    assert.deepEqual([faulty.status, faulty.location], [400, null], "an error is no open redirect");
  });

  await t.step("a faulty or denied request goes back to the client as an error, with state and issuer", async () => {
    const client = await register(url);
    const errorOf = ({ location }) => {
      try {
        oauth.validateAuthResponse(as, client, new URL(location), "s");
      } catch (error) {
        return error.error;
      }
    };
    const addressWith = (change) => authorization(url, client.client_id, { state: "s", ...change }).address;
    const faults = [
      [{ code_challenge: "" }, "invalid_request"],
      [{ code_challenge_method: "plain" }, "invalid_request"],
      [{ response_type: "token" }, "unsupported_response_type"],
      [{ scope: "admin" }, "invalid_scope"],
      [{ resource: "https://other.example" }, "invalid_target"],
    ];
    for (const [change, error] of faults) assert.equal(errorOf(await visitor().open(addressWith(change))), error);
    const person = await signedIn(url, admin);
    assert.equal(errorOf(await person.submit(addressWith(), { intent: "deny", consent: "ask" })), "access_denied");
    assert.equal((await person.submit(addressWith(), { intent: "allow", consent: "ask", token: "" })).status, 403);
  });

  await t.step("a new key signs at once, and the old one's tokens last", async () => {
    const old = await tokenFor(url, admin);
    assert.equal((await cli(["clients", "rotate-key"], { home })).code, 0);
    const renewed = await refresh(url, old);
    assert.notEqual(decodeProtectedHeader(renewed.access_token).kid, decodeProtectedHeader(old.access_token).kid);
    for (const tokens of [old, renewed]) {
      await claimsOf(tokens);
      assert.equal(await statusWith(url, tokens.access_token), 200);
    }
    const { keys } = await (await fetch(as.jwks_uri)).json();
    assert.deepEqual(Object.keys(keys[0]).sort(), ["alg", "e", "kid", "kty", "n", "use"]);
  });

  await t.step("the platform's credentials are refused, and no secret is sent on, stored or logged", async () => {
    const tokens = await tokenFor(url, tenant.accounts.totp);
    const [platformToken] = tenant.state.sessions.keys();
    assert.deepEqual([await statusWith(url, tokens.access_token), await statusWith(url, platformToken)], [200, 401]);
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute","arguments":{"code":"1"}}}`;
    const headers = { authorization: basic(admin, "t100") };
    assert.equal((await visitor().open(resource, { method: "POST", headers, body })).status, 401);

    const sent = JSON.stringify(tenant.requests.map(({ headers }) => [...headers]));
    assert.ok(!sent.includes(tokens.access_token) && !sent.includes("mc8yp_"));
    const files = ["mc8yp.db", "mc8yp.db-wal"].map((name) =>
      new TextDecoder().decode(Deno.readFileSync(join(home, name)))
    );
    for (
      const secret of [admin.password, platformToken, tokens.access_token, "mc8yp_refresh", "mc8yp_session", '"d":']
    ) {
      assert.ok(![...files, server.stderr].some((text) => text.includes(secret)), secret);
    }
  });

  await t.step("registration is limited in size and in rate", async () => {
    assert.equal((await register(url, { client_name: "x".repeat(20_000) })).status, 413);
    const answers = await Promise.all(Array.from({ length: 60 }, () => register(url)));
    assert.deepEqual([...new Set(answers.map(({ status }) => status))].sort(), [201, 429]);
    const through = async (hops) => (await register(url, {}, { "x-forwarded-for": hops })).status;
    const forged = await Promise.all(
      Array.from({ length: 61 }, (_, n) => through(`192.0.2.${n}, 203.0.113.9:${n}, 10.0.0.1`)),
    );
    assert.equal(forged.filter((status) => status === 429).length, 1, "a caller behind a proxy cannot rename itself");
    assert.equal(await through("2001:db8::1"), 201, "and does not use up the limit of others");
  });
});

Deno.test("--oauth does not start where its issuer would come from a stranger, or without https", async () => {
  for (
    const args of [["--host", "0.0.0.0"], ["--allowed-host", "gateway.example"], [
      "--public-url",
      "http://gateway.example",
    ]]
  ) {
    const { code, stderr } = await cli(["serve", "--oauth", "--port", "0", ...args]);
    assert.equal(code, 1);
    assert.match(stderr, /Cannot use --oauth .*--public-url/);
  }
});

Deno.test("a gateway for the simulated DC3 works under a public address with a path", async () => {
  const issuer = "https://gateway.invalid/iot";
  const args = ["--oauth", "--demo", "--platform", "dc3", "--public-url", "Gateway.invalid/iot/mcp/"];
  await using server = await startServer({ args });
  const { url } = server;
  const read = async (name) => (await fetch(`${url}/.well-known/${name}`)).json();
  assert.equal((await read("oauth-authorization-server/iot")).token_endpoint, `${issuer}/oauth2/token`);
  assert.equal((await read("oauth-protected-resource/iot/mcp")).resource, `${issuer}/mcp`);
  assert.equal((await read("oauth-protected-resource/iot/api")).resource, `${issuer}/api`);
  assert.equal((await read("oauth-protected-resource/iot")).resource, issuer);

  const { html } = await visitor().open(`${url}/approvals`);
  const [user, password] = ["user", "password"].map((name) =>
    new RegExp(`name="${name}"[^>]*value="([^"]+)`).exec(html)[1]
  );
  const { location, headers } = await visitor().signIn(`${url}/approvals`, { user, password });
  assert.equal(location, `${issuer}/approvals`);
  assert.match(headers.get("set-cookie"), /^__Host-.*; Path=\/; HttpOnly; Secure; SameSite=Lax$/);
  const { access_token, scope } = await tokenFor(url, { user, password });
  assert.deepEqual([decodeJwt(access_token).iss, scope], [issuer, SCOPES.join(" ")]);
  assert.equal(await statusWith(url, access_token), 200);
});
