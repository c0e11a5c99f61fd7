import { Buffer } from "node:buffer";
import { counted, oneLine, within } from "../core/mod.ts";
import type { AuditSink } from "../gate/mod.ts";
import type { CallRecord } from "../store/mod.ts";

const GATHER_MS = 50;
const MAX_WAITING_LINES = 20_000;

/** JSON lines on standard error. They are written in the background, so that a slow reader holds up no call. */
export class ServerLog implements AuditSink, AsyncDisposable {
  #lines: string[] = [];
  #dropped = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #writing?: Promise<void>;

  readonly info = (message: string): void => this.#say("info", message);
  readonly error = (message: string): void => this.#say("error", message);

  /** No script, path or error text: those are in the audit, under the run's id. */
  onCall({ id, tool, status, user, tenant, client, plan, durationMs, requests }: CallRecord): void {
    const level = status === "failed" || status === "refused" ? "warn" : "info";
    const facts = { run: id, tool, status, user, tenant, client, plan, durationMs, requests: requests.length };
    this.#add({ level, message: "call", ...facts });
    this.#timer ??= setTimeout(() => this.#flush(), GATHER_MS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await within(1000, this.#flush());
  }

  #say(level: string, message: string): void {
    this.#add({ level, message });
    this.#flush();
  }

  #add(fields: Record<string, unknown>): void {
    if (this.#lines.length >= MAX_WAITING_LINES) this.#dropped++;
    else this.#lines.push(oneLine(JSON.stringify({ time: new Date().toISOString(), ...fields }), Infinity));
  }

  #flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // A log that has been closed must not take the server with it.
    return this.#writing ??= this.#write().catch(() => {}).finally(() => {
      this.#writing = undefined;
      if (this.#lines.length) this.#flush();
    });
  }

  async #write(): Promise<void> {
    while (this.#lines.length) {
      let bytes = Buffer.from(`${this.#lines.splice(0).join("\n")}\n`);
      if (this.#dropped) {
        this.#add({ level: "error", message: `Dropped ${counted(this.#dropped, "line")}: the log is read too slowly` });
        this.#dropped = 0;
      }
      while (bytes.length) bytes = bytes.subarray(await Deno.stderr.write(bytes));
    }
  }
}
