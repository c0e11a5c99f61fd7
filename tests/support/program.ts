/** Starts the real program as users do. `MC8YP_TEST_MAIN` names a bundle to test in place of the source. */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { OPENAPI_DIR } from "./needs.ts";

export const ROOT = resolve(import.meta.dirname, "..", "..");
const bundle = Deno.env.get("MC8YP_TEST_MAIN");
export const COMMAND = bundle
  ? [
    Deno.execPath(),
    "run",
    "-A",
    "--no-config",
    "--unstable-worker-options",
    "--unstable-no-legacy-abort",
    resolve(bundle),
  ]
  : [Deno.execPath(), "run", "-A", "--config", join(ROOT, "deno.json"), join(ROOT, "main.ts")];

/** A folder that is removed afterwards. */
export function scratch() {
  const path = Deno.makeTempDirSync({ prefix: "mc8yp-test-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Never the developer's own tenants, keyring or store, and never a download. */
export function environment({ tenant, account = tenant?.accounts.admin, home, env }) {
  const kept = ["PATH", "HOME", "DENO_DIR", "XDG_CACHE_HOME", "LOCALAPPDATA", "SystemRoot"].filter((name) =>
    Deno.env.has(name)
  );
  const all = {
    ...Object.fromEntries(kept.map((name) => [name, Deno.env.get(name)])),
    NO_COLOR: "1",
    DENO_NO_UPDATE_CHECK: "1",
    MC8YP_KEYRING: "off",
    MC8YP_HOME: home,
    MC8YP_OPENAPI_DIR: OPENAPI_DIR ?? home,
    ...tenant &&
      { C8Y_HOST: tenant.url, C8Y_TENANT: tenant.tenantId, C8Y_USER: account.user, C8Y_PASSWORD: account.password },
    ...env,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** Waits until `check` gives something, and returns it. */
export async function until(check, what = String(check)) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await delay(10)) {
    const value = await check();
    if (value) return value;
  }
  assert.fail(`Waited in vain for ${what}`);
}

/** Options: `tenant`, `account`, `home`, `env`, `cwd`, and `wrap` to change the command line. */
export function spawn(args, { wrap = (line) => line, cwd, ...options } = {}) {
  const own = options.home ? undefined : scratch();
  const home = options.home ?? own.path;
  const [command, ...rest] = wrap([...COMMAND, ...args]);
  const env = environment({ ...options, home });
  const process = new Deno.Command(command, {
    args: rest,
    cwd,
    env,
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const running = { process, home, stdout: "", stderr: "", input: process.stdin.getWriter() };
  const collect = async (name) => {
    for await (const text of process[name].pipeThrough(new TextDecoderStream())) running[name] += text;
  };
  running.ended = Promise.all([process.status, collect("stdout"), collect("stderr")]).then(([{ code }]) =>
    running.code = code
  );
  running.type = (text) => running.input.write(new TextEncoder().encode(text));
  running.stop = async (signal = "SIGTERM") => {
    await Promise.try(() => process.kill(signal)).catch(() => {});
    await running.input.close().catch(() => {});
    return running.ended;
  };
  running[Symbol.asyncDispose] = async () => {
    await running.stop();
    own?.[Symbol.dispose]();
  };
  return running;
}

/** Runs a command to its end, with `stdin` piped in. */
export async function cli(args, { stdin = "", ...options } = {}) {
  await using running = spawn(args, options);
  await running.type(stdin).then(() => running.input.close()).catch(() => {});
  return { code: await running.ended, stdout: running.stdout, stderr: running.stderr };
}

/** Runs a command in a pseudo-terminal (with util-linux `script`), typing each answer once its prompt has appeared. */
export async function inTerminal(args, answers, options = {}) {
  const quoted = (line) => line.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  await using running = spawn(args, {
    ...options,
    wrap: (line) => ["script", "-qec", `stty cols 160; ${quoted(line)}`, "/dev/null"],
  });
  for (const [prompt, answer] of answers) {
    await until(() => running.stdout.includes(prompt) || running.code !== undefined, prompt);
    assert.ok(running.stdout.includes(prompt), running.stdout);
    await running.type(`${answer}\r`);
  }
  return { code: await running.ended, screen: running.stdout };
}

/** `mc8yp serve` on a free port. `url` has no path. */
export async function startServer({ args = [], ...options } = {}) {
  const running = spawn(["serve", ...args.includes("--port") ? [] : ["--port", "0"], ...args], options);
  const port = () => /at http:\/\/\S+:(\d+)\/mcp/.exec(running.stderr + running.stdout)?.[1];
  await until(() => port() || running.code !== undefined, "the server to listen");
  assert.ok(port(), running.stderr);
  return Object.assign(running, { url: `http://127.0.0.1:${port()}` });
}

export const basic = ({ user, password }, tenantId) =>
  `Basic ${btoa(`${tenantId ? `${tenantId}/` : ""}${user}:${password}`)}`;

/** Any replica may pick up an approved plan. These stand still until `work` has ended, so that it is none of them. */
export async function whileFrozen(servers, work) {
  for (const { process } of servers) process.kill("SIGSTOP");
  try {
    return await work();
  } finally {
    for (const { process } of servers) process.kill("SIGCONT");
  }
}
