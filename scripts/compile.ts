/** `deno task compile`: one binary for each core snapshot and system. */
import { cp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { Command, Option } from "commander";
import { binaryFlags } from "./binary_flags.ts";
import { prepareRelease, releaseName, specOption } from "./release.ts";
import { snapshotFile } from "./snapshots.ts";
import { keyringFile, type Target, TARGETS } from "./targets.ts";
import { deno, DIST, finishRelease, OUT, scratchFolder, task } from "./tools.ts";

/** Windows on Arm runs the x64 binary. */
const NAMES = TARGETS.map(({ name }) => name).filter((name) => name !== "windows-arm64");

async function compile(spec: string, target: Target): Promise<void> {
  // Out of the checkout, whose package.json and lock file would be embedded with all that they name.
  using stage = scratchFolder();
  const modules = (await readdir(DIST)).filter((file) => file.endsWith(".js") && file !== "child.js");
  // What no import leads to in plain text.
  const included = [
    ...modules.filter((file) => file !== "mc8yp.js"),
    ...[keyringFile(target), snapshotFile(spec), snapshotFile("dtm")],
    ...["LICENSE", "THIRD_PARTY_NOTICES.txt"],
  ];
  for (const file of ["deno.json", "mc8yp.js", ...included]) await cp(join(DIST, file), join(stage.path, file));
  const name = `${releaseName(spec)}-${target.name}${target.os === "win32" ? ".exe" : ""}`;
  await deno([
    ...["compile", "--no-check", "--target", target.triple, "--output", join(OUT, name), ...binaryFlags()],
    ...included.map((file) => `--include=${file}`),
    "mc8yp.js",
  ], { cwd: stage.path, stderr: "inherit" });
  await finishRelease(name);
}

const { spec: specs, target: names } = new Command("deno task compile").addOption(specOption())
  .addOption(new Option("--target <names...>", "the systems").choices(NAMES).default(NAMES, "all"))
  .parse().opts<{ spec: string[]; target: string[] }>();

await task(async () => {
  await prepareRelease(specs);
  for (const target of TARGETS.filter(({ name }) => names.includes(name))) {
    for (const spec of specs) await compile(spec, target);
  }
});
