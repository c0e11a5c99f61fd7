/** The simulated tenant in a process of its own. Prints how to reach it, and ends when its input closes. */
import { startTenant } from "../src/simulator/mod.ts";

const { replay, port = 0, people: count = 0, ...options } = JSON.parse(Deno.args[0]!);
const tenant = await startTenant({
  operationDelayMs: Infinity,
  ...options,
  port: replay ? 0 : port,
  recordRequests: false,
});
let { url } = tenant;

const reader = tenant.state.users.get(tenant.accounts.reader.user)!;
const people = Array.from({ length: count }, (_, index) => ({ ...tenant.accounts.reader, user: `person${index}` }));
for (const { user } of people) tenant.state.users.set(user, { ...reader, userName: user });

// Making an answer costs the simulator more than sending it, which would flatter every ratio to plain `fetch`.
if (replay) {
  const answers = new Map<string, { body: Uint8Array<ArrayBuffer>; status: number; headers: Record<string, string> }>();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    const target = request.url.slice(request.url.indexOf("/", "http://".length));
    if (request.method !== "GET") return fetch(tenant.url + target, request);
    const key = target + request.headers.get("authorization");
    if (!answers.has(key)) {
      const answer = await fetch(tenant.url + target, request);
      answers.set(key, {
        body: await answer.bytes(),
        status: answer.status,
        headers: { "content-type": answer.headers.get("content-type") ?? "" },
      });
    }
    return new Response(answers.get(key)!.body, answers.get(key));
  });
  url = `http://127.0.0.1:${server.addr.port}`;
}

const deviceIds = tenant.state.managedObjects.values().filter((object) => object.c8y_IsDevice).take(10_000).map((
  { id },
) => id);
console.log(
  JSON.stringify({ url, tenantId: tenant.tenantId, accounts: tenant.accounts, people, deviceIds: deviceIds.toArray() }),
);
await new Response(Deno.stdin.readable).bytes();
Deno.exit();
