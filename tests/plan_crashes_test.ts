/** What `plan_model_test.ts` does thousands of times in one process, a few times with real ones. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { Random } from "../src/simulator/random.ts";
import { restartAll } from "./support/fleet.ts";
import { restartsAt } from "./support/held_writes.ts";
import { testWith } from "./support/needs.ts";
import { connectWithPerson, onlineDevices, SKIP, YES } from "./support/plans.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { startServer, until, whileFrozen } from "./support/program.ts";

const scriptFor = (device, interval) =>
  `{ const path = "/inventory/managedObjects/${device.id}";
    const { limits } = await cumulocity.request({ path });
    await cumulocity.request({ method: "PUT", path, body: { limits: { ...limits, interval: ${interval} } } });
    ${restartAll([device])} }`;

const MOMENTS = [
  { name: "during a check", method: "GET", isCarriedOut: false },
  { name: "before an update is stored", method: "PUT", isCarriedOut: false },
  { name: "before a command is answered", method: "POST", isCarriedOut: true },
];

testWith(postgres, "when a replica is killed, another goes on with its plans", async (t) => {
  await using database = await freshDatabase();
  await using tenant = await startTenant({ devices: 20, operationDelayMs: 0, latencyJitterMs: 10 });
  await using stack = new AsyncDisposableStack();
  const env = { MC8YP_DATABASE_URL: database.url, MC8YP_SECRET_KEY: "one key for all the replicas of this test" };
  async function replica() {
    const server = stack.use(await startServer({ tenant, env }));
    return { server, agent: stack.use(await connectWithPerson({ tenant, url: `${server.url}/mcp`, era: "modern" })) };
  }
  const devices = onlineDevices(tenant).slice(0, 12);
  const shares = [0, 4, 8].map((start) => devices.slice(start, start + 4));
  let survivor = await replica();

  for (const [seed, { name, method, isCarriedOut }] of MOMENTS.entries()) {
    await t.step(name, async () => {
      const random = new Random(seed);
      const doomed = survivor;
      survivor = await replica();
      for (const device of devices) device.limits = { interval: 60, max: 100 };
      const plans = [];
      for (const share of shares) {
        plans.push((await doomed.agent.plan(share.map((each) => scriptFor(each, 30)).join(""))).plan);
      }
      const edited = random.pick(devices);
      edited.limits.max = 55;
      tenant.requests.length = 0;

      let left = random.between(2, 7);
      const killed = Promise.withResolvers();
      const remove = tenant.intercept(async (request, next) => {
        if (request.method !== method || !/managedObjects\/|operations$/.test(request.url) || --left !== 0) {
          return next();
        }
        if (isCarriedOut) await next();
        killed.resolve(await doomed.server.stop("SIGKILL"));
        return new Response(null, { status: 500 });
      });
      await whileFrozen([survivor.server], async () => {
        const calls = Promise.allSettled(plans.map((plan) => doomed.agent.apply(plan, YES)));
        await killed.promise.finally(remove);
        await Promise.all([doomed.agent.client.close(), calls]);
      });

      for (const [index, plan] of plans.entries()) {
        // One that the kill found not yet approved takes a yes, and an unknown step is skipped.
        await until(async () => /^(Applied|Finished)/.test((await survivor.agent.apply(plan, SKIP)).text), plan);
        const statuses = await survivor.agent.statuses(plan);
        assert.ok(statuses.filter((status) => status !== "done").length <= 1, String(statuses));
        for (const [place, device] of shares[index].entries()) {
          const [update, restart] = statuses.slice(2 * place);
          const updates = tenant.requests.filter(({ method, path }) => method === "PUT" && path.endsWith(device.id));
          const restarts = restartsAt(tenant).filter((id) => id === device.id);
          for (const [status, { length }] of [[update, updates], [restart, restarts]]) {
            assert.ok(status === "done" ? length === 1 : status === "unknown" && length <= 1, `${status}, ${length}`);
          }
          if (update === "done") assert.equal(device.limits.interval, 30);
          assert.equal(device.limits.max, device === edited ? 55 : 100);
        }
      }
    });
  }
});
