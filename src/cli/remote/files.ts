import { dirname, join } from "node:path";
import { Failure, messageOf } from "../../core/mod.ts";
import { homeFolder } from "../../app/installation.ts";
import type { Invocation } from "../../app/invocation.ts";

/** A JSON file in the home folder that only its owner can read. */
export class PrivateFile<Value> {
  readonly #path: string;

  constructor({ variables }: Invocation, name: string) {
    this.#path = join(homeFolder(variables), name);
  }

  async read(): Promise<Value | undefined> {
    try {
      return JSON.parse(new TextDecoder().decode(await Deno.readFile(this.#path)));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      // The parser's message would quote the file, tokens and all.
      const reason = error instanceof SyntaxError ? "it is not JSON, so remove it" : messageOf(error);
      throw new Failure("STORE", `Cannot read ${this.#path}: ${reason}`);
    }
  }

  /** No other process changes the file while `change` runs, and readers see the old value or the new one whole. */
  async update(change: (value: Value | undefined) => Value | Promise<Value>): Promise<void> {
    await Deno.mkdir(dirname(this.#path), { recursive: true, mode: 0o700 });
    // The system lets go of this lock when its process dies.
    using lock = await Deno.open(`${this.#path}.lock`, { create: true, write: true, mode: 0o600 });
    await lock.lock(true);
    const text = JSON.stringify(await change(await this.read()), null, 2);
    await Deno.writeTextFile(`${this.#path}.new`, `${text}\n`, { mode: 0o600 });
    await Deno.rename(`${this.#path}.new`, this.#path);
  }
}
