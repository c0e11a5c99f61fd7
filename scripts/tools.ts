/** What the build scripts share. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { messageOf } from "../src/core/failure.ts";

export const ROOT: string = dirname(import.meta.dirname!);
export const DIST: string = join(ROOT, "dist");
export const OUT: string = join(ROOT, "out");

/** Runs a program to its end and returns its standard output. Throws, with all that it printed, when it fails. */
export async function run(command: string, args: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const output = await new Deno.Command(command, { args, cwd: ROOT, ...options }).output();
  const printed = new TextDecoder().decode(output.stdout);
  if (output.success) return printed;
  const complaints = options.stderr === "inherit" ? "" : new TextDecoder().decode(output.stderr);
  throw new Error(`Cannot run ${[command, ...args].join(" ")}\n${printed}${complaints}`);
}

export const deno = (args: string[], options?: Deno.CommandOptions): Promise<string> =>
  run(Deno.execPath(), args, options);

export const sha256 = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

/** Writes a release file's checksum beside it, as `sha256sum --check` reads it, and reports the file. */
export async function finishRelease(name: string): Promise<void> {
  const bytes = await Deno.readFile(join(OUT, name));
  await Deno.writeTextFile(join(OUT, `${name}.sha256`), `${sha256(bytes)}  ${name}\n`);
  console.log(`Wrote out/${name} (${(bytes.length / 1e6).toFixed(1)} MB)`);
}

/** A folder that is removed afterwards. */
export function scratchFolder(): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ prefix: "mc8yp-build-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}

/** Runs a task's work, and ends a failure with its message alone. */
export async function task(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(messageOf(error));
    Deno.exit(1);
  }
}
