/** Runs a `buildah` container of the image and calls `/mcp`: `image.ts CONTAINER MANIFEST`. It takes ports 80 and 3000. */
import assert from "node:assert/strict";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startPlatform, startTenant } from "../../src/simulator/mod.ts";
import { run, scratchFolder } from "../tools.ts";
import { answers, openSession, step, until, useTools } from "./session.ts";

const [container, manifestFile] = Deno.args as [string, string];
const { Entrypoint, Cmd } = JSON.parse(await run("buildah", ["inspect", container])).Docker.config;

/** The image's own command and user, with the one capability that Cumulocity grants. */
function commandLine(env: Record<string, string>, options: string[], args: string[] = Cmd): string[] {
  const variables = Object.entries(env).flatMap((entry) => ["--env", entry.join("=")]);
  return ["run", ...variables, ...options, container, "--", ...Entrypoint, ...args];
}

const descendantsOf = (pid: number): number[] =>
  [...Deno.readDirSync(`/proc/${pid}/task`)]
    .flatMap(({ name }) => Deno.readTextFileSync(`/proc/${pid}/task/${name}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendantsOf(Number(child))]);

async function serve(port: number, args: string[], use: () => Promise<void>): Promise<void> {
  const buildah = new Deno.Command("buildah", { args, stdin: "null", stdout: "null" }).spawn();
  const statusOf = (pid: number): string => Deno.readTextFileSync(`/proc/${pid}/status`);
  const server = () => descendantsOf(buildah.pid).find((pid) => /^Name:\tdeno$/m.test(statusOf(pid)))!;
  try {
    await step(`it answers on port ${port}, not as root, with one capability`, async () => {
      await until("the container answers", () => answers(`http://127.0.0.1:${port}/health`));
      assert.match(statusOf(server()), /^Uid:\t65532\t65532\t.*^CapEff:\t0+400$/ms);
    });
    await use();
  } finally {
    Deno.kill(server(), "SIGTERM");
  }
  await step("SIGTERM ends it with exit code 0", async () => assert.equal((await buildah.status).code, 0));
}

async function callMcp(url: string, login: string): Promise<void> {
  const requestInit = { headers: { authorization: `Basic ${btoa(login)}` } };
  await using session = await openSession(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  await useTools(session);
}

console.log("As a plain server");
await using tenant = await startTenant();
const { admin } = tenant.accounts;
await serve(
  3000,
  commandLine({ C8Y_HOST: tenant.url }, []),
  () => callMcp("http://127.0.0.1:3000/mcp", `${admin.user}:${admin.password}`),
);

console.log("As a microservice behind the platform's proxy, with no folder to write to");
const manifest = JSON.parse(await Deno.readTextFile(manifestFile));
await using platform = await startPlatform({ tenants: [{}], manifest });
platform.routeTo("http://127.0.0.1:80");
using empty = scratchFolder();
const readOnly = ["/data", "/tmp"].flatMap((folder) => ["--volume", `${empty.path}:${folder}:ro`]);
const env = { ...platform.env, SERVER_PORT: "80", MEMORY_LIMIT: manifest.resources.memory };
const { tenantId, accounts: { admin: { user, password } } } = platform.tenants[0]!;
await serve(
  80,
  commandLine(env, readOnly),
  () => callMcp(platform.url + manifest.exposeMcpServers[0].url, `${tenantId}/${user}:${password}`),
);

await step("the keyring's native part loads, and finds no Secret Service", async () => {
  await assert.rejects(run("buildah", commandLine({ MC8YP_KEYRING: "on" }, [], ["creds", "list"])), /zbus error/);
});
