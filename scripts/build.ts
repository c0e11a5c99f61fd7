/** `deno task build`: writes `dist/`, from which every package is made. `--for-tests` leaves that as it is. */
import { statSync } from "node:fs";
import { copyFile, cp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import project from "../deno.json" with { type: "json" };
import { copyKeyrings, licenceNotices, programPackages } from "./dependencies.ts";
import { checkGuest } from "./guest.ts";
import { withLateBuiltins } from "./late_builtins.ts";
import { ALL_SNAPSHOTS, copySnapshots, lackOf } from "./snapshots.ts";
import { deno, DIST, ROOT, scratchFolder, task } from "./tools.ts";

/** Split by itself: a sandbox starts sooner with none of the server's chunks, and most scripts need no parser. */
const WORKER = "src/sandbox/child/worker.ts";

/** Files that stand alone. */
const SINGLE_FILES = {
  "child.js": "src/sandbox/child/child.ts",
  "keyring.js": "scripts/bundle/keyring.ts",
  "mcp_shims.js": "scripts/bundle/mcp_shims.ts",
};

/** Imports that the bundle takes from a file of its own. An import map would not reach those made within a package. */
const REPLACED = {
  "@napi-rs/keyring": "./keyring.js",
  "@modelcontextprotocol/server/_shims": "./mcp_shims.js",
};

/**
 * At each start the runtime reads every module that an `import()` names in plain text, needed or not. This hides the
 * large ones. The others stay in view, so that a running server has them even if its files are replaced.
 */
const withoutLookAhead = (code: string, folder: string): string =>
  code.replace(
    /import\(("(\.\/[\w-]+-\w{8}\.js)")\)/g,
    (call, quoted, file) => statSync(join(folder, file)).size > 2 ** 17 ? `import(String(${quoted}))` : call,
  );

async function bundle(folder: string): Promise<void> {
  const command = ["bundle", "--quiet", "--minify"];
  const externals = Object.keys(REPLACED).map((name) => `--external=${name}`);
  await deno([...command, ...externals, "--code-splitting", "--outdir", folder, "main.ts"]);
  await rename(join(folder, "main.js"), join(folder, "mc8yp.js"));
  for (const file of await readdir(folder)) {
    const code = await readFile(join(folder, file), "utf8");
    const redirected = Object.entries(REPLACED).reduce(
      (text, [name, own]) => text.replace(new RegExp(`(?<=from ?|import\\()"${name}"`, "g"), `"${own}"`),
      code,
    );
    await writeFile(join(folder, file), withLateBuiltins(withoutLookAhead(redirected, folder)));
  }
  await deno([...command, "--code-splitting", "--outdir", folder, WORKER]);
  for (const [file, source] of Object.entries(SINGLE_FILES)) await deno([...command, "-o", join(folder, file), source]);
}

await task(async () => {
  checkGuest();
  using stage = scratchFolder();
  await bundle(stage.path);
  const packages = await programPackages(["main.ts", WORKER]);
  await copyKeyrings(packages, stage.path);
  await copySnapshots(stage.path);
  await writeFile(join(stage.path, "THIRD_PARTY_NOTICES.txt"), await licenceNotices(packages));
  for (const file of ["LICENSE", "runtime.env"]) await copyFile(join(ROOT, file), join(stage.path, file));
  // A plain `deno run` finds this in place of the checkout's settings, and so needs no package.
  await writeFile(join(stage.path, "deno.json"), JSON.stringify({ unstable: project.unstable, lock: false }));

  const isForTests = Deno.args.includes("--for-tests");
  const folder = isForTests ? join(ROOT, ".test-build") : DIST;
  await rm(folder, { recursive: true, force: true });
  await cp(stage.path, folder, { recursive: true });
  if (isForTests) return;
  console.log(`Built mc8yp ${project.version} in dist/`);
  const lack = lackOf(ALL_SNAPSHOTS, DIST);
  if (lack) {
    console.warn(`It runs with the built-in description of everyday operations, but cannot be released: ${lack}`);
  }
});
