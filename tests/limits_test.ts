import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { testWith } from "./support/needs.ts";
import { childrenOf, isAlive, procfs } from "./support/processes.ts";
import { startServer, until } from "./support/program.ts";

const GET = `cumulocity.request({ path: "/alarm/alarms" })`;
const BLOCKED = `cumulocity.request({ path: "/service/slow" })`;

/** Keeps requests to `/service/slow` waiting until `release` is called. */
function holdRequests(tenant) {
  const { promise, resolve } = Promise.withResolvers();
  const held = { count: 0, release: resolve };
  tenant.intercept((request, next) =>
    request.url.endsWith("/service/slow") ? (held.count++, promise.then(() => Response.json(1))) : next()
  );
  return held;
}

async function assertEndsAlone(agent, code, expected) {
  const { text, isError } = await agent.execute(code);
  assert.match(text, expected, code);
  assert.ok(isError);
  assert.equal((await agent.execute("'alive'")).text, "alive");
}

Deno.test("each limit ends that run alone, and is named", async (t) => {
  await using tenant = await startTenant();
  const args = "--max-run-memory-mb 64 --max-requests 40 --max-in-flight 3 --max-response-mb 1 --max-script-kb 64"
    .split(" ");
  await using agent = await connect({ tenant, args });

  await t.step("memory, on the heap and in buffers", async () => {
    await assertEndsAlone(
      agent,
      "const kept = []; for (;;) kept.push({ n: kept.length })",
      /64 MB of memory \(--max-run-memory-mb\)/,
    );
    await assertEndsAlone(agent, "const kept = []; for (;;) kept.push(new Uint8Array(1e7).fill(1))", /64 MB of memory/);
    assert.equal(
      (await agent.execute("let n = 0; for (let i = 0; i < 3e6; i++) n += [i, {}].length; n")).text,
      "6000000",
    );
  });

  await t.step("what a run leaves behind, in memory or rejected, does not end the next", async () => {
    const next = "const own = new Uint8Array(3e7).fill(1); await new Promise((go) => setTimeout(go, 50)); own[0]";
    const late = `Promise.reject({ toJSON: () => void Promise.reject(new Error("late")) }); 1`;
    for (const code of [late, ...Array(3).fill("globalThis.kept = new Uint8Array(6e7).fill(1); 1")]) {
      await agent.execute(code);
      assert.equal((await agent.execute(next)).text, "1", code);
    }
  });

  await t.step("a promise that can never settle, and endless recursion", async () => {
    await assertEndsAlone(agent, `await ${GET}; await new Promise(() => {})`, /can never settle/);
    await assertEndsAlone(agent, "const f = () => f(); f()", /Maximum call stack/);
    await assertEndsAlone(agent, "[".repeat(30_000), /crashed|SyntaxError/);
  });

  await t.step(
    "the size of a script, in bytes",
    () => assertEndsAlone(agent, `"${"€".repeat(30_000)}"`, /64 KB \(--max-script-kb\)/),
  );

  await t.step("requests in a run, even when the script catches the error", async () => {
    const before = tenant.requests.length;
    await assertEndsAlone(agent, `for (;;) await ${GET}.catch(() => {})`, /40 requests \(--max-requests\)/);
    assert.equal(tenant.requests.length - before, 40);
  });

  await t.step("requests in flight", async () => {
    let [now, most] = [0, 0];
    const remove = tenant.intercept(async (_request, next) => {
      most = Math.max(most, ++now);
      await until(() => most >= 3);
      await delay(5);
      now--;
      return next();
    });
    assert.equal(await agent.value(`return (await Promise.all(Array.from({ length: 30 }, () => ${GET}))).length`), 30);
    assert.equal(most, 3);
    remove();
  });

  await t.step("the size of a response, declared or not", async () => {
    const endless = () => new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
    for (const body of [() => new Uint8Array(2 ** 20 + 1), endless]) {
      const remove = tenant.intercept(() => new Response(body()));
      await assertEndsAlone(agent, GET, /larger than 1 MB \(--max-response-mb\)/);
      remove();
    }
  });
});

Deno.test("time limits end a run that spins and one that waits", async () => {
  await using tenant = await startTenant();
  const held = holdRequests(tenant);
  await using agent = await connect({ tenant, args: ["--max-busy-seconds", "0.7", "--timeout", "3"] });
  const spinning = await agent.execute("console.log('started'); for (;;);");
  assert.match(spinning.all, /0\.7 s without yielding \(--max-busy-seconds\)[^]*started/);
  await assertEndsAlone(agent, "for (;;) await null", /without yielding/);
  await assertEndsAlone(agent, BLOCKED, /longer than 3 s \(--timeout\)/);
  held.release();
});

Deno.test("slow runs do not keep a quick one waiting", async () => {
  await using tenant = await startTenant();
  const held = holdRequests(tenant);
  await using agent = await connect({ tenant, transport: "http" });
  const slow = Array.from({ length: 16 }, () => agent.execute(BLOCKED));
  await until(() => held.count === 16);
  assert.equal((await agent.execute("'quick'")).text, "quick");
  held.release();
  assert.deepEqual(new Set((await Promise.all(slow)).map(({ text }) => text)), new Set(["1"]));
});

Deno.test("a caller who floods is told that the server is busy, and another is still served", async () => {
  await using tenant = await startTenant();
  const held = holdRequests(tenant);
  await using server = await startServer({ tenant, args: ["--max-memory-mb", "350"] });
  await using flooder = await connect({ tenant, url: `${server.url}/mcp` });
  await using other = await connect({ tenant, url: `${server.url}/mcp`, account: tenant.accounts.reader });
  const flood = Array.from({ length: 30 }, () => flooder.execute(BLOCKED));
  assert.match((await Promise.race(flood)).text, /^The server is busy.*--max-memory-mb/);
  assert.equal((await other.execute("'served'")).text, "served");
  assert.match(
    (await other.execute("const kept = []; for (;;) kept.push(new Uint8Array(1e6).fill(1))")).text,
    /largest when the server's 350 MB/,
  );
  held.release();
  for (const { text } of await Promise.all(flood)) assert.match(text, /^1$|^The server is busy/);
});

Deno.test("what large values leave behind in the server ends no later run", async () => {
  await using agent = await connect({ args: ["--demo", "--max-memory-mb", "400"] });
  const large = "Array.from({ length: 200_000 }, (_, id) => ({ id, name: 'Pump ' + id, tags: [{}, {}] }))";
  for (let run = 0; run < 3; run++) assert.match((await agent.execute(large)).all, /result\("run_/);
  const later = "const kept = new Uint8Array(130e6).fill(1); await new Promise((done) => setTimeout(done, 1200))";
  assert.equal((await agent.execute(`${later}; return kept.length`)).all, "130000000");
});

testWith(procfs, "a sandbox that is killed fails only its run, and none outlives a killed server", async () => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, transport: "http" });
  const spin = async () => {
    const before = tenant.requests.filter(({ path }) => path === "/alarm/alarms").length;
    const result = agent.execute(`await ${GET}; for (;;);`, {}, { timeout: 20_000 }).catch(() => {});
    await until(() => tenant.requests.filter(({ path }) => path === "/alarm/alarms").length > before);
    return { result };
  };
  const first = await spin();
  for (const pid of await childrenOf(agent.pid)) Deno.kill(pid, "SIGKILL");
  assert.match((await first.result).text, /sandbox crashed \(SIGKILL\)/);
  await spin();
  const children = await childrenOf(agent.pid);
  assert.ok(children.length > 0);
  await agent.server.stop("SIGKILL");
  for (const pid of children) await until(async () => !await isAlive(pid), "the sandbox to end");
});

Deno.test("nothing more is sent once a client has gone, and the server lives on", async () => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant });
  const url = `${server.url}/mcp`;
  for (const door of [{ url, era: "legacy" }, { url, era: "modern" }, { transport: "stdio" }]) {
    const agent = await connect({ tenant, ...door });
    const before = tenant.requests.length;
    // Too long for one packet, which changes how the runtime watches the connection.
    const call = agent.execute(
      `${" ".repeat(100_000)} for (;;) await ${GET}.then(() => new Promise((resolve) => setTimeout(resolve, 10)))`,
    )
      .catch(() => {});
    await until(() => tenant.requests.length > before + 5);
    await agent[Symbol.asyncDispose]();
    await call;
    await until(
      async () => tenant.requests.length === await delay(300).then(() => tenant.requests.length),
      "the requests to stop",
    );
  }
  assert.equal((await (await fetch(`${server.url}/health`)).json()).status, "UP");
});

testWith(procfs, "a signal to the whole process group lets a running script finish", async () => {
  await using tenant = await startTenant();
  const held = holdRequests(tenant);
  await using agent = await connect({ tenant, transport: "http" });
  const call = agent.execute(`await ${BLOCKED}; await ${GET}; "finished"`);
  await until(() => held.count === 1);
  for (const pid of [...await childrenOf(agent.pid), agent.pid]) Deno.kill(pid, "SIGTERM");
  await delay(100);
  held.release();
  assert.deepEqual([(await call).text, await agent.server.ended], ["finished", 0]);
});
