import assert from "node:assert/strict";
import { join } from "node:path";
import { Failure } from "../core/mod.ts";
import { runScript, SandboxPool } from "./mod.ts";

const ROOT = join(import.meta.dirname, "..", "..");
const LAUNCH = {
  command: Deno.execPath(),
  runtime: {
    flags: ["--config", join(ROOT, "deno.json"), `--allow-read=${ROOT}`],
    main: join(ROOT, "src/sandbox/child/child.ts"),
  },
  variables: Object.fromEntries(
    Object.entries(Deno.env.toObject()).filter(([name]) =>
      /^(HOME|DENO_DIR|XDG_CACHE_HOME|LOCALAPPDATA|SystemRoot)$/i.test(name)
    ),
  ),
};

Deno.test("a stub is a function that the server answers", async (t) => {
  const pool = new SandboxPool({ launch: LAUNCH, maxRunBytes: 2 ** 28, maxTotalBytes: 2 ** 32, isShared: false });
  await using _closing = { [Symbol.asyncDispose]: () => pool.close() };
  const answers = {
    echo: (input) => ({ value: input }),
    payload: () => ({ payload: new TextEncoder().encode('{"rows":[1]}') }),
    refuse() {
      throw new Failure("INVALID", "No such file");
    },
  };
  const stubs = Object.keys(answers).flatMap((name) => [
    { name, at: ["deep", "down", name] },
    { name, at: ["api", name], isAsync: true },
  ]);
  async function run(code) {
    const { signal } = new AbortController();
    const sandbox = await pool.borrow({ key: "", owner: "", signal });
    const setup = { client: "api", stubs, maxOpenCalls: 4, maxLogChars: 100, maxValueChars: 1000 };
    const serve = (name, input) => answers[name](input);
    const ending = await runScript(sandbox, { code, signal, setup, serve, maxBusyMs: 60_000, onLog() {} });
    pool.giveBack(sandbox);
    return ending.failure ? [ending.failure.code, ending.failure.message, ending.line] : JSON.parse(ending.json);
  }

  for (const at of ["deep.down", "await api"]) {
    await t.step(`${at} sends its arguments, and gives the value, the payload or the failure`, async () => {
      assert.deepEqual(await run(`return ${at}.echo()`), []);
      assert.deepEqual(
        await run(`return ${at}.echo(1, undefined, new Set([NaN]), null, undefined)`),
        [1, null, ["NaN"], null],
      );
      assert.deepEqual(await run(`return ${at}.payload()`), { rows: [1] });
      assert.deepEqual(await run(`\n${at}.refuse()`), ["INVALID", "No such file", 2]);
      assert.match((await run(`${at}.echo("x".repeat(2 ** 25))`))[1], /larger than 32 MB/);
    });
  }

  await t.step("the contexts of past runs are collected, so that one process serves them all", async () => {
    const borrow = () => pool.borrow({ key: "", owner: "", signal: new AbortController().signal });
    const first = await borrow();
    pool.giveBack(first);
    for (let count = 0; count < 600; count++) await run("async () => api.echo()");
    assert.ok(await borrow() === first);
    pool.giveBack(first);
  });

  await t.step("only an asynchronous one gives a promise, and an object on the way keeps what it had", async () => {
    assert.deepEqual(
      await run(`return [api.echo() instanceof Promise, deep.down.echo() instanceof Promise, typeof api.request]`),
      [true, false, "function"],
    );
  });
});
