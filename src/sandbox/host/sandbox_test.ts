import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { BROKEN_WORKER } from "../../../tests/support/broken_worker.ts";
import { testWith } from "../../../tests/support/needs.ts";
import { childrenOf, isAlive, processorUseOf, procfs } from "../../../tests/support/processes.ts";
import { ROOT, scratch, startServer, until } from "../../../tests/support/program.ts";
import { installationOf } from "../../app/installation.ts";
import { Failure } from "../../core/mod.ts";
import { runScript } from "./run_script.ts";
import { Sandbox } from "./sandbox.ts";

/** The script has ended, as far as the server knows, and its Worker has been told to go. */
const LEAVING = `post({ type: "done", calls: [] }); const { token } = receive().message;`;
const ECHO = `post({ type: "echo", token });`;
const SPINNER =
  `const inner = new Worker(URL.createObjectURL(new Blob(["postMessage(1); for (;;);"])), { type: "module" });
  await new Promise((resolve) => inner.onmessage = resolve);`;

const TRICKS = {
  "goes on running": `${LEAVING} ${ECHO} for (;;);`,
  "leaves a Worker of its own behind": SPINNER,
  "leaves a read of the pipe behind": `${LEAVING} Deno.stdin.read(new Uint8Array(1));
    await new Promise((resolve) => setTimeout(resolve, 50)); ${ECHO} close();`,
  "does not read what was sent to it": `post({ type: "done", calls: [] }); close();`,
  "answers in the next Worker's name": `${LEAVING} ${ECHO} ${ECHO} close();`,
  "leaves half a message in the pipe": `${LEAVING} ${ECHO} Deno.stdout.writeSync(new Uint8Array([0, 0, 1])); close();`,
  "has the next Worker started early": `${LEAVING} Deno.kill(Deno.pid, "SIGURG"); ${ECHO} receive();`,
  "leaves memory behind": `URL.createObjectURL(new Blob([new Uint8Array(6e7).fill(1)]));`,
};

testWith(procfs, "a process serves the next caller only when nothing of the last is left in it", async (t) => {
  using copy = scratch();
  for (const name of ["deno.json", "src/sandbox"]) {
    await cp(join(ROOT, name), join(copy.path, name), { recursive: true });
  }
  await Deno.writeTextFile(join(copy.path, "src/sandbox/child/worker.ts"), BROKEN_WORKER);
  const { launch } = installationOf(pathToFileURL(join(copy.path, "main.ts")).href, Deno.env.toObject());

  async function open() {
    const sandbox = new Sandbox(launch, 2 ** 28, true);
    await sandbox.started;
    return Object.assign(sandbox, {
      async run(body) {
        const code = `async ({ post, receive }) => { ${body} }`;
        const ending = await runScript(sandbox, { code, signal: new AbortController().signal, maxBusyMs: 60_000 });
        assert.ifError(ending.failure);
        return ending.json;
      },
      [Symbol.asyncDispose]() {
        sandbox.kill(new Failure("CANCELLED", "Over"));
        return sandbox.exited;
      },
    });
  }

  await t.step("one that goes in good order is followed by a new heap in the same process", async () => {
    await using sandbox = await open();
    const look = `return [globalThis.count = (globalThis.count ?? 0) + 1, Deno.pid]`;
    const first = await sandbox.run(look);
    assert.notEqual(await sandbox.run(look), first);
    for (let round = 0; round < 3; round++) {
      await sandbox.renew();
      assert.equal(await sandbox.run(look), first);
    }
  });

  await t.step(
    "the process is killed after a Worker that does anything else",
    () =>
      Promise.all(
        Object.entries(TRICKS).map(async ([name, trick]) => {
          await using sandbox = await open();
          await sandbox.run(trick);
          await sandbox.renew();
          assert.ok(sandbox.failure, name);
        }),
      ),
  );
});

testWith(procfs, "a spare, which nothing watches, ends when its server is killed", async () => {
  await using server = await startServer({ args: ["--demo", "--demo-devices", "5"] });
  const [spare] = await until(async () =>
    (await childrenOf(server.process.pid)).length && childrenOf(server.process.pid)
  );
  // It has rehearsed once its Worker is there and all its threads rest.
  await until(async () => {
    const before = await processorUseOf(spare);
    await delay(700);
    return before.ms > 0 && (await processorUseOf(spare)).turns === before.turns;
  });
  await server.stop("SIGKILL");
  await until(async () => !await isAlive(spare), "the spare to end");
});
