/** Rollouts on two servers that share a store, of which one is killed every few seconds. */
import { setTimeout as sleep } from "node:timers/promises";
import { startTenant } from "../src/simulator/mod.ts";
import { httpPeer, type Peer } from "./peer.ts";
import { expect, printTable, type Program, support } from "./rig.ts";

const ROLLOUTS = 4;
const ITEMS = 600;
const KILL_EVERY_MS = 6000;
const MAX_MINUTES = 10;

export async function reportRolloutSoak(): Promise<void> {
  const { basic, scratch, startServer } = await support("program");
  const quirks = { latencyMs: 20, operationDelayMs: 300, operationJitterMs: 1000, operationFailureRate: 0.01 };
  await using tenant = await startTenant({ devices: 2 * ITEMS, recordRequests: false, ...quirks });
  using home = scratch();
  const start = (): Promise<Program> => startServer({ tenant, home: home.path, args: ["--timeout", "10"] });
  const servers = [await start(), await start()];
  const headers = { authorization: basic(tenant.accounts.admin, tenant.tenantId) };
  const peerAt = (index: number): Promise<Peer> => httpPeer(`${servers[index]!.url}/mcp`, headers);
  try {
    const plans = await Promise.all(Array.from({ length: ROLLOUTS }, async (_, number) => {
      const code = `const query = { q: "c8y_Availability.status eq 'AVAILABLE'" };
        const devices = await cumulocity.paginate({ path: "/inventory/managedObjects", query, limit: ${ITEMS} }).toArray();
        await cumulocity.rollout(devices, ({ id }) => cumulocity.request({ method: "POST", path: "/devicecontrol/operations",
          body: { deviceId: id, description: "Soak ${number}", c8y_Restart: {} } }),
          { waves: [5, "25%"], maxFailures: "100%", perMinute: 1200 })`;
      const { text } = await (await peerAt(number % 2)).call("execute", { code });
      expect(text.includes("still being applied"), text);
      return /plan_\w+/.exec(text)![0];
    }));

    const statusOf = async (plan: string): Promise<string> =>
      (await (await fetch(`${servers[0]!.url}/plans/${plan}`, { headers })).json()).plan.status;
    let kills = 0;
    const began = Date.now();
    while ((await Promise.all(plans.map(statusOf))).some((status) => status !== "applied" && status !== "paused")) {
      expect(Date.now() - began < MAX_MINUTES * 60_000, "the rollouts did not end");
      await sleep(KILL_EVERY_MS * (0.5 + Math.random()));
      const index = Math.floor(Math.random() * servers.length);
      await servers[index]!.stop("SIGKILL");
      servers[index] = await start();
      kills++;
    }

    const peer = await peerAt(0);
    const counts = new Map<string, number>();
    for (const [number, plan] of plans.entries()) {
      const own = tenant.state.operations.filter(({ description }) => description === `Soak ${number}`);
      const byDevice = new Map(own.map(({ deviceId, status }) => [deviceId, status]));
      expect(byDevice.size === own.length, "a device was commanded twice");
      const code = `JSON.stringify(result("${plan}").map(({ status, deviceId }) => [deviceId, status]))`;
      const steps: [deviceId: string, status: string][] = JSON.parse((await peer.call("execute", { code })).value);
      expect(steps.length === ITEMS, `${steps.length} steps`);
      for (const [deviceId, status] of steps) {
        const truth = { SUCCESSFUL: "done", FAILED: "failed" }[byDevice.get(deviceId) as string];
        expect(status === "unknown" || status === truth, `${status} on ${deviceId}, where the tenant has ${truth}`);
        counts.set(status, (counts.get(status) ?? 0) + 1);
      }
    }
    printTable("Rollouts while servers are killed", [
      ["Items", "Servers killed", "How they ended", "Commanded twice, or reported wrongly"],
      [
        `${ROLLOUTS} × ${ITEMS}`,
        String(kills),
        [...counts].map(([status, count]) => `${count} ${status}`).join(", "),
        "None",
      ],
    ]);
  } finally {
    await Promise.all(servers.map((server) => server.stop("SIGKILL")));
  }
}
