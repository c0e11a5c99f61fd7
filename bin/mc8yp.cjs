#!/usr/bin/env node
// The npm package's command: runs mc8yp on the runtime from the `deno` package. That dependency is listed as optional,
// as its own binaries are, because Deno would install an ordinary one into every checkout.
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");
const process = require("node:process");
const { isatty } = require("node:tty");

function fail(error) {
  console.error(`Cannot start mc8yp's runtime, the npm package "deno": ${error.message.split("\n")[0]}`);
  console.error("Install mc8yp-deno again with its optional dependencies, on macOS, Windows or Linux with glibc");
  process.exit(1);
}

function start() {
  const root = join(__dirname, "..");
  // An install from a git URL has no bundle.
  const isBuilt = existsSync(join(root, "dist", "mc8yp.js"));
  const file = (name) => join(root, isBuilt ? "dist" : "", name);
  const settings = ["--config", file("deno.json"), `--env-file=${file("runtime.env")}`];
  return spawn(
    require("deno/install_api.cjs").runInstall(),
    ["run", "-A", ...settings, file(isBuilt ? "mc8yp.js" : "main.ts"), ...process.argv.slice(2)],
    { stdio: "inherit", env: { ...process.env, MC8YP_LAUNCHER_PID: String(process.pid) } },
  );
}

try {
  const child = start();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      // A terminal sends Ctrl-C to both processes, and a second one would cut the shutdown short.
      if (signal !== "SIGINT" || !isatty(0)) child.kill(signal);
    });
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
} catch (error) {
  fail(error);
}
