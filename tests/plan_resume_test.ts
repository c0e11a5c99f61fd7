/** Plans that are interrupted or stopped, and who can make them go on. */
import assert from "node:assert/strict";
import { getPlan } from "../src/plans/mod.ts";
import { countSteps, Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { put } from "./support/fleet.ts";
import { approveInStore, restartsAt } from "./support/held_writes.ts";
import { program, testWith } from "./support/needs.ts";
import { atWrite, connectWithPerson, holdWrite, YES } from "./support/plans.ts";
import { cli, inTerminal, spawn, until } from "./support/program.ts";
import { operationsSince, refusal, refusingStops, shown, startFleet, stepsOf } from "./support/resuming.ts";
import { operation, rolloutOf } from "./support/rollouts.ts";

Deno.test("a mere interruption takes no person", async (t) => {
  await using tenant = await startFleet();
  await using agent = await connectWithPerson({ tenant });
  const { ids, script } = tenant;
  const step = stepsOf(t, tenant);

  await step("a 429 is waited out", async () => {
    const [{ plan }, before] = [await agent.plan(script), tenant.state.operations.length];
    atWrite(tenant, 3, () => new Response(null, { status: 429, headers: { "retry-after": "1" } }));
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*6 done/);
    assert.deepEqual(operationsSince(tenant, before), ids);
  });

  await step("cancelling the call only stops the watching", async () => {
    const { plan } = await agent.plan(script);
    const [held, cancel] = [holdWrite(tenant, 2), new AbortController()];
    const call = agent.apply(plan, YES, { signal: cancel.signal });
    await held.reached;
    cancel.abort();
    await assert.rejects(call);
    held.release();
    await until(() => restartsAt(tenant).length === 6);
    assert.match((await agent.finish(plan)).text, /^Applied.*6 done/);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await step("a read that stalls holds up no call and no stop, and nothing is written when it returns", async () => {
    const { plan } = await agent.plan(put(ids[0], { late: true }));
    const stalled = Promise.withResolvers();
    const remove = tenant.intercept((request, next) =>
      request.url.includes(ids[0]) ? stalled.promise.then(next) : next()
    );
    await using hasty = await connectWithPerson({ tenant, home: agent.home, args: ["--timeout", "2"] });
    await until(async () => /still being applied/.test((await hasty.apply(plan, YES)).text));
    assert.match((await agent.call("apply", { plan, stop: true })).text, /is stopped.*Stopped by admin/);
    assert.equal((await cli(["plans", "reject", plan], { home: agent.home })).code, 0);
    remove();
    stalled.resolve();
    assert.match((await hasty.finish(plan, YES)).text, /has ended, and will send nothing more[^]*1 not sent/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await step("a credential that has ended is tried no further, and the next apply goes on", async () => {
    const { plan } = await agent.plan(script);
    const user = tenant.state.users.get("admin");
    const before = tenant.state.operations.length;
    atWrite(tenant, 3, (_request, next) => (user.enabled = false, next()));
    assert.match((await agent.apply(plan, YES)).text, /is interrupted.*no longer accepts the owner's credential/);
    assert.ok(tenant.requests.filter(({ user }) => !user).length <= 1);
    const records = JSON.parse((await cli(["audit", "--json", "--run", plan], { home: agent.home })).stdout);
    assert.equal(records.filter(({ tool }) => tool === "send").length, 1);
    user.enabled = true;
    await using later = await connectWithPerson({ tenant, home: agent.home });
    assert.match((await later.finish(plan)).text, /^Applied.*6 done/);
    assert.deepEqual([operationsSince(tenant, before), later.questions], [ids, []]);
  });
});

Deno.test("rehearsing, asking and applying share one clock", async () => {
  await using tenant = await startFleet();
  const answer = Promise.withResolvers();
  await using agent = await connect({ tenant, args: ["--timeout", "4"], elicit: () => answer.promise });
  await until(async () => !(await agent.execute("1")).isError);
  // With a clock of its own, the question would still be waiting when the client gives up.
  const { plan, all } = await agent.execute(tenant.script, {}, { timeout: 30_000 });
  assert.match(all, /^NOT DONE: 6 writes[^]*a yes there still counts/);
  answer.resolve(approve());
  await until(() => restartsAt(tenant).length === 6, "the late yes to be followed");
  await until(async () => (await agent.call("apply", { plan })).text.startsWith("Applied"));
  assert.deepEqual(restartsAt(tenant), tenant.ids);
});

testWith(program("script"), "anyone stops a plan, and a person makes it go on", async (t) => {
  await using tenant = await startFleet();
  await using agent = await connectWithPerson({ tenant });
  const { ids, script } = tenant;
  const { home } = agent;
  const step = stepsOf(t, tenant);
  const resume = (plan, answer, ...flags) =>
    inTerminal(["plans", "resume", plan, ...flags], [["[y/N]", answer]], { tenant, home });
  async function stopped(stop) {
    const { plan } = await agent.plan(script);
    const held = holdWrite(tenant, 2);
    const applying = agent.apply(plan, YES);
    await held.reached;
    const stopping = stop(plan);
    await until(async () => (await shown(plan, { home })).status === "stopped");
    held.release();
    await Promise.all([applying, stopping]);
    assert.match((await agent.apply(plan)).text, /is stopped[^]*4 not sent/);
    assert.deepEqual(restartsAt(tenant), ids.slice(0, 2));
    return plan;
  }

  await step("in the client", async () => {
    const plan = await stopped((plan) => agent.call("apply", { plan, stop: true }));
    await using alone = await connect({ tenant, home });
    assert.match((await alone.call("apply", { plan })).text, /Only a person can make it go on.*plans resume/);
    assert.match((await agent.finish(plan, YES)).text, /^Applied.*6 done/);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  await step("at a terminal", async () => {
    const plan = await stopped((plan) => cli(["plans", "stop", plan], { home }));
    assert.match((await cli(["plans", "resume", plan], { tenant, home, stdin: "y\n" })).stderr, /not a terminal/);
    assert.equal((await resume(plan, "n")).code, 1);
    assert.equal(writesTo(tenant).length, 2);
    assert.equal((await resume(plan, "y")).code, 0);
    assert.deepEqual(restartsAt(tenant), ids);
  });

  for (const isFull of [false, true]) {
    await step(`Ctrl-C ends the sending${isFull ? ", even if the stop cannot be stored" : ""}`, async () => {
      const { plan } = await agent.plan(script);
      await using store = new Store({ home });
      await approveInStore(store, plan, "a person");
      using _full = isFull ? refusingStops(home) : undefined;
      const held = holdWrite(tenant, 2);
      await using sending = spawn(["plans", "resume", plan], { tenant, home });
      await held.reached;
      sending.process.kill("SIGINT");
      await until(async () => /NOT stopped/.test(sending.stderr) || (await getPlan(store, plan)).status === "stopped")
        .finally(held.release);
      assert.equal(await sending.ended, 1);
      assert.match(
        sending.stderr,
        isFull ? /disk is full[^]*is interrupted[^]*4 not sent/ : /is stopped[^]*4 not sent/,
      );
      assert.deepEqual(restartsAt(tenant), ids.slice(0, 2));
    });
  }

  await step("plans stop withdraws what a stop with no credential had to leave pending", async () => {
    const away = tenant.devices.slice(0, 2);
    for (const { id } of away) tenant.fleet.setOnline(id, false);
    const { plan } = await agent.plan(rolloutOf(away, operation()));
    await using store = new Store({ home });
    await approveInStore(store, plan, "a person");
    await using sending = spawn(["plans", "resume", plan], { tenant, home });
    await until(async () => (await countSteps(store, plan)).waiting === 2);
    await sending.stop("SIGKILL");
    await store.use(({ db }) => db.updateTable("plans").set({ lease_until: 0 }).where("id", "=", plan).execute());
    const stop = async (options) => (await cli(["plans", "stop", plan], { home, ...options })).stderr;
    assert.match(await stop(), /is stopped[^]*2 commands have NOT been withdrawn[^]*plans stop/);
    assert.match(await stop({ tenant }), /is stopped[^]*Wave 1: 2 withdrawn\n$/);
    assert.deepEqual(tenant.state.operations.slice(-2).map(({ status }) => status), ["FAILED", "FAILED"]);
    for (const { id } of away) tenant.fleet.setOnline(id, true);
  });

  await step("at a terminal, a failed step is retried or skipped", async () => {
    const [{ plan }, before] = [await agent.plan(script), tenant.state.operations.length];
    atWrite(tenant, 2, refusal);
    await agent.finish(plan, YES);
    atWrite(tenant, 3, refusal);
    assert.match((await resume(plan, "y")).screen, /Retry 1 troubled step[^]*is paused.*Step 4/);
    assert.match((await resume(plan, "y", "--skip")).screen, /Skip 1 troubled step[^]*1 skipped/);
    assert.deepEqual(operationsSince(tenant, before), ids.toSpliced(3, 1));
  });

  await step("a yes to trouble that has since been dealt with does not count for the next", async () => {
    const { plan } = await agent.plan(script);
    atWrite(tenant, 2, refusal);
    await agent.finish(plan, YES);
    async function elicit() {
      atWrite(tenant, 2, async (_request, next) => (await next(), new Response(null, { status: 504 })));
      await agent.finish(plan, YES);
      return { action: "accept", content: { approve: true, skip: false } };
    }
    await using slow = await connect({ tenant, home, elicit, era: "modern" });
    assert.match((await slow.call("apply", { plan })).all, /is paused[^]*has changed since it was shown/);
    assert.deepEqual(restartsAt(tenant), [ids[0], ids[1], ids[1], ids[2]]);
  });

  await step("after SIGTERM on stdio, plans resume goes on without a question", async () => {
    await using doomed = await connectWithPerson({ tenant, home });
    const { plan } = await doomed.plan(script.replace(/}$/, "; await new Promise((go) => setTimeout(go, 300)) }"));
    atWrite(tenant, 2, (_request, next) => (Deno.kill(doomed.pid, "SIGTERM"), next()));
    await doomed.apply(plan, YES).catch(() => {});
    await until(async () => (await shown(plan, { home })).status === "interrupted");
    assert.ok(restartsAt(tenant).length < 6);
    assert.equal((await cli(["plans", "resume", plan], { tenant, home })).code, 0);
    assert.deepEqual(restartsAt(tenant), ids);
  });
});
