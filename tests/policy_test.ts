import assert from "node:assert/strict";
import { request as httpRequest } from "node:http";
import { startTenant } from "../src/simulator/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { basic, cli, startServer } from "./support/program.ts";

const BLOCKED = /^Request blocked by MCP connection policy\./;
const send = (agent, call) => agent.execute(`await cumulocity.request(${JSON.stringify(call)}); "through"`);
const get = (agent, path) => send(agent, { path });
const firstId = (tenant) => tenant.state.managedObjects.values().find((object) => object.c8y_IsDevice).id;
const event = (tenant) => ({
  method: "POST",
  path: "/event/events",
  body: { source: { id: firstId(tenant) }, time: "2027-01-01T00:00:00Z", type: "t", text: "x" },
});
const restart = (tenant) => ({
  method: "POST",
  path: "/devicecontrol/operations",
  body: { deviceId: firstId(tenant), c8y_Restart: {} },
});
const fateOf = ({ text }) => BLOCKED.test(text) ? "blocked" : text.startsWith("NOT DONE") ? "held" : text;

Deno.test("no spelling gets a request past a deny rule", async (t) => {
  await using tenant = await startTenant();
  await using elsewhere = await startTenant({ devices: 5 });
  const args = [
    "-r",
    "/alarm/**",
    "--restrict",
    "delete:/**",
    "--restriction",
    "GET:/audit/*",
    "-r",
    "/event/events/*",
    "-d",
    "DTM",
    "--allow-writes",
  ];
  await using agent = await connect({ tenant, args });

  await t.step("repeated flags add up, in every spelling", async () => {
    for (const path of ["/alarm", "/audit/auditRecords?pageSize=1", "/event/events/1", "/service/dtm/assets"]) {
      assert.match((await get(agent, path)).text, BLOCKED);
    }
    assert.match((await send(agent, { method: "delete", path: "/inventory/managedObjects/1" })).text, BLOCKED);
    assert.match((await send(agent, { method: "HEAD", path: "/audit/auditRecords" })).text, BLOCKED);
    assert.equal((await get(agent, "/event/events")).text, "through");
  });

  await t.step("paths and absolute URLs", async () => {
    tenant.requests.length = 0;
    const paths = [
      ...[
        "//alarm/alarms",
        "alarm/alarms",
        "/alarm//alarms/",
        "/ALARM/Alarms",
        "/%61larm/alarms",
        "/%2561larm/alarms",
        "/alarm%2Falarms",
        "/alarm;x=1/alarms",
      ],
      ...[
        "/./alarm/alarms",
        "/x/../alarm/alarms",
        "/x/%2e%2e/alarm/alarms",
        "/x/..;/alarm/alarms",
        "/x%2F..%2Falarm/alarms",
        "/\\alarm\\alarms",
        "/al\tarm/alarms",
      ],
      ...[
        " /alarm/alarms",
        "/alarm%00/alarms",
        "/service/DTM/assets",
        `${tenant.url}/alarm/alarms`,
        `${elsewhere.url}/x`,
        "/service/mc8yp-server/mcp",
      ],
    ];
    for (const path of paths) assert.match((await get(agent, path)).text, /^Request blocked|^Nothing was sent/, path);
    assert.match((await send(agent, { path: "/event/{a}", params: { a: "../alarm/alarms" } })).text, BLOCKED);
    for (const path of [elsewhere.url.slice(5), `@${elsewhere.url.slice(7)}/x`]) {
      assert.match((await get(agent, path)).text, /failed with 404/);
    }
    assert.deepEqual([tenant.requests.filter(({ path }) => /alarm|dtm|mc8yp/i.test(path)), elsewhere.requests], [
      [],
      [],
    ]);
  });

  await t.step("headers and parameters that change the method or the caller", async () => {
    for (
      const name of ["X-HTTP-METHOD", "x-http-method-override", "Authorization", "Cookie", "Host", "X-Original-URL"]
    ) {
      assert.match(
        (await send(agent, { ...event(tenant), headers: { [name]: "DELETE" } })).text,
        /^Nothing was sent: the header/,
      );
    }
    assert.match((await send(agent, { path: "/event/events", headers: { accept: "a\r\nHost: b" } })).text, /one line/);
    assert.match((await send(agent, { ...event(tenant), query: { _method: "DELETE" } })).text, /replace the method/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("redirects", async () => {
    const redirected = async (location, call = { path: "/start" }) => {
      const remove = tenant.intercept((request, next) =>
        request.url.endsWith(call.path) ? new Response(null, { status: 307, headers: { location } }) : next()
      );
      return (await send(agent, call).finally(remove)).text;
    };
    assert.equal(await redirected("/inventory/managedObjects?pageSize=1"), "through");
    assert.match(await redirected("/alarm/alarms"), BLOCKED);
    assert.match(await redirected(`${elsewhere.url}/inventory/managedObjects`), /not its own address/);
    assert.match(await redirected("/start"), /too many times/);
    assert.match(await redirected("/devicecontrol/operations", event(tenant)), /only a GET follows/);
    assert.deepEqual([writesTo(tenant).map(({ path }) => path), elsewhere.requests], [["/event/events"], []]);
  });

  await t.step("a block that the script swallows is still reported", async () => {
    assert.match(
      (await agent.execute(`await cumulocity.request({ path: "/alarm/alarms" }).catch(() => []); 0`)).all,
      /did not get past the gate.*denies \/alarm/,
    );
  });
});

Deno.test("a connection sets its own rules, under the operator's ceiling", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({
    tenant,
    args: [
      "-r",
      "/audit/**",
      "--pre-approve",
      "POST:/devicecontrol/operations",
      "--allow-secrets",
      "GET:/tenant/options/factory/**",
    ],
  });
  const url = `${server.url}/mcp`;
  const fates = async (options, calls) => {
    await using agent = await connect({ tenant, url, ...options });
    const results = [];
    for (const call of calls) results.push(fateOf(await send(agent, typeof call === "string" ? { path: call } : call)));
    return results.join(" ");
  };
  const post = (search, headers, body = { jsonrpc: "2.0", id: 1, method: "tools/list" }) =>
    fetch(url + search, {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    });

  await t.step("every parameter and header spelling denies or allows", async () => {
    const paths = ["/alarm/alarms", "/event/events", "/inventory/managedObjects", "/audit/auditRecords"];
    for (const name of ["r", "restrict", "restriction"]) {
      assert.equal(
        await fates({ search: `?${name}=/alarm/**&${name}=GET:/event/**` }, paths),
        "blocked blocked through blocked",
      );
    }
    for (const name of ["a", "allow", "allowed"]) {
      assert.equal(
        await fates({ search: `?${name}=/alarm/**&${name}=/audit/**` }, paths),
        "through blocked blocked blocked",
      );
    }
    assert.equal(
      await fates({ headers: { "MC8YP-Restriction": "/alarm/**, get:/event/**" } }, paths),
      "blocked blocked through blocked",
    );
    assert.equal(
      await fates({ headers: { "mc8yp-allow": "/alarm/**,/event/**" }, search: "?r=/event/**" }, paths),
      "through blocked blocked blocked",
    );
    assert.equal(
      await fates({ search: "?openapi-disabled=dtm" }, ["/service/dtm/assets", paths[0]]),
      "blocked through",
    );
    assert.equal(
      await fates({ headers: { "mc8yp-openapi-disabled": "core" } }, ["/service/dtm/assets", paths[0]]),
      "through blocked",
    );
  });

  await t.step("risk decides what runs unasked", async () => {
    const removal = { method: "DELETE", path: `/inventory/managedObjects/${firstId(tenant)}` };
    const search = {
      method: "POST",
      path: "/identity/search",
      body: { externalIds: [{ type: "c8y_Serial", externalId: "x" }] },
    };
    const calls = [event(tenant), restart(tenant), removal, { method: "POST", path: "/unknown/thing", body: {} }];
    assert.equal(await fates({}, calls), "held through held held");
    for (
      const options of [{ search: "?allow-writes" }, { headers: { "mc8yp-allow-writes": "true" } }, {
        search: "?a=/**&a=post:/**",
      }]
    ) {
      assert.equal(await fates(options, calls), "through through held held");
    }
    for (const search of ["?a=*:/**", "?allow-writes=false"]) {
      assert.equal(await fates({ search }, [event(tenant)]), "held");
    }
    for (const options of [{ search: "?read-only&allow-writes" }, { headers: { "mc8yp-read-only": "TRUE" } }]) {
      assert.equal(await fates(options, calls), "blocked blocked blocked blocked");
    }
    assert.doesNotMatch(await fates({ search: "?read-only" }, [search]), /blocked|held/);
  });

  await t.step("calls with secrets need the operator's rule", async () => {
    const token = { method: "POST", path: "/notification2/token", body: {} };
    assert.equal(
      await fates({}, ["/tenant/options", "/Tenant/Options/", "/tenant/options/factory", token]),
      "blocked blocked through blocked",
    );
  });

  await t.step("an invalid or misspelt rule is a 400 that names it", async () => {
    const response = await post("?r=/i**&a=/fine&a=FETCH:/x");
    assert.deepEqual([response.status, (await response.json()).error.data.failedRules.map(({ rule }) => rule)], [400, [
      "/i**",
      "FETCH:/x",
    ]]);
    for (const search of ["?allow=", "?restrictions=/a", "?read-only=maybe", "?pre-approve=/**"]) {
      const refused = await post(search);
      assert.deepEqual([refused.status, (await refused.json()).error.data.failedRules.length], [400, 1], search);
    }
  });

  await t.step("listing needs no credentials, and a call needs ones that the tenant accepts", async () => {
    assert.match(await (await post("")).text(), /"execute"/);
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "query", arguments: { code: "1" } } };
    for (
      const headers of [{}, { authorization: basic({ user: "admin", password: "wrong" }) }, {
        authorization: "Bearer nonsense",
      }]
    ) {
      for (const body of [call, [call]]) {
        const response = await post("", headers, body);
        assert.deepEqual(
          [response.status, response.headers.has("www-authenticate")],
          [401, true],
          await response.text(),
        );
      }
    }
  });

  await t.step("a script runs as the caller, whose credentials are checked once", async () => {
    tenant.requests.length = 0;
    await using reader = await connect({ tenant, url, account: tenant.accounts.reader, search: "?allow-writes" });
    assert.match((await send(reader, event(tenant))).text, /failed with 403/);
    await get(reader, "/alarm/alarms");
    assert.deepEqual(new Set(tenant.requests.map(({ user }) => user)), new Set(["reader"]));
    assert.equal(tenant.requests.filter(({ path }) => path === "/user/currentUser").length, 1);
  });

  await t.step("GET is 405, and a foreign Host or Origin 403", async () => {
    const statusOf = (method, headers) =>
      new Promise((resolve) =>
        httpRequest(url, { method, headers, agent: false }, (response) => resolve(response.resume().statusCode)).end()
      );
    assert.deepEqual([
      await statusOf("GET"),
      await statusOf("POST", { host: "rebound.example" }),
      await statusOf("POST", { origin: "https://other.example" }),
    ], [405, 403, 403]);
  });
});

Deno.test("the command line explains a policy, and refuses a bad one", async () => {
  const explain = async (...args) => (await cli(["policy", "explain", ...args])).stdout;
  const [held, blocked, enabled, byBody, invalid, unknown] = await Promise.all([
    explain("delete", "/inventory/managedObjects/{id}"),
    cli(["--allowed", "/event/**", "policy", "explain", "GET", "/alarm/alarms", "--allow", "/audit/**"]),
    explain("POST", "/alarm/alarms", "-a", "POST:/alarm/**"),
    explain("PUT", "/inventory/managedObjects/42", "--allow-writes"),
    cli(["-r", "/i**"]),
    cli(["--readonly"]),
  ]);
  assert.match(held, /held for approval\nRisk: high\n.*--pre-approve/);
  assert.match(blocked.stdout, /is blocked[^]*allows only \/audit\/\*\*, \/event\/\*\*/);
  assert.match(enabled, /runs unasked\nRisk: medium/);
  assert.match(enabled, /when the run is a dry run\n.*earlier write.*\n.*lost.*filter\n.*100 medium-risk writes/);
  assert.match(byBody, /runs unasked\nRisk: medium\n[^]*Its body can make it high risk, and then it is held/);
  assert.doesNotMatch(held + enabled, /Its body/);
  assert.doesNotMatch(held, /Held all the same/);
  assert.deepEqual([invalid.code, invalid.stdout, unknown.code], [1, "", 1]);
  assert.match(invalid.stderr, /Cannot load policy rule "\/i\*\*"/);
});
