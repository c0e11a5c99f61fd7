/** Many accounts in strict turns, so that no call finds its caller's sandbox, beside one account on the same server. */
import { setTimeout as delay } from "node:timers/promises";
import { type Call, callsOf, loadOn, oneAccount } from "./load.ts";
import { median, ms, printTable, serverFor, tenantProcess, timed, type Way } from "./rig.ts";

const ACCOUNTS = 200;
const CLIENTS = 8;
const PACED_GAP_MS = 100;

async function pacedMedian(call: Call, seconds: number): Promise<number> {
  const times: Promise<number>[] = [];
  while (times.length < seconds * 1000 / PACED_GAP_MS) {
    await delay(PACED_GAP_MS);
    times.push(timed(call));
  }
  return median(await Promise.all(times));
}

/** A refused call is a wrong answer, and ends the benchmark. */
export async function reportTeam(ways: Way[], seconds: number): Promise<void> {
  await using tenant = await tenantProcess({ devices: 100, replay: true, people: ACCOUNTS });
  const rows = [];
  for (const way of ways) {
    await using server = await serverFor(tenant, [], way);
    const url = `${server.url}/mcp`;
    const [people, one] = [await callsOf(url, tenant, tenant.people), await oneAccount(url, tenant, CLIENTS)];
    let turn = 0;
    const next: Call = () => people[turn++ % ACCOUNTS]!();
    await loadOn(server, one, seconds);
    const alone = await loadOn(server, one, seconds / 2);
    const pacedAlone = await pacedMedian(one[0]!, seconds * 0.75);
    await loadOn(server, Array(CLIENTS).fill(next), seconds / 2);
    const team = await loadOn(server, Array(CLIENTS).fill(next), seconds * 1.25);
    const paced = await pacedMedian(next, seconds * 0.75);
    rows.push([
      way.name,
      `${alone.rate.toFixed(0)} calls/s`,
      `${team.rate.toFixed(0)} calls/s (${(team.rate / alone.rate).toFixed(3)} ×)`,
      `${ms(team.processorMs)}, against ${ms(alone.processorMs)}`,
      `${team.peakMb.toFixed(0)} MB PSS`,
      `${ms(paced)} (one account + ${ms(paced - pacedAlone)})`,
    ]);
  }
  printTable(`${ACCOUNTS} accounts in strict turns, from ${CLIENTS} clients`, [
    ["Started as", "One account", "In turns", "Processor time for a call", "Peak memory", "At 10 calls a second"],
    ...rows,
  ]);
}
