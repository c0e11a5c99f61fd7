import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { launchArguments } from "../sandbox/host/launch.ts";
import { homeFolder, installationOf } from "./installation.ts";

const ROOT = resolve("Jo's apps, old");
const BAN = "--disallow-code-generation-from-strings";
const installed = (main, isCompiled, variables = {}) =>
  installationOf(pathToFileURL(join(ROOT, main)).href, variables, isCompiled);
const sandboxArguments = ({ launch }) => launchArguments(launch, 100 * 2 ** 20, false);

Deno.test("a compiled binary starts itself as the sandbox, and has the ban on code from strings built in", () => {
  const installation = installed("mc8yp.js", true);
  assert.deepEqual(installation.self, [Deno.execPath()]);
  assert.equal(installation.embedded, join(ROOT, "openapi"));
  assert.deepEqual(sandboxArguments(installation), ["__sandbox", String(124 * 2 ** 20)]);
  const { DENO_V8_FLAGS } = parseEnv(readFileSync(new URL("../../runtime.env", import.meta.url), "utf8"));
  assert.ok(DENO_V8_FLAGS.split(",").includes(BAN));
});

Deno.test("the sandbox of a bundle or a checkout may only read the program, and has a heap limit", () => {
  for (const [main, child] of [["mc8yp.js", "child.js"], ["main.ts", "src/sandbox/child/child.ts"]]) {
    const args = sandboxArguments(installed(main, false));
    assert.deepEqual(args.slice(-3), [join(ROOT, child), "__sandbox", String(124 * 2 ** 20)]);
    assert.deepEqual(args.filter((arg) => /^(-A|--allow)/.test(arg)), [`--allow-read=${ROOT.replaceAll(",", ",,")}`]);
    assert.match(args.join(" "), new RegExp(`--max-old-space-size=85,\\S*${BAN}`));
  }
});

Deno.test("a sandbox gets no credential, proxy or runtime flag from the server's environment", () => {
  const variables = { C8Y_PASSWORD: "secret", HTTPS_PROXY: "secret", DENO_V8_FLAGS: "secret", SystemRoot: "C:\\Win" };
  for (const isCompiled of [true, false]) {
    const passed = installed("mc8yp.js", isCompiled, variables).launch.variables;
    assert.doesNotMatch(JSON.stringify(passed), /secret/);
    assert.equal(passed.SystemRoot, "C:\\Win");
  }
});

Deno.test("state lives in each system's data folder, unless MC8YP_HOME names another", () => {
  assert.equal(homeFolder({ LOCALAPPDATA: "local" }, "windows"), join("local", "mc8yp"));
  assert.equal(homeFolder({}, "darwin"), join(homedir(), "Library", "Application Support", "mc8yp"));
  assert.equal(homeFolder({ XDG_DATA_HOME: "" }, "linux"), join(homedir(), ".local", "share", "mc8yp"));
  assert.equal(homeFolder({ MC8YP_HOME: " ~/state " }, "linux"), `${homedir()}/state`);
});
