import assert from "node:assert/strict";
import { parseSettings } from "../src/app/microservice/settings.ts";
import { usesMcp } from "../src/gate/mod.ts";
import { proxiedSite } from "../src/app/microservice/site.ts";
import { DEFAULT_SETTINGS } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { beginWrite, findCalls, saveCall, writesOf } from "../src/audit/mod.ts";
import { insertPlan, selectPlans, Store, trimMemoryStore } from "../src/store/mod.ts";
import { cli } from "./support/program.ts";

Deno.test("a microservice that is set up wrongly does not start", async () => {
  const bootstrap = { C8Y_BOOTSTRAP_USER: "u", C8Y_BOOTSTRAP_TENANT: "t1", C8Y_BOOTSTRAP_PASSWORD: "p" };
  for (
    const [env, message] of [
      [{ C8Y_BASEURL: undefined }, /set C8Y_BASEURL too/],
      [{ MEMORY_LIMIT: "plenty" }, /MEMORY_LIMIT "plenty"/],
      [{ MC8YP_DATABASE_URL: "postgres://127.0.0.1:1/db" }, /MC8YP_SECRET_KEY/],
    ]
  ) {
    const { code, stderr, stdout } = await cli(["serve"], {
      env: { ...bootstrap, C8Y_BASEURL: "127.0.0.1:1", ...env },
    });
    assert.equal(code, 1);
    assert.match(stderr + stdout, message);
  }
});

Deno.test("the default settings hold every write, and a setting that is not understood is named", () => {
  assert.deepEqual(parseSettings(DEFAULT_SETTINGS), parseSettings({}));
  const { policy, usesServiceUser } = parseSettings(DEFAULT_SETTINGS);
  assert.deepEqual([usesServiceUser, policy.allowWrites, policy.preApproved, policy.secrets], [false, false, [], []]);
  for (const [key, value] of [["readonly", "true"], ["read-only", "ture"], ["allow", ","], ["run-as", "admin"]]) {
    assert.throws(() => parseSettings({ [key]: value }), { message: new RegExp(`^Cannot use the setting "${key}"`) });
  }
  assert.throws(() => parseSettings([]), /not an object/);
  const offered = (value) =>
    ["billing", "doors"].filter((name) => usesMcp(parseSettings({ "no-mcp": value }).policy, [name])).join();
  assert.deepEqual(["none", "false", " Billing; x", "All", "true"].map(offered), [
    "billing,doors",
    "billing,doors",
    "doors",
    "",
    "",
  ]);
});

Deno.test("a call from inside the cluster gets links to the tenant's domain", () => {
  const site = proxiedSite("http://cumulocity:8111", "agent", () => "acme.invalid");
  const via = (host) => site.urlFor(new Request("http://pod/mcp", { headers: { "x-forwarded-host": host } }));
  assert.equal(via("cumulocity:8111"), "https://acme.invalid/service/agent");
  assert.equal(via("iot.acme.invalid:443, ingress"), "https://iot.acme.invalid/service/agent");
});

Deno.test("the in-memory store stays bounded, at the cost of whoever fills it", async () => {
  await using store = new Store({});
  const named = (user) => ({ url: "https://a", tenantId: "t1", user });
  const call = (id, owner, at, status = "ok") =>
    saveCall(store, named(owner), { id, at, user: owner, status, script: "x".repeat(5000), requests: [] }, []);
  const write = (runId, owner, seq) =>
    beginWrite(store, { callId: runId, runId, seq, owner: named(owner) }, { body: "x".repeat(2000) });
  await call("run_quiet", "quiet", 0);
  await call("run_going", "busy", 0, "running");
  await insertPlan(store, "plan_1", named("busy"), { runId: "run_held" }, {});
  for (let index = 1; index <= 600; index++) {
    await call(`run_${index}`, "busy", index);
    for (const seq of [0, 1]) await write(`run_${index}`, "busy", seq);
    await trimMemoryStore(store, 1e6);
  }
  const kept = (await findCalls(store, { limit: 1000 })).map(({ id }) => id);
  assert.ok(kept.length > 30 && kept.length < 120, `${kept.length} calls`);
  for (const id of ["run_quiet", "run_going", "run_600"]) assert.ok(kept.includes(id), id);
  assert.equal((await selectPlans(store, { open: true })).length, 1);
  for (let index = 1; index <= 600; index++) {
    assert.equal((await writesOf(store, named("busy"), `run_${index}`)).length, kept.includes(`run_${index}`) ? 2 : 0);
  }
});
