import assert from "node:assert/strict";
import { cp, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import * as fc from "fast-check";
import { checkGuest } from "../scripts/guest.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { BROKEN_WORKER } from "./support/broken_worker.ts";
import { testWith } from "./support/needs.ts";
import { childrenOf, procfs } from "./support/processes.ts";
import { basic, ROOT, scratch, startServer, until } from "./support/program.ts";

Deno.test("the guest's bundle is made from today's sources", checkGuest);

Deno.test("a script's context holds nothing of the Worker's realm", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant });

  await t.step("the runtime's globals, import() and code from strings are absent", async () => {
    const names = ["fetch", "Deno", "process", "require", "WebAssembly", "Worker", "SharedArrayBuffer", "postMessage"];
    assert.deepEqual(await agent.value(`return ${JSON.stringify(names)}.filter((name) => name in globalThis)`), []);
    for (const code of ["import('node:fs')", "eval('1')", "cumulocity.request.constructor('return 1')()"]) {
      assert.ok((await agent.execute(code)).isError, code);
    }
  });

  await t.step("the bridge and the guest's own variables are not globals", async () => {
    const names = await agent.value("return Object.keys(globalThis)");
    // The bundle's variables have names of one or two characters.
    assert.deepEqual(names.filter((name) => name.length < 3 || name === "bridge"), []);
    assert.deepEqual(await agent.value("return [typeof bridge, URL.name]"), ["undefined", "URL"]);
  });

  await t.step("every object that it can reach, catch or be called with is its own", async () => {
    const [foreign, count] = await agent.value(`
      const roots = [globalThis, new URL("http://a/?b=1"), new TextEncoder().encode("a"), search("alarm"), cumulocity.paginate({ path: "/x" })];
      const attempts = [() => import("x"), () => new URL("nope"), () => atob("*"), () => describe("nope"), () => cumulocity.request({ path: "/nope" }),
        () => cumulocity.request({ path: "/alarm/alarms", as: "response" }), () => new Promise(function (r) { setTimeout(function () { r([this, arguments.callee.caller]) }) })];
      for (const attempt of attempts) try { roots.push(await attempt()) } catch (error) { roots.push(error) }
      try { Error.prepareStackTrace = (_, sites) => sites; globalThis.Error = { prepareStackTrace: (_, sites) => sites } } catch {}
      try { null.x } catch (error) { roots.push(error.stack) }
      const overflow = () => { try { overflow() } catch {} try { btoa("a") } catch (error) { roots.push(error) } };
      overflow();
      const seen = new Set(roots), foreign = [];
      for (const value of seen) {
        if (Object(value) !== value) continue;
        const parent = Object.getPrototypeOf(value);
        if (parent === null && value !== Object.prototype && "hasOwnProperty" in value) foreign.push(String(value.constructor));
        seen.add(parent);
        for (const key of Reflect.ownKeys(value)) Object.values(Object.getOwnPropertyDescriptor(value, key)).forEach((part) => seen.add(part));
      }
      return [foreign, seen.size]`);
    assert.deepEqual(foreign, []);
    assert.ok(count > 1000);
  });
});

testWith(procfs, "a sandbox has none of the server's variables", async () => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, env: { SOME_SECRET: "hush" } });
  const url = `${server.url}/mcp`;
  for (const options of [{}, { account: tenant.accounts.reader }, { search: "?read-only" }, {}]) {
    await using agent = await connect({ tenant, url, ...options });
    await agent.execute("1");
  }
  const children = await childrenOf(server.process.pid);
  assert.ok(children.length > 0);
  for (const pid of children) {
    const started = await Deno.readTextFile(`/proc/${pid}/environ`) + await Deno.readTextFile(`/proc/${pid}/cmdline`);
    assert.doesNotMatch(started, /C8Y_|hush|MC8YP_/);
  }
});

Deno.test("a sandbox that cannot be started fails its call, and the server goes on", async () => {
  using folder = scratch();
  const runtime = join(folder.path, basename(Deno.execPath()));
  // Copied by another process: a file open for writing in this one is inherited by whatever other tests are starting
  // just then, and cannot be run until they have let go of it ("Text file busy").
  await new Deno.Command("cp", { args: [Deno.execPath(), runtime] }).output();
  await using tenant = await startTenant({ devices: 5 });
  await using server = await startServer({
    tenant,
    args: ["--max-run-memory-mb", "64"],
    wrap: (line) => line.with(0, runtime),
  });
  async function runUnder(rule, code = "1 + 1") {
    await using agent = await connect({ tenant, url: `${server.url}/mcp`, search: `?restrict=/${rule}` });
    return await agent.execute(code);
  }
  assert.equal((await runUnder("a")).text, "2");

  await rename(runtime, `${runtime}.old`);
  // The pool replaces a sandbox that has ended outside any call, where nothing would catch a failure.
  const hog = async () => (await runUnder("a", "const bytes = new Uint8Array(2e8).fill(1); for (;;) bytes[0]++")).text;
  assert.match(await hog(), /memory/);
  // The spare, if there is one yet, is used up here.
  await hog();
  const failed = await runUnder("c");
  assert.ok(failed.isError);
  assert.match(failed.text, /did not run: its sandbox cannot be started .* start mc8yp again/);

  await rename(`${runtime}.old`, runtime);
  assert.equal((await runUnder("c")).text, "2");
});

Deno.test("code that owns the Worker, as if the context had failed", async (t) => {
  using copy = scratch();
  for (const name of ["main.ts", "deno.json", "deno.lock", "src", "openapi"]) {
    await cp(join(ROOT, name), join(copy.path, name), { recursive: true });
  }
  await Deno.writeTextFile(join(copy.path, "src/sandbox/child/worker.ts"), BROKEN_WORKER);
  await using tenant = await startTenant();
  await using other = await startTenant({ devices: 5 });
  const wrap = (
    line,
  ) => [Deno.execPath(), "run", "-A", join(copy.path, "main.ts"), ...line.slice(line.indexOf("serve"))];
  await using server = await startServer({ tenant, wrap, args: ["-r", "/alarm/**"] });
  await using agent = await connect({ tenant, url: `${server.url}/mcp` });
  const owned = async (body, tool = "execute") =>
    await agent.call(tool, { code: `async ({ post, receive, ask }) => { ${body} }` });
  const requestsAt = (path) => tenant.requests.filter((request) => request.path.startsWith(path)).length;

  await t.step("reaches no host, file, variable or program", async () => {
    const attempts = [
      `fetch("${other.url}/x")`,
      `fetch("${tenant.url}/alarm/alarms")`,
      `fetch("${server.url}/health")`,
      `Deno.readTextFile(${JSON.stringify(join(server.home, "secret.key"))})`,
      `Deno.readTextFile(${JSON.stringify(join(copy.path, "deno.json"))})`,
      `Deno.writeTextFile(${JSON.stringify(join(copy.path, "written"))}, "")`,
      `Deno.env.get("C8Y_PASSWORD")`,
      `new Deno.Command(${JSON.stringify(Deno.execPath())}, { args: ["--version"] }).output()`,
    ];
    for (const tool of ["execute", "query"]) {
      const { text } = await owned(
        `return String(await Promise.all([${
          attempts.map((each) => `Promise.try(() => ${each}).then(() => "REACHED", (e) => e.name)`)
        }]))`,
        tool,
      );
      assert.deepEqual(text.split(","), attempts.map(() => "NotCapable"));
    }
    assert.deepEqual([other.requests.length, requestsAt("/alarm")], [0, 0]);
  });

  await t.step(
    "finds nothing that it left under another credential or policy, though processes are reused",
    async () => {
      const apart = [
        { account: tenant.accounts.reader },
        ...[1, 2, 3, 4, 5, 6].map((n) => ({ search: `?restrict=/${n}` })),
      ];
      const mark =
        `() => { const found = globalThis.mark ?? null; globalThis.mark = 1; return JSON.stringify([found, Deno.pid]) }`;
      const look = async (agent) => JSON.parse((await agent.execute(mark)).text);
      await look(agent);
      assert.equal((await look(agent))[0], 1);
      const pids = new Set();
      for (const options of apart) {
        await using next = await connect({ tenant, url: `${server.url}/mcp`, ...options });
        const [found, pid] = await look(next);
        assert.equal(found, null);
        pids.add(pid);
      }
      if (!procfs.missing) assert.ok(pids.size < apart.length);
    },
  );

  await t.step("is never handed the credential", async () => {
    const { text } = await owned(
      `const reply = ask("request", { call: { path: "/user/currentUser" }, withHeaders: true });
      return JSON.stringify([reply.message, Deno.args]) + reply.content`,
    );
    assert.match(text, /"userName":"admin"/);
    for (const secret of [tenant.accounts.admin.password, basic(tenant.accounts.admin, "t100").slice(6)]) {
      assert.ok(!text.includes(secret));
    }
  });

  await t.step(
    "gets no denied request or unapproved write through the gate, and no request at all from query",
    async () => {
      const write = {
        method: "DELETE",
        path: `/inventory/managedObjects/${tenant.state.managedObjects.keys().next().value}`,
      };
      const asks = [
        ["request", { call: { path: "/alarm/alarms" }, verdict: { action: "send" }, approver: "me" }],
        ["page", { call: { path: "/alarm/alarms" } }],
        ["page", { call: write }],
        ["request", { call: { ...write, approver: "me", verdict: { action: "send", risk: "low" } } }],
        ["constructor", {}],
      ];
      const result = await owned(
        `return ${JSON.stringify(asks)}.map(([name, input]) => ask(name, input).message.error?.code ?? "ok").join()`,
      );
      assert.match(result.all, /^NOT DONE[^]*POLICY_DENIED,POLICY_DENIED,INVALID,ok,INVALID/);
      assert.match(
        (await owned(`return ask("request", { call: { path: "/event/events" } }).message.error.message`, "query")).text,
        /has no "request"/,
      );
      assert.deepEqual([requestsAt("/alarm"), requestsAt("/event"), writesTo(tenant)], [0, 0, []]);
    },
  );

  await t.step("cannot break the server with what it sends", async () => {
    const raw = [
      'new TextEncoder().encode(\'{"jsonrpc":"2.0","id":1,"result":{}}\\n\')',
      "new Uint8Array(8)",
      "new Uint8Array([0,0,0,1,0,0,0,0,123])",
    ];
    for (const bytes of raw) {
      assert.match((await owned(`Deno.stdout.writeSync(${bytes}); receive()`)).text, /^The script was ended/);
    }
    await using apart = await connect({ tenant, url: `${server.url}/mcp?read-only` });
    const notJson = `post({ type: "done", calls: [] }, new TextEncoder().encode("{")); receive(() => false)`;
    assert.match((await apart.execute(`({ post, receive }) => { ${notJson} }`)).text, /cannot be shown/);
    const names = [
      "request",
      "page",
      "turnPage",
      "closePages",
      "outline",
      "isWrite",
      "quote",
      "undo",
      "search",
      "describe",
      "docs",
      "result",
      "spec",
      "document",
    ];
    const input = fc.oneof(
      fc.jsonValue(),
      fc.dictionary(
        fc.constantFrom("call", "cursor", "limit", "id", "outline"),
        fc.dictionary(fc.constantFrom("path", "method", "query", "body", "headers", "params"), fc.jsonValue()),
      ),
    );
    const asks = await fc.sample(fc.tuple(fc.constantFrom(...names), input), { seed: 7, numRuns: 250 });
    assert.equal(
      (await owned(
        `return JSON.parse(${JSON.stringify(JSON.stringify(asks))}).map(([name, input]) => ask(name, input)).length`,
      )).text,
      "250",
    );
    const type = fc.constantFrom("turn", "ask", "log", "done", "failed", "other");
    const message = fc.record({
      type,
      calls: fc.oneof(fc.jsonValue(), fc.constant([])),
      call: fc.jsonValue(),
      text: fc.jsonValue(),
      message: fc.jsonValue(),
      line: fc.jsonValue(),
    });
    for (const each of await fc.sample(message, { seed: 8, numRuns: 10 })) {
      await owned(`post(JSON.parse(${JSON.stringify(JSON.stringify(each))})); return 1`);
    }
    await until(async () => (await owned("return 'alive'")).text === "alive");
    assert.deepEqual(writesTo(tenant), []);
  });
});
