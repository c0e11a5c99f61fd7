/** `deno task pack`: the npm package's tarball, which plain `npm pack` would make even without the snapshots. */
import { execSync } from "node:child_process";
import { SPECS } from "../src/platforms/cumulocity/specs/snapshots.ts";
import { prepareRelease } from "./release.ts";
import { finishRelease, ROOT, task } from "./tools.ts";

await task(async () => {
  await prepareRelease(SPECS);
  // Through a shell, since npm is a batch file on Windows.
  const name = execSync("npm pack --loglevel error --pack-destination out", { cwd: ROOT, encoding: "utf8" });
  await finishRelease(name.trim());
});
