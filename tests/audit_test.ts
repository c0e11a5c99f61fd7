import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { findCalls, Journal } from "../src/audit/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { findProgram, testWith } from "./support/needs.ts";
import { basic, cli, scratch, startServer, until } from "./support/program.ts";

const deviceOf = (tenant, index = 0) =>
  tenant.state.managedObjects.values().filter((object) => object.c8y_IsDevice).toArray()[index].id;
const rename = (id) =>
  `await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/${id}", body: { name: "N" + Math.random() } }); "renamed"`;
const auditOf = async (home, ...args) =>
  JSON.parse((await cli(["audit", "--json", "--unseal", ...args], { home })).stdout);

Deno.test("the audit finds a device by its present or its recorded name, and reads times as local", async () => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--pre-approve", "/**"] });
  const [pump, oven] = [deviceOf(tenant, 1), deviceOf(tenant, 2)];
  await agent.execute(`await cumulocity.request({ path: "/inventory/managedObjects/${oven}" }); 1`);
  await agent.execute(`await cumulocity.request({ method: "DELETE", path: "/inventory/managedObjects/${pump}" })`);
  const found = async (args, more) => {
    const { stdout } = await cli(["audit", "--json", ...args], { home: agent.home, ...more });
    return JSON.parse(stdout).filter(({ tool }) => tool === "execute").map(({ requests }) => requests.at(-1).method);
  };
  assert.deepEqual(await found(["--device", " baker's OVEN"], { tenant }), ["GET"]);
  assert.deepEqual(await found(["--device", "Baker"], { tenant }), []);
  assert.deepEqual(await found(["--device", "pump 002"]), ["DELETE"]);

  // An hour from now in UTC is eight hours ago in Tokyo.
  const time = new Date(Date.now() + 3_600_000).toISOString().slice(0, 16);
  const env = { TZ: "Asia/Tokyo" };
  assert.deepEqual(await found(["--since", time], { env }), ["GET", "DELETE"]);
  assert.deepEqual(await found(["--since", `${time}Z`], { env }), []);
});

Deno.test("records that begin in the same millisecond are listed in their order", async () => {
  await using store = new Store({});
  const tools = Array.from({ length: 20 }, (_, index) => `tool ${index}`);
  const deps = { store, clock: { now: () => 1000 }, sinks: [] };
  for (const tool of tools) await new Journal(deps, { tool, client: "a test" }).finish("ok");
  assert.deepEqual((await findCalls(store, { limit: 50 })).map(({ tool }) => tool), tools);
});

Deno.test("the audit", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["-r", "/audit/**"], elicit: approve });
  const { home } = agent;
  const [first, second] = [deviceOf(tenant), deviceOf(tenant, 1)];
  const READ = `await cumulocity.request({ path: "/alarm/alarms", query: { source: "${second}" } }); 1`;
  await agent.query("1");
  await agent.execute(READ);
  await agent.execute(`cumulocity.request({ path: "/audit/auditRecords" })`);
  await agent.execute("null.x");
  await agent.call("execute", {});
  const { run } = await agent.execute(rename(first));

  await t.step(
    "has a record for each call, with each request's risk, rule, approver, status and duration",
    async () => {
      const records = await auditOf(home);
      assert.deepEqual(records.map(({ tool, status }) => `${tool} ${status}`), [
        "query ok",
        "execute ok",
        "execute refused",
        "execute failed",
        "execute failed",
        "execute held",
        "approve ok",
        "apply ok",
        "send ok",
      ]);
      const { user, tenant: where, client, script, requests: [read] } = records[1];
      assert.deepEqual([user, where, client, script], ["admin", `${tenant.url} (t100)`, "test-client 1.0", READ]);
      assert.deepEqual([read.target, read.risk, read.status, read.httpStatus, typeof read.durationMs], [
        `/alarm/alarms?source=${second}`,
        "low",
        "done",
        200,
        "number",
      ]);
      assert.equal(records[2].requests[0].rule, "the operator denies /audit/**");
      const write = records[8].requests.at(-1);
      assert.deepEqual([write.method, write.risk, write.approver, write.status], [
        "PUT",
        "medium",
        "admin in test-client 1.0",
        "done",
      ]);
    },
  );

  await t.step("is filtered by time, user, run and device", async () => {
    const filters = [
      ["--run", run],
      ["--device", first],
      ["--device", second],
      ["--device", first.slice(1)],
      ["--user", "Admin", "--since", "1h"],
      ["--user", "other"],
      ["--until", "2020-01-01"],
    ];
    assert.deepEqual((await Promise.all(filters.map((args) => auditOf(home, ...args)))).map(({ length }) => length), [
      4,
      2,
      1,
      0,
      9,
      0,
      0,
    ]);
    assert.match((await cli(["audit", "--since", "01/02/2027"], { home })).stderr, /Cannot read --since/);
    assert.match(
      (await cli(["audit", "--run", run], { home })).stdout,
      /done +200 .* PUT +\/inventory\/managedObjects\/\d+ +admin in test-client/,
    );
  });

  await t.step("keeps scripts and bodies sealed, and lists no secret", async () => {
    const results = [
      await agent.execute(`const word = "Hunter2" + "-one!"; // or Hunter2-two!
        await cumulocity.request({ method: "POST", path: "/user/t100/users", body: { userName: "new", email: "a@b.example", ["pass" + "word"]: word } }); 0`),
      await agent.execute(`const password = 'Hunter2-three!'; null.x`),
      await agent.execute(
        `await cumulocity.request({ method: "POST", path: "/tenant/options", body: { category: "c", key: "credentials.x", value: "Hunter2-four!" } }); 0`,
      ),
      await agent.execute(
        `await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/${first}", body: { config: { text: "pwd=Hunter2-five!", link: "mqtt://u:Hunter2-six@host" } } }); 0`,
      ),
    ];
    assert.equal(tenant.state.users.get("new").password, "Hunter2-one!");
    results.push(
      await agent.execute(`// first pass
        await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId: "${first}",
          c8y_Command: { text: "mysql -pHunter2-7; curl -u ann:Hunter2-8; sshpass -p Hunter2-9" } } }); "a text"`),
    );
    const shown = await Promise.all([["audit", "--json"], ["audit"]].map((args) => cli(args, { home })));
    const files = await Promise.all(
      [...Deno.readDirSync(home)].map(({ name }) => Deno.readTextFile(`${home}/${name}`)),
    );
    const [{ script }] = await auditOf(home, "--run", results.at(-1).run);
    assert.match(script, /first pass[^]*"a text"$/);
    for (const text of [...shown.map(({ stdout }) => stdout), ...files, agent.stderr]) {
      for (const secret of ["Hunter2", tenant.accounts.admin.password, basic(tenant.accounts.admin, "t100").slice(6)]) {
        assert.ok(!text.includes(secret), text.slice(text.indexOf(secret) - 100).slice(0, 200));
      }
    }
  });

  await t.step("forgets records after the stated time", async () => {
    using database = new DatabaseSync(`${home}/mc8yp.db`, { timeout: 5000 });
    database.exec(`update calls set at = at - 91 * 86400000 where id = '${run}'`);
    const count = () => database.prepare("select count(*) as n from calls").get().n;
    const before = count();
    await using _later = await connect({ tenant, home });
    await until(() => count() === before - 1);
  });
});

Deno.test("a write is not sent unless it is recorded, and a later failure to record does not fail it", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--allow-writes"] });
  await agent.execute("1");
  using database = new DatabaseSync(`${agent.home}/mc8yp.db`, { timeout: 5000 });

  await t.step("when another process has locked the store", async () => {
    database.exec("begin immediate");
    const { text, isError } = await agent.execute(rename(deviceOf(tenant))).finally(() => database.exec("rollback"));
    assert.ok(isError && /was not sent, since it could not be recorded first.*locked/.test(text), text);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("when recording breaks while the write is on its way", async () => {
    tenant.intercept((request, next) => {
      if (request.method === "PUT") {
        for (const table of ["writes", "calls"]) database.exec(`alter table ${table} rename to lost_${table}`);
      }
      return next();
    });
    const { text, all, isError } = await agent.execute(rename(deviceOf(tenant)));
    assert.deepEqual([text, isError], ["renamed", false]);
    assert.match(all, /audit record is incomplete[^]*1 done/);
  });
});

Deno.test("a damaged store gives a clear error, stops writes, and is left as it is", async () => {
  await using tenant = await startTenant();
  using folder = scratch();
  const damaged = "not a database ".repeat(500);
  await Deno.writeTextFile(`${folder.path}/mc8yp.db`, damaged);
  await using agent = await connect({ tenant, home: folder.path, args: ["--allow-writes"] });
  assert.match(
    (await agent.execute(rename(deviceOf(tenant)))).text,
    /Cannot use the store at .*mc8yp\.db: file is not a database/,
  );
  assert.match((await agent.execute("'read'")).all, /^read\n.*audit record is incomplete/);
  assert.deepEqual([writesTo(tenant), await Deno.readTextFile(`${folder.path}/mc8yp.db`)], [[], damaged]);
});

const mayMount = findProgram("unshare") && new Deno.Command("unshare", { args: ["-rm", "true"] }).outputSync().success;

testWith(
  { missing: mayMount ? undefined : "unshare cannot make a private mount" },
  "a full disk stops writes with a clear error, and loses nothing",
  async () => {
    await using tenant = await startTenant();
    const onSmallDisk = (
      line,
    ) => ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$MC8YP_HOME" && exec "$@"', "sh", ...line];
    await using server = await startServer({ tenant, args: ["--allow-writes"], wrap: onSmallDisk });
    await using agent = await connect({ tenant, url: `${server.url}/mcp` });
    const { run } = await agent.execute(rename(deviceOf(tenant)));
    const filler = `/proc/${server.process.pid}/root${server.home}/filler`;
    await assert.rejects(Deno.writeFile(filler, new Uint8Array(3e6)), /No space left/);
    assert.match((await agent.execute(rename(deviceOf(tenant)))).text, /was not sent.*disk is full/);
    assert.match((await agent.execute("'read'")).all, /^read\n.*audit record is incomplete/);
    assert.equal(writesTo(tenant).length, 1);
    await Deno.remove(filler);
    assert.match((await agent.execute(`await cumulocity.undo("${run}")`)).all, /^inverseWrites: 1[^]*1 done/);
  },
);
