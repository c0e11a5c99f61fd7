/** For the tests of plans that stop and go on. */
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { startTenant } from "../../src/simulator/mod.ts";
import { restartAll } from "./fleet.ts";
import { onlineDevices } from "./plans.ts";
import { cli } from "./program.ts";

export async function startFleet(options) {
  const tenant = await startTenant({ devices: 12, operationDelayMs: 0, ...options });
  const devices = onlineDevices(tenant).slice(0, 6);
  return Object.assign(tenant, { ids: devices.map(({ id }) => id), script: restartAll(devices), devices });
}

export const stepsOf = (t, tenant) => (name, work) => t.step(name, () => (tenant.requests.length = 0, work()));
export const operationsSince = (tenant, count) => tenant.state.operations.slice(count).map(({ deviceId }) => deviceId);
export const shown = async (plan, options) =>
  JSON.parse((await cli(["plans", "show", plan, "--json"], options)).stdout);
export const refusal = () => Response.json({ message: "No" }, { status: 422 });

/** Until it is disposed of, the store has no room for a stop. */
export function refusingStops(home) {
  const database = new DatabaseSync(join(home, "mc8yp.db"), { timeout: 20_000 });
  database.exec(`create trigger no_room before update on plans when new.status = 'stopped'
    begin select raise(fail, 'database or disk is full'); end`);
  return { [Symbol.dispose]: () => (database.exec("drop trigger no_room"), database.close()) };
}
