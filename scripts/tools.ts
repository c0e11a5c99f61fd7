/** What the build scripts share. */
import { dirname } from "node:path";
import { messageOf } from "../src/api/failure.ts";

export const ROOT: string = dirname(import.meta.dirname!);

/** Runs a program to its end and returns its standard output. Throws, with all that it printed, when it fails. */
export async function run(command: string, args: string[], options: Deno.CommandOptions = {}): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(command, { args, cwd: ROOT, ...options }).output();
  const [printed, complaints] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (!success) throw new Error(`Cannot run ${[command, ...args].join(" ")}\n${printed}${complaints}`);
  return printed!;
}

export const deno = (args: string[], options?: Deno.CommandOptions): Promise<string> =>
  run(Deno.execPath(), args, options);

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
