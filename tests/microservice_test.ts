import assert from "node:assert/strict";
import { microserviceAuthenticator } from "../src/app/microservice/sign_in.ts";
import { Verifier } from "../src/auth/mod.ts";
import { parsePolicy } from "../src/gate/mod.ts";
import { cumulocityAccounts } from "../src/platforms/cumulocity/auth/accounts.ts";
import { Subscriptions } from "../src/platforms/cumulocity/microservice/subscriptions.ts";
import { startPlatform } from "../src/simulator/mod.ts";
import { manifestFor, SERVICE_ROLE } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { connect } from "./support/agent.ts";
import { testWith } from "./support/needs.ts";
import { childrenOf, procfs } from "./support/processes.ts";
import { basic, startServer, until } from "./support/program.ts";

const WHO = `return (await cumulocity.request({ path: "/user/currentUser" })).userName`;
const create = (name) =>
  `return await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name: "${name}" } })`;
const has = (tenant, name) => tenant.state.managedObjects.values().some((object) => object.name === name);
const refusal = (promise) => promise.then((result) => assert.fail(result.all), (error) => error.message);

/** The service behind the simulated proxy, under a name and a context path that it has never heard of. */
async function deploy(tenants, args = [], memoryLimit = "2G") {
  const stack = new AsyncDisposableStack();
  const manifest = { ...manifestFor("1.0.0"), name: "plant-agent", contextPath: "agent" };
  const platform = stack.use(await startPlatform({ manifest, tenants: tenants.map((t) => ({ devices: 8, ...t })) }));
  const env = { ...platform.env, MEMORY_LIMIT: memoryLimit, HOST: "127.0.0.1" };
  const server = stack.use(await startServer({ args, env }));
  platform.routeTo(server.url);
  const base = `${platform.url}/service/agent`;
  const open = async (options) => stack.use(await connect({ url: `${base}/mcp`, ...options }));
  return {
    platform,
    server,
    base,
    open,
    as: (tenant, name, options) => open({ tenant, account: tenant.accounts[name], ...options }),
    async session(tenant, name) {
      const { user: username, password } = tenant.accounts[name];
      const body = new URLSearchParams({ grant_type: "PASSWORD", username, password });
      const answer = await fetch(`${platform.url}/tenant/oauth?tenant_id=${tenant.tenantId}`, { method: "POST", body });
      const pairs = answer.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
      const [token, xsrf] = pairs.map((pair) => pair.split("=")[1]);
      return { token, headers: { cookie: pairs.join("; "), "x-xsrf-token": xsrf } };
    },
    records: () => server.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line).audit).filter(Boolean),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

async function post(url, headers, code = WHO) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "execute", arguments: { code } },
    }),
  });
  return { status: response.status, text: await response.text() };
}

Deno.test("the microservice serves several tenants through the platform's proxy", async (t) => {
  await using service = await deploy([{}, {}, { subscribed: false }, {}, {}, {}], ["-r", "/retention/**"]);
  const { platform, server, base } = service;
  const [north, south, late, writing, delegating, broken] = platform.tenants;
  platform.setSetting(writing.tenantId, "allow-writes", " True ");
  platform.setSetting(writing.tenantId, "restrict", "GET:/alarm/**,\r\nGET:/event/**");
  platform.setSetting(writing.tenantId, "pre-approve", "/retention/**");
  platform.setSetting(delegating.tenantId, "run-as", "service-user");
  for (const name of ["nobody", "reader"]) delegating.state.users.get(name).roles.push(SERVICE_ROLE);
  const ann = await service.as(north, "admin");
  const bob = await service.as(south, "admin", { era: "modern" });

  await t.step("tools are listed without credentials, and a call needs them", async () => {
    const anonymous = await service.open({ url: `${server.url}/mcp` });
    assert.deepEqual((await anonymous.client.listTools()).tools.map(({ name }) => name), ["query", "execute", "apply"]);
    assert.equal((await post(`${server.url}/mcp`, {})).status, 401);
    const wrongTenant = basic(north.accounts.admin, south.tenantId);
    assert.equal((await post(`${server.url}/mcp`, { authorization: wrongTenant })).status, 401);
  });

  await t.step("users of one name in two tenants share no data, plan, result or service document", async () => {
    const tenantOf = `return (await cumulocity.request({ path: "/tenant/currentTenant" })).name`;
    assert.deepEqual([await ann.value(tenantOf), await bob.value(tenantOf)], ["t100", "t200"]);

    const held = await ann.execute(create("Held"));
    assert.ok(held.all.includes(`${base}/approvals/${held.plan}`), held.all);
    assert.match(held.text, /has no database: if it restarts, the plan is lost/);
    assert.match((await bob.call("apply", { plan: held.plan })).text, /There is no plan.*a restart drops/);
    assert.equal(has(north, "Held"), false);

    const { run } = await ann.execute(`"x".repeat(100000)`);
    assert.equal(await ann.value(`return (await result("${run}")).length`), 100_000);
    assert.equal((await bob.execute(`await result("${run}")`)).isError, true);

    south.state.services.delete("maintenance");
    south.state.applications.splice(south.state.applications.findIndex(({ name }) => name === "maintenance"), 1);
    const services = "return Object.keys(await serviceSpecs)";
    assert.ok((await ann.value(services, "query")).includes("maintenance"));
    assert.ok(!(await bob.value(services, "query")).includes("maintenance"));
  });

  await t.step("a cookie caller runs with the cookie's token, and the proxy's dummy header goes nowhere", async () => {
    const { token, headers } = await service.session(north, "operator");
    const from = platform.requests.length;
    assert.equal(await (await service.open({ headers })).value(WHO), "operator");
    const asked = platform.requests.slice(from).filter(({ path }) => path === "/user/currentUser");
    assert.deepEqual([...new Set(asked.map(({ headers }) => headers.get("authorization")))], [`Bearer ${token}`]);
    assert.equal(await (await service.open({ headers: { authorization: `Bearer ${token}` } })).value(WHO), "operator");
  });

  await t.step("another site's page cannot use the cookie", async () => {
    const { headers } = await service.session(north, "operator");
    assert.equal((await post(`${base}/mcp`, { ...headers, origin: platform.url })).status, 200);
    assert.equal((await post(`${base}/mcp`, { ...headers, origin: "https://other.invalid" })).status, 403);
    assert.equal((await post(`${server.url}/mcp`, { cookie: headers.cookie })).status, 401);
    assert.equal((await post(`${server.url}/mcp`, { ...headers, "x-xsrf-token": "stale" })).status, 401);
  });

  await t.step("only the plan's owner approves, from a page in a browser", async () => {
    const { plan } = await ann.execute(create("Approved"));
    const send = async (headers, body) => {
      const init = { method: body ? "POST" : "GET", headers, body, redirect: "manual" };
      const response = await fetch(`${base}/approvals/${plan}`, init);
      return { status: response.status, text: await response.text() };
    };
    const { token, headers } = await service.session(north, "admin");
    const [showing, sending] = [{ "sec-fetch-dest": "document" }, { "sec-fetch-site": "same-origin" }];
    const page = await send({ cookie: headers.cookie, ...showing });
    const hidden = page.text.matchAll(/name="(token|shown)" value="(.*?)"/g).map(([, ...field]) => field);
    const form = new URLSearchParams([["intent", "approve"], ...hidden]);

    const neighbour = (await service.session(south, "admin")).headers;
    assert.equal((await send({ ...neighbour, ...showing })).status, 404);
    // The headers of a chat's request, as an agent's host might pass them on.
    assert.equal((await send({ ...headers, ...sending, "sec-fetch-dest": "empty" })).status, 403);
    for (
      const stranger of [
        { authorization: basic(north.accounts.admin, north.tenantId), ...sending },
        { authorization: `Bearer ${token}`, ...sending },
        { ...headers, origin: platform.url },
        { ...headers, "sec-fetch-site": "same-site" },
        { ...neighbour, ...sending },
      ]
    ) assert.equal((await send(stranger, form)).status, 403);
    assert.equal(has(north, "Approved"), false);

    assert.equal((await send({ ...headers, ...sending }, form)).status, 303);
    assert.match((await ann.call("apply", { plan })).text, /^Applied/);
    assert.match(north.state.auditRecords.find((record) => record.mc8yp_Write).text, /approved by admin/);
  });

  await t.step("a user name without its tenant goes by the host name, and so do links", async () => {
    const headers = { authorization: basic(south.accounts.admin), "x-forwarded-prefix": "/service/agent" };
    const { text } = await post(
      `${server.url}/mcp`,
      { ...headers, "x-forwarded-host": south.state.domain },
      create("A"),
    );
    assert.match(text, /https:\/\/t200\.cumulocity\.invalid\/service\/agent\/approvals\/plan_/);
    assert.match((await post(`${server.url}/mcp`, headers)).text, /tenant's id before the user name/);
  });

  await t.step("its own address is refused under its name and its context path", async () => {
    for (const path of ["/service/agent/health", "/service/Plant-Agent/approvals", "/service//%61gent"]) {
      const { text } = await ann.execute(`await cumulocity.request({ path: "${path}" })`);
      assert.match(text, /^Request blocked by MCP connection policy/, path);
    }
  });

  await t.step("a tenant's settings are its own policy, under the flags", async () => {
    const agent = await service.as(writing, "admin");
    assert.equal((await agent.execute(create("Unasked"))).plan, undefined);
    assert.equal(has(writing, "Unasked"), true);
    const events = `(await cumulocity.request({ path: "/event/events" })).events.length`;
    assert.match((await agent.execute(events)).text, /the tenant's administrator denies GET:\/event/);
    assert.equal((await ann.execute(events)).isError, false);
    const { text } = await agent.execute(
      `await cumulocity.request({ method: "DELETE", path: "/retention/retentions/1" })`,
    );
    assert.match(text, /the operator denies \/retention/);
  });

  await t.step("the guide and the catalog's list show a known caller's policy, and nobody else's", async () => {
    const guideOf = async ({ client }) =>
      (await client.getPrompt({ name: "code-mode-guide" })).messages[0].content.text;
    const anonymous = await service.open({ url: `${server.url}/mcp` });
    assert.match(
      await guideOf(await service.as(writing, "admin")),
      /Denied by the tenant's administrator: GET:\/alarm/,
    );
    for (const agent of [ann, anonymous]) assert.doesNotMatch(await guideOf(agent), /tenant's administrator:/);

    const listsUpdate = async (tenant) => {
      const { tools } = await (await service.as(tenant, "admin", { search: "?tools=catalog" })).client.listTools();
      return tools.some(({ name }) => name === "put_alarm_alarms_by_id");
    };
    assert.deepEqual([await listsUpdate(writing), await listsUpdate(north)], [true, false]);
  });

  await t.step("a write is in its tenant's audit log first, and is not sent when it cannot be", async () => {
    const ours = ({ state }) => state.auditRecords.filter((record) => record.mc8yp_Write);
    const posts = platform.requests.filter((r) => r.tenantId === writing.tenantId && r.method === "POST");
    assert.deepEqual(posts.filter(({ path }) => !path.startsWith("/service")).map(({ path, user }) => [path, user]), [
      ["/audit/auditRecords", "service_plant-agent"],
      ["/inventory/managedObjects", "admin"],
    ]);
    const write = posts.find(({ path }) => path === "/inventory/managedObjects");
    assert.equal(write.headers.get("x-cumulocity-application-key"), platform.env.APPLICATION_KEY);
    assert.deepEqual(platform.tenants.map((tenant) => ours(tenant).length), [1, 0, 0, 1, 0, 0]);
    const [{ user, mc8yp_Write: { run } }] = ours(writing);
    const logged = await until(() => service.records().find(({ id }) => id === run));
    assert.deepEqual([user, logged.tenantId, logged.tool, logged.status], ["admin", "t400", "execute", "ok"]);
    assert.ok(logged.requests.some(({ method, httpStatus }) => method === "POST" && httpStatus === 201));

    const restore = platform.intercept((request, next) =>
      request.url.endsWith("/audit/auditRecords") ? new Response(null, { status: 500 }) : next()
    );
    const { all } = await (await service.as(writing, "admin")).execute(create("Unrecorded"));
    restore();
    assert.match(all, /was not sent.*audit log/);
    assert.equal(has(writing, "Unrecorded"), false);
  });

  await t.step("only holders of the role get the service user, and they stay themselves", async () => {
    const holder = await service.as(delegating, "nobody", { search: "?allow-writes=true&allow=POST:/**&allow=/**" });
    assert.equal(await holder.value(WHO), "service_plant-agent");
    assert.equal(await (await service.as(delegating, "operator")).value(WHO), "operator");
    const { plan } = await holder.execute(create("Mine"));
    assert.match(plan, /^plan_/);
    assert.match((await holder.call("apply", { plan })).text, /NOT DONE|pending|approv/);
    const other = await service.as(delegating, "reader");
    assert.match((await other.call("apply", { plan })).text, /There is no plan/);
    const forged = await other.execute(
      `await cumulocity.request({ method: "POST", path: "/audit/auditRecords", body: {} })`,
    );
    assert.match(forged.text, /this service denies POST:\/audit/);

    north.state.users.get("nobody").roles.push(SERVICE_ROLE);
    assert.equal(await (await service.as(north, "nobody")).value(WHO), "nobody");
  });

  await t.step("settings that cannot be parsed or read stop that tenant alone, until they are right", async () => {
    const agent = await service.as(broken, "admin");
    platform.setSetting(broken.tenantId, "restrict", "alarm/**");
    assert.match(await refusal(agent.execute(WHO)), /Cannot use the setting \\?"restrict.*must begin with/);
    assert.equal(await ann.value(WHO), "admin");
    platform.setSetting(broken.tenantId, "restrict", "/alarm/**");
    const restore = platform.intercept((request, next) =>
      request.url.endsWith("/settings") ? new Response(null, { status: 500 }) : next()
    );
    assert.match(await refusal(agent.execute(WHO)), /Cannot read the settings of plant-agent/);
    restore();
    assert.equal(await agent.value(WHO), "admin");
  });

  await t.step("subscriptions come and go", async () => {
    const call = () => post(`${server.url}/mcp`, { authorization: basic(late.accounts.admin, late.tenantId) });
    assert.match((await call()).text, /t300 does not subscribe/);
    platform.subscribe(late.tenantId);
    assert.equal((await call()).status, 200);
    platform.unsubscribe(late.tenantId);
    await until(async () => (await call()).status === 401);
    // The service user now has another password.
    platform.subscribe(writing.tenantId);
    await (await service.as(writing, "admin")).execute(create("Again"));
    assert.equal(has(writing, "Again"), true);
  });

  await t.step("the log that all tenants share holds nothing that one of them wrote or read", async () => {
    const agent = await service.as(writing, "admin");
    await agent.execute(create("Secret body"));
    await agent.call("get_secret_tool", {}).catch(() => {});
    await agent.execute(`await cumulocity.request({ path: "/inventory/managedObjects/secret-path?q=secret" })`);
    const before = service.records().length;
    await agent.execute(`throw new Error("Secret error")`);
    await until(() => service.records().slice(before).some(({ status }) => status === "failed"));
    assert.doesNotMatch(server.stdout + server.stderr, /secret|managedObjects|Unasked"|"admin"/i);
    assert.ok(!server.stdout.includes(writing.state.domain));
  });

  await t.step("SIGTERM lets a running call finish, and the log holds no credential", async () => {
    const slow = ann.value(`await cumulocity.request({ path: "/alarm/alarms/count" });
      await new Promise((resolve) => setTimeout(resolve, 500)); ${WHO}`);
    await until(() => platform.requests.some(({ path }) => path === "/alarm/alarms/count"));
    assert.deepEqual(await Promise.all([slow, server.stop()]), ["admin", 0]);
    const secrets = [platform.bootstrap, platform.serviceUser(delegating.tenantId), north.accounts.admin];
    assert.match(server.stderr, /That is the default: a tenant's settings/);
    for (const { password } of secrets) assert.ok(!(server.stdout + server.stderr).includes(password));
    assert.match(server.stderr + server.stdout, /in 1525 MB[^]*a restart drops pending plans/);
  });
});

Deno.test("each tenant names its own approver role, which counts only for a person at a page", async () => {
  await using service = await startPlatform({
    manifest: manifestFor("1.0.0"),
    tenants: [{ devices: 4 }, { devices: 4 }],
  });
  const { url, env, tenants: [north, south] } = service;
  service.setSetting(south.tenantId, "approver-role", " Operators ");
  const platform = { accounts: cumulocityAccounts() };
  const deps = {
    platform,
    url,
    policy: parsePolicy("", {}),
    approverRole: "admins",
    verifier: new Verifier(platform, Date),
  };
  const { C8Y_BOOTSTRAP_TENANT: tenantId, C8Y_BOOTSTRAP_USER: user, C8Y_BOOTSTRAP_PASSWORD: password } = env;
  const authenticator = microserviceAuthenticator(
    deps,
    new Subscriptions({ url, tenantId, user, password }, "mc8yp-server"),
  );
  const approvers = [];
  for (const { tenantId, accounts } of [north, south]) {
    for (const { user: username, password } of [accounts.admin, accounts.operator]) {
      const body = new URLSearchParams({ grant_type: "PASSWORD", username, password });
      const answer = await fetch(`${url}/tenant/oauth/token?tenant_id=${tenantId}`, { method: "POST", body });
      const cookie = `authorization=${(await answer.json()).access_token}; XSRF-TOKEN=x`;
      const request = new Request(url, { headers: { cookie, "x-xsrf-token": "x", "sec-fetch-dest": "document" } });
      assert.ok(!(await authenticator.authenticate(request)).isApprover);
      if ((await authenticator.person(request)).isApprover) approvers.push(`${tenantId}/${username}`);
    }
  }
  assert.deepEqual(approvers, [`${north.tenantId}/admin`, `${south.tenantId}/operator`]);
});

testWith(procfs, "two people never share a sandbox, even as one service user", async () => {
  await using service = await deploy([{}]);
  const [tenant] = service.platform.tenants;
  service.platform.setSetting(tenant.tenantId, "run-as", "service-user");
  for (const name of ["nobody", "reader"]) tenant.state.users.get(name).roles.push(SERVICE_ROLE);
  const [ann, bob] = [await service.as(tenant, "nobody"), await service.as(tenant, "reader")];
  const ticksOf = (pid) =>
    Promise.try(() => Number(Deno.readTextFileSync(`/proc/${pid}/stat`).split(" ")[13])).catch(() => 0);
  /** The child that spends most time while the agent's script is busy. */
  async function sandboxOf(agent) {
    assert.equal(await agent.value(WHO), "service_plant-agent");
    const children = await childrenOf(service.server.process.pid);
    const before = await Promise.all(children.map(ticksOf));
    await agent.value("let sum = 0; for (let index = 0; index < 8e8; index++) sum ^= index; return sum");
    const spent = (await Promise.all(children.map(ticksOf))).map((ticks, index) => ticks - before[index]);
    return children[spent.indexOf(Math.max(...spent))];
  }
  const [first, second, again] = [await sandboxOf(ann), await sandboxOf(bob), await sandboxOf(ann)];
  assert.equal(again, first);
  assert.notEqual(second, first);
});

Deno.test("kept results take no more than a small microservice can spare", async () => {
  await using service = await deploy([{}], [], "400M");
  const agent = await service.as(service.platform.tenants[0], "admin");
  const keep = async (count) => await agent.execute(`"x".repeat(${count})`);
  // In small pieces, and the large one last: the copies that large values leave in the server count against its memory.
  const runs = [];
  while (runs.length < 16) runs.push((await keep(1e6)).run);
  const lengthOf = (run) => agent.execute(`(await result("${run}")).length`);
  assert.equal((await lengthOf(runs[2])).text, "1000000");
  assert.match((await lengthOf(runs[0])).all, /No value of yours is kept/);
  assert.match((await keep(15.5e6)).all, /could not be kept: There is room for 14 MB/);
});
