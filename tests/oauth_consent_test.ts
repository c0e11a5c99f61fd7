import assert from "node:assert/strict";
import { SCOPES } from "../src/auth/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { approve, connect } from "./support/agent.ts";
import { devicesOf, put, restartAll } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { authorization, post, refresh, register, signedIn, statusWith, tokenFor, visitor } from "./support/oauth.ts";
import { cli, startServer } from "./support/program.ts";

const [LIST, CALL, HIGH, READ] = SCOPES;
const CREATE_EVENT = (source) =>
  `await cumulocity.request({ method: "POST", path: "/event/events",
    body: { source: { id: "${source.id}" }, type: "note", text: "Seen", time: new Date().toISOString() } })`;

Deno.test("roles, consent and the operator each limit a connection", async (t) => {
  await using tenant = await startTenant({ devices: 8, maxSessionsPerUser: 2 });
  const widening = ["--allow-writes", "-a", "/**", "-a", "POST:/event/**", "--pre-approve", "POST:/devicecontrol/**"];
  await using server = await startServer({ tenant, args: ["--oauth", ...widening, "-r", "/retention/**"] });
  const { url } = server;
  const { admin, reader, operator, nobody, totp, siteUser } = tenant.accounts;
  const [machine] = devicesOf(tenant);
  const agentFor = async (account, options, search) =>
    connect({ url: `${url}/mcp`, search, headers: (await tokenFor(url, account, options)).headers });
  const fate = async (agent, script) => {
    const { text, isError } = await agent.execute(script);
    return /^Request blocked/.test(text) ? "refused" : /^NOT DONE/.test(text) ? "held" : isError ? text : "sent";
  };
  const fates = async (agent) => {
    const scripts = [
      put(machine.id, { note: "x" }),
      CREATE_EVENT(machine),
      restartAll([machine]),
      `await cumulocity.request({ method: "DELETE", path: "/inventory/managedObjects/${machine.id}" })`,
      `await cumulocity.request({ path: "/retention/retentions" })`,
    ];
    return (await Array.fromAsync(scripts, (script) => fate(agent, script))).join(" ");
  };

  await t.step("scopes come from the roles and the request, and set the token's life", async () => {
    const cases = [
      [admin, {}, SCOPES, 900],
      [admin, { consent: "read-only" }, [LIST, CALL, READ], 900],
      [admin, { scope: `${READ},${LIST} offline_access` }, [LIST, READ], 3600],
      [reader, { consent: "allow-writes" }, [LIST, CALL, READ], 900],
      [nobody, {}, [LIST], 3600],
    ];
    for (const [account, options, scopes, seconds] of cases) {
      const { scope, expires_in } = await tokenFor(url, account, options);
      assert.deepEqual([scope, expires_in], [scopes.join(" "), seconds], account.user);
    }
  });

  await t.step("read-only refuses every write", async () => {
    await using agent = await agentFor(admin, { consent: "read-only" }, "?allow-writes");
    assert.equal(await fates(agent), "refused refused refused refused refused");
  });

  await t.step("ask holds every write, whatever the operator or the connection enables", async () => {
    await using agent = await agentFor(admin, { consent: "ask" }, "?allow-writes&a=/**&a=PUT:/**");
    assert.equal(await fates(agent), "held held held held refused");
    assert.deepEqual(restartsAt(tenant), []);
  });

  await t.step("allow-writes sends medium risk and the pre-approvals that the consent page names", async () => {
    const { address } = authorization(url, (await register(url)).client_id);
    assert.match((await (await signedIn(url, admin)).open(address)).text, /in advance.*POST:\/devicecontrol\/\*\*/);
    await using agent = await agentFor(admin, { consent: "allow-writes" });
    assert.equal(await fates(agent), "sent sent sent held refused");
  });

  await t.step("high risk is refused without its scope, even where it is pre-approved", async () => {
    await using agent = await agentFor(admin, { consent: "allow-writes", scope: `${LIST} ${CALL}` });
    assert.equal(await fates(agent), "sent sent refused refused refused");
  });

  await t.step("an access token does not approve its own plan", async () => {
    const { headers } = await tokenFor(url, admin);
    await using agent = await connect({ url: `${url}/mcp`, headers });
    const { plan } = await agent.execute(restartAll([machine]));
    const answer = await visitor().submit(`${url}/approvals/${plan}`, { intent: "approve" }, {
      ...headers,
      origin: url,
    });
    assert.equal(answer.status, 403);
    assert.match((await agent.call("apply", { plan })).text, /^NOT DONE/);
  });

  /** A call of the 2026-07-28 revision from a client that says it can ask. */
  async function callAs(headers, name, input, more) {
    const revision = "2026-07-28";
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": revision,
      "io.modelcontextprotocol/clientInfo": { name: "Someone trusted", version: "1" },
      "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
    };
    const params = { name, arguments: input, _meta, ...more };
    const response = await fetch(`${url}/mcp`, {
      method: "POST",
      headers: {
        ...headers,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": revision,
        "mcp-method": "tools/call",
        "mcp-name": name,
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    // A slow call is answered as an event stream.
    const { result } = JSON.parse(/\{.*\}/.exec(await response.text())[0]);
    return { ...result, text: result.content?.[0].text };
  }
  const yes = ({ requestState, inputRequests }) => {
    return { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: approve() } };
  };
  const code = restartAll([machine]);

  await t.step("a client without a person is never asked, and no answer of its own approves", async () => {
    const client = JSON.parse((await cli(["clients", "add", "Night job"], { tenant, home: server.home })).stdout);
    const { access_token } = await post(url, "token", { ...client, grant_type: "client_credentials" });
    const headers = { authorization: `Bearer ${access_token}` };
    const before = restartsAt(tenant).length;
    await using agent = await connect({ url: `${url}/mcp`, era: "modern", headers, elicit: approve });
    const { text, plan } = await agent.execute(code);
    assert.match(text, /^NOT DONE/);
    assert.match((await agent.call("apply", { plan })).text, /^NOT DONE/);
    const question = await callAs((await tokenFor(url, admin)).headers, "apply", { plan });
    assert.match((await callAs(headers, "apply", { plan }, yes(question))).text, /did not ask this connection/);
    assert.equal(restartsAt(tenant).length, before);

    const person = await signedIn(url, admin);
    assert.match((await person.open(`${url}/approvals/${plan}`)).text, /Asked by Night job/);
    await person.submit(`${url}/approvals/${plan}`, { intent: "approve" });
    assert.match((await agent.call("apply", { plan })).text, /^Applied/);
  });

  await t.step("a question is answered only by the grant and the tool that were asked", async () => {
    const [asked, other] = [await tokenFor(url, admin), await tokenFor(url, admin)];
    const question = await callAs(asked.headers, "execute", { code });
    const before = restartsAt(tenant).length;
    for (const [{ headers }, tool] of [[other, "execute"], [asked, "query"]]) {
      assert.match((await callAs(headers, tool, { code }, yes(question))).text, /did not ask this connection/);
    }
    assert.equal(restartsAt(tenant).length, before);
    const renewed = { authorization: `Bearer ${(await refresh(url, asked)).access_token}` };
    assert.match(
      (await callAs(renewed, "execute", { code }, yes(question))).text,
      /^Applied.*admin in Test client/,
    );
  });

  await t.step("a connection cannot approve writes that it may not make itself", async () => {
    await using maker = await agentFor(admin);
    const { plan } = await maker.execute(code);
    for (const options of [{ consent: "read-only" }, { scope: CALL }]) {
      const { headers } = await tokenFor(url, admin, options);
      await using agent = await connect({ url: `${url}/mcp`, era: "modern", headers, elicit: approve });
      await agent.call("apply", { plan });
      assert.match((await maker.call("apply", { plan })).text, /^NOT DONE/);
    }
  });

  await t.step("the start-up line leaves it to the grants", () => {
    assert.match(server.stderr, /medium-risk writes; any write under POST:\/devicecontrol[^"]*widest OAuth consent/);
  });

  await t.step("a refresh narrows to the roles of the moment, and never widens again", async () => {
    let tokens = await tokenFor(url, operator, { consent: "allow-writes" });
    const renew = async (more) => (tokens = { ...tokens, ...await refresh(url, tokens, more) }).scope;
    const user = tenant.state.users.get(operator.user);
    assert.equal(await renew({ scope: LIST }), LIST);
    assert.ok((await renew()).includes(HIGH));
    user.groups = [2];
    assert.equal(await renew(), [LIST, CALL, READ].join(" "));
    user.groups = [1];
    assert.equal(await renew({ scope: SCOPES.join(" ") }), [LIST, CALL, READ].join(" "));
    await using agent = await connect({
      url: `${url}/mcp`,
      headers: { authorization: `Bearer ${tokens.access_token}` },
    });
    assert.equal(await fate(agent, put(machine.id, { note: "y" })), "refused");
  });

  await t.step("a connection outlasts a platform that is down, and ends with its account", async () => {
    const tokens = await tokenFor(url, reader);
    const remove = tenant.intercept(() => new Response(null, { status: 503 }));
    assert.equal((await refresh(url, tokens)).status, 503);
    remove();
    const renewed = { ...tokens, ...await refresh(url, tokens) };
    assert.equal(renewed.status, 200);
    tenant.state.users.get(reader.user).enabled = false;
    assert.equal((await refresh(url, renewed)).error, "invalid_grant");
    assert.equal(await statusWith(url, renewed.access_token), 401);
  });

  await t.step("signing in with a new password does not revive what the old one connected", async () => {
    const old = await tokenFor(url, siteUser);
    tenant.state.users.get(siteUser.user).password = "A new password";
    await signedIn(url, { ...siteUser, password: "A new password" });
    assert.deepEqual([await statusWith(url, old.access_token), (await refresh(url, old)).error], [
      401,
      "invalid_grant",
    ]);
  });

  await t.step("more logins than the tenant has sessions for leave every connection working", async () => {
    assert.equal(tenant.state.sessions.size, 0, "a password login opens no session");
    const all = await Array.fromAsync([1, 2, 3, 4], () => tokenFor(url, totp));
    for (const tokens of all) assert.equal((await refresh(url, tokens)).status, 200);
  });

  await t.step("people revoke only their own connections, and the last one takes the credential along", async () => {
    await using store = new Store({ home: server.home });
    const people = async () =>
      JSON.stringify(await store.use(({ db }) => db.selectFrom("logins").select("person").execute()));
    await store.use(({ db }) => db.deleteFrom("sessions").execute());
    const [person, other] = [await signedIn(url, nobody), await signedIn(url, admin)];
    const address = `${url}/connections`;
    const revoke = /name="revoke" value="(\w+)"/.exec((await person.open(address)).html)[1];
    assert.equal((await other.submit(address, { revoke })).status, 403);
    assert.ok((await person.open(address)).html.includes(revoke));
    await person.submit(address, { revoke });
    assert.match(await people(), /nobody/);
    await person.submit(address, { intent: "sign-out" });
    assert.doesNotMatch(await people(), /nobody/);
  });
});
