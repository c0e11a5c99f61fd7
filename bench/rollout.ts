/** Rollouts at 50 ms a request, against a plain plan of the same writes. */
import { type Peer, stdioPeer } from "./peer.ts";
import { type BenchTenant, expect, printTable, support, tenantProcess, timed } from "./rig.ts";

/** A plain plan takes as long for each step, so a small one shows its rate. */
const PLAIN_STEPS = 200;

const UPDATE = `method: "PUT", path: "/inventory/managedObjects/" + id, body: { note: Math.random() }`;
const RESTART = `method: "POST", path: "/devicecontrol/operations", body: { deviceId: id, c8y_Restart: {} }`;

const devices = (count: number): string =>
  `const query = { q: "c8y_Availability.status eq 'AVAILABLE'" }, ids = [];
  for await (const { id } of cumulocity.paginate({ path: "/inventory/managedObjects", query, limit: ${count} })) ids.push(id);`;
const plain = (count: number): string =>
  `${devices(count)} for (const id of ids) await cumulocity.request({ ${UPDATE} })`;
const rollout = (count: number, write: string): string =>
  `${devices(count)} await cumulocity.rollout(ids, (id) => cumulocity.request({ ${write} }), { waves: [5, "25%"] })`;

async function finish(peer: Peer, plan: string, count: number): Promise<void> {
  let text;
  do ({ text } = await peer.call("apply", { plan })); while (/still being applied|^Sent/.test(text));
  expect(text.startsWith("Applied") && text.includes(`: ${count.toLocaleString("en")} done`), text);
}

/** In a server of its own: the seconds to plan and to apply, and the most memory that all its processes held. */
async function cost(tenant: BenchTenant, code: string, count: number): Promise<[number, number, number]> {
  const { memoryOf } = await support("processes");
  await using peer = await stdioPeer(tenant);
  const samples = [memoryOf(peer.pid)];
  const sampler = setInterval(() => samples.push(memoryOf(peer.pid)), 500);
  try {
    let text = "";
    const planMs = await timed(async () => ({ text } = await peer.call("execute", { code, dryRun: true })));
    expect(text.startsWith("NOT DONE"), text);
    const applyMs = await timed(() => finish(peer, /plan_\w+/.exec(text)![0], count));
    return [planMs / 1000, applyMs / 1000, Math.max(...await Promise.all(samples))];
  } finally {
    clearInterval(sampler);
  }
}

export async function reportRollouts(): Promise<void> {
  await using tenant = await tenantProcess({ devices: 12_000, latencyMs: 50, operationDelayMs: 2000 });
  const rows = [["Work", "To plan", "To apply", "Writes a second, against a plain plan", "Memory"]];
  const jobs = [
    ["A plain plan of 200 updates", plain(PLAIN_STEPS), PLAIN_STEPS],
    ["A rollout of 5,000 updates", rollout(5000, UPDATE), 5000],
    ["A rollout of 10,000 restarts that take 2 s", rollout(10_000, RESTART), 10_000],
  ] as const;
  let plainRate;
  for (const [name, code, count] of jobs) {
    const [planS, applyS, memory] = await cost(tenant, code, count);
    const ratio = count / applyS / (plainRate ??= count / applyS);
    rows.push([
      name,
      `${planS.toFixed(1)} s`,
      `${applyS.toFixed(1)} s`,
      `${ratio.toFixed(1)} ×`,
      `${memory.toFixed(0)} MB PSS`,
    ]);
  }
  printTable("Rollouts at 50 ms a request", rows);

  await using peer = await stdioPeer(tenant);
  const { text } = await peer.call("execute", { code: "await cumulocity.rollout(Array(50_000).fill(1), () => {})" });
  expect(text.includes("--max-requests"), text);
}
