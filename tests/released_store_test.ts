import assert from "node:assert/strict";
import { approve, connect, writesTo } from "./support/agent.ts";
import { testWith } from "./support/needs.ts";
import { refresh, statusWith, visitor } from "./support/oauth.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { basic, cli, scratch, startServer } from "./support/program.ts";
import { loadReleasedStore, pendingPlanRow, released, startReleasedTenant } from "./support/released_store.ts";

const { runs, plans, devices, oauth } = released;
const byToken = (C8Y_TOKEN) => ({ C8Y_TOKEN, C8Y_TENANT: undefined, C8Y_USER: undefined, C8Y_PASSWORD: undefined });

/** `value` without the fields that have been added since `old`. */
function fieldsOf(old, value) {
  if (typeof old !== "object" || typeof value !== "object" || !old || !value) return value;
  if (Array.isArray(value)) return value.map((item, index) => fieldsOf(old[index], item));
  return Object.fromEntries(Object.keys(old).map((key) => [key, fieldsOf(old[key], value[key])]));
}

async function tokenOf(tenant, { user, password }) {
  const body = new URLSearchParams({ grant_type: "PASSWORD", username: user, password });
  return (await (await fetch(`${tenant.url}/tenant/oauth/token`, { method: "POST", body })).json()).access_token;
}

async function create(tenant, path, object) {
  const json = "application/json";
  const headers = { authorization: basic(tenant.accounts.admin), "content-type": json, accept: json };
  return await (await fetch(tenant.url + path, { method: "POST", headers, body: JSON.stringify(object) })).json();
}

async function opensWhole(t, databaseUrl) {
  await using tenant = await startReleasedTenant();
  using folder = scratch();
  const home = folder.path;
  const objects = tenant.state.managedObjects;
  const named = (name) => objects.values().filter((object) => object.name === name).toArray();
  const deviceName = "Old pump";
  const device = { deviceId: (await create(tenant, "/inventory/managedObjects", { name: deviceName })).id, deviceName };
  const rename = (name) => (
    { ...device, method: "PUT", body: { name }, changes: [{ field: "name", before: deviceName, after: name }] }
  );
  const group = { deviceId: named("Line 7")[0].id, deviceName: "Line 7" };
  const morePlans = [
    pendingPlanRow("plan_00000000000000a1", [rename("Spare"), rename("Scrap"), {
      ...device,
      method: "DELETE",
      reach: { objects: 1 },
    }]),
    pendingPlanRow("plan_00000000000000a2", [{
      ...group,
      method: "DELETE",
      reach: { groups: 1 },
      undoOf: plans.applied,
    }]),
  ];
  const [oneObject, undoOfPlan] = morePlans.map(({ id }) => id);
  const { env, audit } = await loadReleasedStore({ home, databaseUrl, url: tenant.url, morePlans });
  const printed = async (...args) => {
    const { code, stdout, stderr } = await cli([...args, "--json"], { home, env });
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };
  const agentWith = (login, account) => connect({ tenant, account, home, env: { ...env, ...login }, elicit: approve });
  const serviceOf = (role) => objects.get(devices[role]).acme_Service;
  const undo = (agent, run) => agent.execute(`await cumulocity.undo("${run}")`);
  const kept = `await result("${runs.kept}")`;

  await t.step("under another key it is left as it is, with advice", async () => {
    const { stderr } = await cli(["plans", "list"], { home, env: { ...env, MC8YP_SECRET_KEY: "another key" } });
    assert.match(stderr, /not upgraded.*MC8YP_OLD_SECRET_KEY/);
  });

  await t.step("the audit has the same records", async () => {
    assert.match((await cli(["plans", "list"], { home, env })).stderr, /^Upgrading the store at /);
    assert.deepEqual(fieldsOf(audit, await printed("audit", "--limit", "100")), audit);
    const changes = new Map((await printed("audit", "--changes")).map((run) => [run.plan ?? run.id, run]));
    const outcomes = [runs.unasked, plans.pending, plans.rejected, plans.applied].map((id) => changes.get(id).outcome);
    assert.deepEqual(outcomes, ["done", "pending", "rejected", "done"]);
    assert.ok(changes.get(plans.applied).approver);
    assert.equal((await printed("audit", "--client", audit[0].client)).at(0).id, audit[0].id);
    const ofDevice = await printed("audit", "--device", devices.byToken);
    assert.deepEqual(ofDevice.map(({ id }) => id), [runs.byToken]);
  });

  await t.step("every plan is there, with what became of each step", async () => {
    const listed = new Map((await printed("plans", "list", "--all")).map(({ id, status }) => [id, status]));
    assert.deepEqual([...listed.keys()].sort(), [...Object.values(plans), oneObject, undoOfPlan].sort());
    for (const role of ["pending", "approved", "rejected", "applied"]) assert.equal(listed.get(plans[role]), role);
    for (const [role, steps] of Object.entries(released.steps)) {
      const shown = JSON.stringify((await printed("plans", "show", plans[role])).steps).replaceAll(
        "new_mc8yp_",
        "new_",
      );
      assert.deepEqual(fieldsOf(steps, JSON.parse(shown)), steps, role);
    }
  });

  await t.step("another user can undo, apply and read none of it", async () => {
    const { operator } = tenant.accounts;
    for (const login of [{}, { C8Y_TENANT: undefined }, byToken(await tokenOf(tenant, operator))]) {
      await using stranger = await agentWith(login, operator);
      assert.equal(
        await stranger.value(`return (await cumulocity.request({ path: "/user/currentUser" })).userName`),
        operator.user,
      );
      tenant.requests.length = 0;
      for (const role of ["unasked", "withoutTenant", "byToken"]) {
        assert.ok((await undo(stranger, runs[role])).isError, role);
      }
      for (const plan of [plans.pending, plans.approved]) assert.ok((await stranger.call("apply", { plan })).isError);
      assert.ok((await stranger.execute(kept)).isError);
      assert.deepEqual(writesTo(tenant), []);
    }
  });

  const logins = { unasked: {}, withoutTenant: { C8Y_TENANT: undefined }, byToken: byToken(released.tenant.token) };
  for (const [role, login] of Object.entries(logins)) {
    await t.step(`a run is undone by its owner: ${role}`, async () => {
      await using agent = await agentWith(login);
      assert.deepEqual(serviceOf(role), { interval: 60, crew: "north" });
      const { all } = await undo(agent, runs[role]);
      assert.deepEqual(serviceOf(role), { interval: 30, crew: "north" }, all);
    });
  }

  await using owner = await agentWith({});

  await t.step("a pending plan applies, with real ids for its stand-ins", async () => {
    const { all } = await owner.call("apply", { plan: plans.pending });
    const groups = named("Line 8");
    assert.equal(groups.length, 1, all);
    const [{ id }] = groups;
    assert.deepEqual(objects.get(devices.pending).acme_Line, { group: id }, all);
    const children = await owner.value(
      `return await cumulocity.request({ path: "/inventory/managedObjects/${id}/childAssets" })`,
    );
    assert.deepEqual(children.references.map(({ managedObject }) => managedObject.id), [devices.pending]);
  });

  await t.step("a pending undo applies, and an approved plan needs no second yes", async () => {
    const undone = await owner.call("apply", { plan: plans.pendingUndo });
    assert.deepEqual(serviceOf("pendingUndo"), { interval: 30, crew: "north" }, undone.all);
    await using cannotAsk = await connect({ tenant, home, env });
    const applied = await cannotAsk.call("apply", { plan: plans.approved });
    assert.deepEqual(serviceOf("approved"), { interval: 90, crew: "north" }, applied.all);
  });

  await t.step("a plan's earlier steps are no conflict for its later ones", async () => {
    const { all } = await owner.call("apply", { plan: oneObject });
    assert.match(all, /: 3 done/);
  });

  await t.step("a pending undo that was given a plan's id spares an object that has gained records", async () => {
    await create(tenant, "/event/events", {
      source: { id: group.deviceId },
      type: "shift",
      text: "x",
      time: new Date(),
    });
    const { all } = await owner.call("apply", { plan: undoOfPlan });
    assert.match(all, /it has gained events since/);
    tenant.state.events = tenant.state.events.filter(({ type }) => type !== "shift");
  });

  await t.step("a plan that had ended, or whose process was killed, sends nothing more", async () => {
    await using cannotAsk = await connect({ tenant, home, env });
    tenant.requests.length = 0;
    for (const role of ["applied", "rejected", "stopped", "drifted", "applying"]) {
      await cannotAsk.call("apply", { plan: plans[role] });
      assert.deepEqual(writesTo(tenant), [], role);
    }
  });

  await t.step("undoing an applied plan deletes what it created", async () => {
    assert.equal(named("Line 7").length, 1);
    const { all } = await undo(owner, plans.applied);
    assert.deepEqual(named("Line 7"), [], all);
  });

  await t.step("a kept result is whole", async () => {
    const rows = Array.from({ length: 3000 }, (_, row) => ({ row: row % 10, text: "Größe ✓" }));
    assert.deepEqual(await owner.value(`return (${kept}).slice(-20)`), rows.slice(-20));
    assert.equal(await owner.value(`return JSON.stringify(${kept}).length`), JSON.stringify(rows).length);
  });

  await t.step("the refresh token, the signing key and the browser's session still work", async () => {
    await using server = await startServer({ tenant, home, env, args: ["--oauth"] });
    const { status, access_token, error_description } = await refresh(server.url, oauth);
    assert.equal(status, 200, error_description);
    assert.equal(await statusWith(server.url, access_token), 200);
    assert.equal(JSON.parse(atob(access_token.split(".")[0])).kid, released.tables.signing_keys[0].id);
    const connections = (headers) => visitor().open(`${server.url}/connections`, { headers });
    // A cookie's name ends in its server's port.
    const cookie = oauth.cookie.replace(/\d+=/, `${new URL(server.url).port}=`);
    assert.match((await connections({ cookie })).text, /Test client/);
    assert.doesNotMatch((await connections({})).text, /Test client/);
  });
}

Deno.test("a store of the first release opens whole on SQLite", (t) => opensWhole(t));

testWith(postgres, "a store of the first release opens whole on PostgreSQL", async (t) => {
  await using database = await freshDatabase();
  await opensWhole(t, database.url);
});
