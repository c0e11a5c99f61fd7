/** Many callers, sandboxes killed at random and a tenant that misbehaves. Bounded in calls and time, all on loopback. */
import { Buffer } from "node:buffer";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Store } from "../src/store/mod.ts";
import { httpPeer } from "./peer.ts";
import { expect, median, printTable, serverFor, support } from "./rig.ts";

const CALLERS = 200;
const AT_ONCE = 8;
/** Half of the clients change their caller after a burst, as agents do, and the others after every call. */
const BURST = 50;
const MAX_MINUTES = 15;
const MAX_MEMORY_MB = 700;

/** Answers with who asked and what for, so that a mixed-up answer shows. One request in 50 meets a fault. */
function unreliableTenant(received: string[]): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  return async (request, response) => {
    const user = atob(request.headers.authorization!.slice("Basic ".length)).split(/[/:]/)[1]!;
    const text = String(Buffer.concat(await Array.fromAsync(request).catch(() => [])));
    if (text) received.push(JSON.parse(text).text);
    const body = JSON.stringify({ id: "1", name: "t100", userName: user, effectiveRoles: [], asked: request.url });
    const headers = { "content-type": "application/json", "content-length": body.length };
    const faults = [
      () => request.socket.destroy(),
      () => setTimeout(() => request.socket.destroy(), 300),
      () => response.writeHead(200, headers).write(body.slice(0, 20), () => request.socket.destroy()),
      () => response.writeHead(429, { "retry-after": "0" }).end(),
      () => response.writeHead(503).end(),
    ];
    const fault = /^\/(event|inventory)/.test(request.url!)
      ? faults[Math.floor(Math.random() * 50 * faults.length)]
      : undefined;
    if (fault) fault();
    else response.writeHead(text ? 201 : 200, headers).end(body);
  };
}

export async function reportSoak(calls = 100_000): Promise<void> {
  const { basic, until } = await support("program");
  const { childrenOf, isAlive, memoryOf } = await support("processes");
  const received: string[] = [];
  const tenant = createServer(unreliableTenant(received));
  await new Promise<void>((resolve) => tenant.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(tenant.address() as AddressInfo).port}`;
  const accounts = { admin: { user: "unused", password: "unused" } };
  const args = ["--allow-writes", "--max-memory-mb", String(MAX_MEMORY_MB)];
  await using server = await serverFor({ url, tenantId: "t100", accounts, async [Symbol.asyncDispose]() {} }, args);
  const { pid } = server.process;

  const memory: number[] = [];
  const ends = new Map<string, number>();
  const confirmed: string[] = [];
  let [started, bursts, inTurns, killed] = [0, 0, 0, 0];
  const chaos = setInterval(async () => {
    memory.push(await memoryOf(pid));
    const children: number[] = await childrenOf(pid);
    await Promise.try(() => Deno.kill(children[Math.floor(Math.random() * children.length)]!, "SIGKILL")).then(
      () => killed++,
      () => {},
    );
  }, 500);

  const start = Date.now();
  async function burst(user: string, length: number): Promise<void> {
    const peer = await httpPeer(`${server.url}/mcp`, {
      authorization: basic({ user, password: "soak-password" }, "t100"),
    });
    for (let count = 0; count < length && started < calls; count++) {
      const number = ++started;
      const isWrite = number % 10 === 0;
      const call = isWrite
        ? {
          method: "POST",
          path: "/event/events",
          body: { source: { id: "1" }, type: "t", time: "2027-01-01T00:00:00Z", text: `write ${number}` },
        }
        : { path: `/inventory/managedObjects/${number}` };
      const code =
        `const seen = globalThis.seen; globalThis.seen = 1; const { userName, asked } = await cumulocity.request(${
          JSON.stringify(call)
        }); [userName, asked, seen].join()`;
      const { value, isError } = await peer.call("execute", { code });
      const kind = /sandbox crashed|may or may not|failed with (429|503)|No complete answer|is busy/.exec(value)?.[0];
      expect(isError ? Boolean(kind) : value === `${user},${call.path},`, value);
      if (isWrite && !isError) confirmed.push(`write ${number}`);
      ends.set(kind ?? "right", (ends.get(kind ?? "right") ?? 0) + 1);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, async (_, client) => {
    while (started < calls && Date.now() - start < MAX_MINUTES * 60_000) {
      inTurns += client % 2;
      await burst(`user${bursts++ % CALLERS}`, client % 2 ? 1 : BURST);
    }
  })).finally(() => clearInterval(chaos));
  const seconds = (Date.now() - start) / 1000;

  const children: number[] = await childrenOf(pid);
  await server.stop("SIGKILL");
  for (const child of children) await until(async () => !await isAlive(child), "a sandbox to end after kill -9");
  tenant.close().closeAllConnections();

  await using store = new Store({ home: server.home });
  const [audited, recorded] = await store.use(async ({ db, seal }) => {
    const writes = await db.selectFrom("writes").select(["contents", "call_id"]).execute();
    const texts = writes.map(({ contents, call_id }) => /write \d+/.exec(seal.open(contents!, call_id))![0]);
    return [new Set(texts), (await db.selectFrom("calls").select("id").execute()).length] as const;
  });
  const arrived = new Set(received);
  expect(arrived.size === received.length, "a write was sent twice");
  expect(arrived.isSubsetOf(audited), "a write is missing from the audit");
  expect(new Set(confirmed).isSubsetOf(arrived), "a write that was reported as done never arrived");
  expect(recorded === started, "a call is missing from the audit");
  expect(Math.max(...memory) <= MAX_MEMORY_MB, `the processes held ${Math.max(...memory)} MB`);
  const [, early, , late] = [0, 1, 2, 3].map((quarter) =>
    median(memory.slice(memory.length * quarter / 4, memory.length * (quarter + 1) / 4))
  );
  expect(late! < 1.15 * early!, `memory grew from ${early} MB to ${late} MB`);
  printTable("Soak", [
    ["Measure", "Result"],
    [
      "Calls",
      `${started} from ${Math.min(bursts, CALLERS)} callers in ${
        seconds.toFixed(0)
      } s, with ${killed} sandboxes killed`,
    ],
    ["Of those, in strict turns", String(inTurns)],
    ["How they ended", [...ends].map(([kind, count]) => `${count} ${kind}`).join(", ")],
    ["Writes that arrived", `${arrived.size}, each once and in the audit`],
    [
      "Memory, last quarter to second",
      `${(late! / early!).toFixed(2)} ×; peak ${Math.max(...memory).toFixed(0)} of ${MAX_MEMORY_MB} MB`,
    ],
  ]);
}
