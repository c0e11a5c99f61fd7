/** A real Gitea on loopback, with nothing that reaches the network. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "./needs.ts";
import { scratch, until } from "./program.ts";

/** Gitea refuses to run as root. */
const NOBODY = 65534;

const settings = (folder, port) =>
  `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
`;

/** Has the administrator `ada` and the user `bob`. `call` is the test's own way to the API, as `ada`. */
export async function startGitea() {
  const folder = scratch();
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  const config = join(folder.path, "app.ini");
  Deno.writeTextFileSync(config, settings(folder.path, port));
  const owner = Deno.uid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (owner.uid) { for (const path of [folder.path, config]) Deno.chownSync(path, NOBODY, NOBODY); }
  const command = (args, options) =>
    new Deno.Command(findProgram("gitea"), {
      args: [...args, "--config", config],
      cwd: folder.path,
      env: { HOME: folder.path, USER: "nobody", PATH: Deno.env.get("PATH") },
      clearEnv: true,
      ...owner,
      ...options,
    });
  async function run(...args) {
    const { success, stdout, stderr } = await command(args).output();
    const text = new TextDecoder().decode(Uint8Array.of(...stdout, ...stderr));
    assert.ok(success, text);
    return text;
  }

  await run("migrate");
  const accounts = {};
  for (const [user, ...more] of [["ada", "--admin"], ["bob"]]) {
    const password = `${user}-password-1`;
    const said = await run(
      ...["admin", "user", "create", "--username", user, "--password", password, "--email", `${user}@example.com`],
      ...["--must-change-password=false", "--access-token", "--access-token-scopes", "all", ...more],
    );
    accounts[user] = { user, password, token: /\b[\da-f]{40}\b/.exec(said)[0] };
  }
  probe.close();
  const server = command(["web"], { stdout: "null", stderr: "null" }).spawn();
  const url = `http://127.0.0.1:${port}`;
  async function call(method, path, body) {
    const headers = { authorization: `token ${accounts.ada.token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  async function stop() {
    server.kill("SIGKILL");
    await server.status;
    folder[Symbol.dispose]();
  }
  await until(() => call("GET", "/version").catch(() => {}), "Gitea to listen").catch(async (error) => {
    await stop();
    throw error;
  });
  return { url, accounts, call, [Symbol.asyncDispose]: stop };
}
