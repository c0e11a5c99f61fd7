import assert from "node:assert/strict";
import { join } from "node:path";
import { dc3Documents } from "../src/simulator/mod.ts";
import { dc3Platform } from "../src/platforms/dc3/mod.ts";
import { readDocumentFiles } from "../src/platforms/shared/documents/read.ts";
import { approve, connect } from "./support/agent.ts";
import { DC3_DIR, dc3sOwnDocuments } from "./support/dc3_documents.ts";
import { program, testWith } from "./support/needs.ts";
import { startOrdersApi } from "./support/orders_api.ts";
import { dc3Fixture, on } from "./support/platform_fixtures.ts";
import { cli, inTerminal, scratch } from "./support/program.ts";

const post = (path, body = {}) =>
  `dc3.request({ method: "POST", path: "/api/v3/${path}", body: ${JSON.stringify(body)} })`;
const loginsTo = (server) => server.requests.filter(({ path }) => path.endsWith("/token/generate")).length;
const DEVICES = 'dc3.paginate({ method: "POST", path: "/api/v3/manager/device/list" }).toArray()';

/** The ids of a device in the given state, and of its setpoint. */
function setpointOf({ plant }, state) {
  const device = plant.devices.find(({ id }) => plant.statusOf.get(id) === state);
  const point = plant.points.find(({ profileId, rwFlag }) => profileId === device.profileId && rwFlag === "READ_WRITE");
  return { deviceId: String(device.id), pointId: String(point.id) };
}

async function workshopScenario(t, options) {
  await using fixture = dc3Fixture(options);
  const { server, server: { plant } } = fixture;
  const questions = [];
  await using agent = await connect({ ...on(fixture), elicit: ({ message }) => (questions.push(message), approve()) });
  const target = setpointOf(server, "online");
  const guide = (await agent.query('docs("guide")')).text.split("## IoT DC3")[1];
  const given = `const groupName = "Packing", { deviceId, pointId } = ${JSON.stringify(target)};`;
  const [online, values, write] = [...guide.matchAll(/```js\n([^]*?)```/g)].map(([, code]) => given + code);

  await t.step("the guide's script lists a workshop's online devices", async () => {
    const isWanted = ({ id }) => plant.groupOf.get(id) === plant.groups[2].id && plant.statusOf.get(id) === "online";
    assert.deepEqual(await agent.value(online), plant.devices.filter(isWanted).map(({ deviceName }) => deviceName));
  });
  await t.step(
    "a point is written after approval, with every digit of its ids, and the outcome is reported",
    async () => {
      const { all } = await agent.execute(write);
      assert.match(questions.at(-1), /Write point.*IRREVERSIBLE[^]*Pump-01[^]*SpeedSetpoint \(\d+\) to "62" rpm/);
      assert.match(all, /done: POST .*SUCCESS; the driver wrote 62/);
      const sent = new TextDecoder().decode(server.requests.find(({ path }) => path.endsWith("/write")).body);
      assert.equal(sent, `{"deviceId":${target.deviceId},"pointId":${target.pointId},"value":"62"}`);
    },
  );
  await t.step("the guide's script reads values and a history of several pages", async () => {
    const { now, highest } = await agent.value(values);
    assert.deepEqual([now.at(-1), highest], [[target.pointId, "62"], 1450]);
  });
  await t.step("a command that the device did not carry out stops the plan", async () => {
    const writes = ["offline", "online"].map((state) =>
      `await ${post("data/point_command/write", { ...setpointOf(server, state), value: "1" })};`
    );
    const { all } = await agent.execute(writes.join(""));
    assert.match(all, /paused[^]*TIMEOUT.*may still have carried it out[^]*2\. not sent/);
    assert.equal(plant.commands.length, 2);
  });
  await t.step("an update can be undone", async () => {
    const { run } = await agent.execute(
      `const [item] = await ${DEVICES}, name = "Spare"; await dc3.request(${fixture.rename})`,
    );
    assert.equal(plant.devices[0].deviceName, "Spare");
    await agent.execute(`await dc3.undo("${run}")`);
    assert.equal(plant.devices[0].deviceName, "Pump-01");
  });
  await t.step("one login serves every request, and one more when the token has ended", async () => {
    assert.equal(loginsTo(server), 1);
    server.expireTokens();
    const totals = `return Promise.all(Array.from({ length: 30 }, async () => (await ${
      post("manager/group/list")
    }).total))`;
    assert.deepEqual(await agent.value(totals), Array(30).fill(3));
    assert.equal(loginsTo(server), 2);
  });
}

Deno.test("an agent works a workshop on generation A", (t) => workshopScenario(t, {}));
Deno.test("an agent works a workshop on generation B", (t) => workshopScenario(t, { generation: "B" }));
testWith(
  dc3sOwnDocuments,
  "an agent works a workshop with DC3's own documents",
  (t) => workshopScenario(t, { documents: DC3_DIR }),
);

Deno.test("paginate reads everything when the documents are of the other generation", async () => {
  for (const [generation, documents] of ["AB", "BA"]) {
    await using fixture = dc3Fixture({ generation, documents });
    await using agent = await connect(on(fixture));
    assert.deepEqual(await agent.value(`return (await ${DEVICES}).map((each) => each.deviceName)`), fixture.names());
  }
});

Deno.test("paginate follows the cursor of generation B's history", async () => {
  await using fixture = dc3Fixture({ generation: "B" });
  await using agent = await connect(on(fixture));
  const { deviceId: device_id, pointId: point_id } = setpointOf(fixture.server, "online");
  const call = JSON.stringify({ path: "/api/v3/data/point_value/history", query: { device_id, point_id }, limit: 250 });
  assert.equal(
    await agent.value(`return new Set((await dc3.paginate(${call}).toArray()).map((row) => row.createTime)).size`),
    250,
  );
});

Deno.test("what DC3 would get wrong or keep quiet about reaches the agent", async (t) => {
  await using fixture = dc3Fixture();
  const { server } = fixture;
  await using agent = await connect(on(fixture, "--pre-approve", "/**"));
  const answering = async (response, code) => {
    const remove = server.intercept((request, next) =>
      request.url.includes("/token/") ? next() : response(request, next)
    );
    return await agent.execute(code).finally(remove);
  };

  await t.step("ok: false under status 200 is an error", async () => {
    const refusal = () => Response.json({ ok: false, code: "R4031", message: "Change your password" });
    const { isError, text } = await answering(refusal, post("manager/group/list"));
    assert.ok(isError);
    assert.match(text, /^DC3 request failed with 200: Change your password \(R4031\)/);
  });
  await t.step("a token that DC3 repeats is taken out", async () => {
    const echo = (request) => Response.json(JSON.parse(request.headers.get("x-auth-token")));
    assert.equal((await answering(echo, `(await ${post("manager/group/list")}).token`)).text, "[redacted credential]");
  });
  await t.step("an outcome that cannot be read is reported as unknown", async () => {
    const hide = (request, next) => request.method === "GET" ? new Response(null, { status: 403 }) : next();
    const { all } = await answering(
      hide,
      post("data/point_command/write", { ...setpointOf(server, "online"), value: "1" }),
    );
    assert.match(all, /what followed is not known/);
  });
  await t.step("paginate fails when DC3 gives the first page again", async () => {
    const first = () => Response.json({ records: [{}], total: 500, size: 100, current: 1 });
    assert.match((await answering(first, DEVICES)).text, /another page than the one asked for/);
  });
  await t.step("a filter that DC3 would ignore is refused or flagged", async () => {
    assert.match((await agent.execute(post("manager/device/list", { device_name: "x" }))).text, /it is "deviceName"/);
    const { all } = await agent.execute(post("data/device/status/list", { groupId: "1" }));
    assert.match(all, /"groupId" .* NOT be filtered/);
    assert.match(all, /covers one page of at most 20/);
  });
  await t.step("a path without its prefix or a list without its method is corrected", async () => {
    assert.match(
      (await agent.execute('dc3.request({ path: "/device/get_by_id" })')).text,
      /\/api\/v3\/manager\/device\/get_by_id/,
    );
    assert.match((await agent.execute('dc3.request({ path: "/api/v3/manager/device/list" })')).text, /method: "POST"/);
  });
  await t.step("an id that a number has rounded is not sent", async () => {
    const { deviceId, pointId } = setpointOf(server, "online");
    const count = server.requests.length;
    for (
      const options of [
        `body: { deviceId: ${deviceId}, pointId: "${pointId}" }`,
        `query: { id: ${deviceId} }`,
        `body: [${deviceId}]`,
      ]
    ) {
      const { text } = await agent.execute(
        `dc3.request({ method: "POST", path: "/api/v3/manager/device/delete", ${options} })`,
      );
      assert.match(text, /Nothing was sent: .*lost digits/);
    }
    assert.equal(server.requests.length, count);
  });
  await t.step("a path that always answers 401 does not cost a login each time", async () => {
    const code = `for (let count = 0; count < 20; count++) await ${post("manager/group/list")}.catch(() => {})`;
    await answering(() => new Response(null, { status: 401 }), code);
    assert.equal(loginsTo(server), 4);
  });
});

testWith(program("script"), "a plan made by run is approved, applied and undone in a terminal", async () => {
  await using fixture = dc3Fixture();
  using home = scratch();
  const options = { env: fixture.env, home: home.path };
  const code = `const [item] = await ${DEVICES}, name = "Spare"; await dc3.request(${fixture.rename})`;
  const [run] = /run_\w+/.exec((await cli(["run", "-e", code, ...fixture.args], options)).stderr);
  for (const [command, name] of [[["plans", "approve"], "Spare"], [["undo", run], "Pump-01"]]) {
    const { screen } = await inTerminal([...command, ...fixture.args], [["y/N", "y"]], options);
    assert.equal(fixture.names()[0], name, screen);
  }
});

Deno.test("a wrong password is tried once, and ends a run with exit code 3", async () => {
  await using fixture = dc3Fixture();
  const code = `await ${post("manager/group/list")}.catch(() => {}); await ${post("manager/group/list")}`;
  const ended = await cli(["run", "-e", code, ...fixture.args], {
    env: { ...fixture.env, DC3_PASSWORD: "not-this-one" },
  });
  assert.deepEqual([ended.code, loginsTo(fixture.server)], [3, 1]);
  assert.match(ended.stderr, /did not accept the tenant, user name and password/);
});

Deno.test("a server that is not DC3 is named as such, and gets no password", async () => {
  await using other = startOrdersApi();
  const { accounts } = await dc3Platform([]);
  await assert.rejects(accounts.signIn({ url: other.url, user: "dc3", password: "secret" }), /not answer like a DC3/);
  assert.deepEqual(other.requests.map(({ path }) => path), ["/api/v3/auth/token/salt"]);
});

Deno.test("DC3's permissions say which risks an account may take", async () => {
  await using fixture = dc3Fixture();
  const { url, plant } = fixture.server;
  const { accounts } = await dc3Platform([]);
  const risksOf = async ({ user, password }) => {
    const credential = await accounts.signIn({ url: `${url}/api/v3/`, user: `default/${user}`, password });
    const { may } = await accounts.identify(credential, accounts.authorizer(credential));
    return Object.keys(may).filter((risk) => may[risk]).join();
  };
  const risks = await Promise.all(Object.values(plant.accounts).map(risksOf));
  // The last may not read its own permissions, so DC3 judges its requests.
  assert.deepEqual(risks, ["low,medium,high", "low,medium", "low", "low,medium,high"]);
  plant.accounts.viewer.permissions.push("dc3-center-data:point_command:list");
  assert.equal(await risksOf(plant.accounts.viewer), "low,medium,high");
});

async function classifier(files) {
  const platform = await dc3Platform(files);
  const { catalog } = await platform.catalog();
  return (method, path) => {
    const readings = [path, path.toUpperCase()].map((each) => each.split("/").slice(1));
    const [plain, capitals] = readings.map((reading) => platform.classify({ method, path }, reading, catalog));
    assert.deepEqual(capitals, plain);
    return [plain.risk, plain.secret && "secret", plain.refusal && "refused"].filter(Boolean).join(" ");
  };
}

Deno.test("risk comes from x-dc3-ai, is high where that is missing, and has floors", async () => {
  const paths = { "/bare": { get: {} }, "/odd": { post: { "x-dc3-ai": { riskLevel: "NONE" } } } };
  const agentic = {
    source: "openapi-agentic.json",
    bytes: new TextEncoder().encode(JSON.stringify({ openapi: "3.1.0", paths })),
  };
  const classify = await classifier([...dc3Documents(), agentic]);
  const expected = {
    "POST manager/device/list": "low",
    "POST manager/device/update": "medium",
    "POST manager/device/unknown": "high",
    "GET agentic/bare": "high",
    "POST agentic/odd": "high",
    "POST data/point_command/read": "medium",
    "POST auth/role_principal/add": "high",
    "POST auth/token/generate": "high secret refused",
    "GET auth/token/generate": "low secret refused",
    "POST auth/local_credential/list": "high secret",
  };
  for (const [key, verdict] of Object.entries(expected)) {
    assert.equal(classify(key.split(" ")[0], `/api/v3/${key.split(" ")[1]}`), verdict, key);
  }
});

testWith(
  dc3sOwnDocuments,
  "search and describe work on all 316 visible operations, and the 18 hidden are refused",
  async () => {
    const all = (await readDocumentFiles([DC3_DIR])).flatMap(({ source, bytes }) =>
      Object.entries(JSON.parse(new TextDecoder().decode(bytes)).paths).flatMap(([path, item]) =>
        Object.entries(item).map(([method, operation]) => ({
          key: `${method.toUpperCase()} /api/v3/${/(\w+)\.json$/.exec(source)[1]}${path}`,
          summary: operation.summary,
          hidden: operation["x-dc3-ai"].hidden === "true",
        }))
      )
    );
    const [visible, hidden] = [false, true].map((wanted) => all.filter((each) => each.hidden === wanted));
    assert.deepEqual([visible.length, hidden.length], [316, 18]);
    await using fixture = dc3Fixture({ documents: DC3_DIR });
    await using agent = await connect(on(fixture, "--pre-approve", "/**", "--allow-secrets", "/**"));
    const unfound = (operations) =>
      agent.value(
        `return ${JSON.stringify(operations)}.filter(({ key, summary }) =>
        !search(summary).slice(0, 5).some((hit) => hit.operation === key) || !describe(key).includes("Call: await dc3.")).length`,
        "query",
      );
    assert.deepEqual([await unfound(visible), await unfound(hidden)], [0, 18]);
    const inSpecs =
      "return Object.values(serviceSpecs).flatMap(({ paths }) => Object.values(paths).flatMap(Object.keys)).length";
    assert.equal(await agent.value(inSpecs, "query"), 316);

    const calls = [...hidden.map(({ key }) => key), "POST /oauth2/token"].map((key) => key.split(" "));
    const messages = await agent.value(`return Promise.all(${JSON.stringify(calls)}.map(([method, path]) =>
    dc3.request({ method, path }).catch((error) => error.message)))`);
    for (const message of messages) assert.match(message, /hide this operation/);
    const isSignIn = ({ path }) => /\/auth\/(token\/(salt|generate)|role_resource|user_profile)/.test(path);
    assert.deepEqual(fixture.server.requests.filter((request) => !isSignIn(request)).map(({ path }) => path), []);
  },
);

Deno.test("a document of no DC3 service is refused by name", async () => {
  using folder = scratch();
  Deno.writeFileSync(join(folder.path, "saved.json"), dc3Documents()[0].bytes);
  const { code, stderr } = await cli(["--platform", "dc3", "--openapi", folder.path]);
  assert.equal(code, 1);
  assert.match(stderr, /saved\.json: neither .* says which DC3 service/);
});

Deno.test("the tour of the simulated DC3 needs no documents", async () => {
  const { code, stdout, stderr } = await cli(["demo", "--platform", "dc3"], { env: { MC8YP_OPENAPI_DIR: undefined } });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /online\[\d+\]: Pump-01[^]*SUCCESS; the driver wrote 1200[^]*,1200\n/);
});
