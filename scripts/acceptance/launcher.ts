/** Checks how the npm launcher ends: `launcher.ts COMMAND`. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { scratchFolder } from "../tools.ts";
import { answers, step, until } from "./session.ts";

for (const signal of ["SIGTERM", "SIGINT", "SIGKILL"] as const) {
  await step(`${signal} to the launcher ends the server`, async () => {
    using home = scratchFolder();
    const env = { ...Deno.env.toObject(), MC8YP_HOME: home.path };
    const launcher = spawn(Deno.args[0]!, ["serve", "--demo", "--port", "0"], { env });
    let log = "";
    launcher.stderr.on("data", (chunk) => log += chunk);
    const origin = () => / at (\S+)\/mcp/.exec(log)?.[1];
    await until("the server answers", async () => Boolean(origin()) && await answers(`${origin()}/health`));
    const exited = once(launcher, "exit");
    Deno.kill(launcher.pid!, signal);
    assert.deepEqual(await exited, signal === "SIGKILL" ? [null, signal] : [0, null]);
    // The server holds the other end of the pipe for as long as it lives.
    await until("the server has gone", () => launcher.stderr.readableEnded);
  });
}
