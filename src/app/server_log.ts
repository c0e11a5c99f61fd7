import { Buffer } from "node:buffer";
import { counted, oneLine, pause, within } from "../core/mod.ts";
import type { AuditSink, CallRecord } from "../audit/mod.ts";

const GATHER_MS = 50;
const MAX_WAITING_LINES = 20_000;

/** JSON lines on standard error. They are written in the background, so that a slow reader holds up no call. */
export class ServerLog implements AuditSink, AsyncDisposable {
  #lines: string[] = [];
  #dropped = 0;
  #writing?: Promise<void>;

  readonly info = (message: string): void => this.#add({ level: "info", message });
  readonly error = (message: string): void => this.#add({ level: "error", message });

  /** No script, path or error text: those are in the audit, under the run's id. */
  onCall({ id, tool, status, user, tenant, client, plan, durationMs, requests }: CallRecord): void {
    const level = status === "failed" || status === "refused" ? "warn" : "info";
    const facts = { run: id, tool, status, user, tenant, client, plan, durationMs, requests: requests.length };
    this.#add({ level, message: "call", ...facts }, GATHER_MS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await within(1000, Promise.resolve(this.#writing));
  }

  #add(fields: Record<string, unknown>, gatherMs = 0): void {
    if (this.#lines.length >= MAX_WAITING_LINES) this.#dropped++;
    else this.#lines.push(oneLine(JSON.stringify({ time: new Date().toISOString(), ...fields }), Infinity));
    this.#writing ??= this.#write(gatherMs);
  }

  async #write(gatherMs: number): Promise<void> {
    await (gatherMs && pause(gatherMs));
    while (this.#lines.length) {
      let bytes = Buffer.from(`${this.#lines.splice(0).join("\n")}\n`);
      if (this.#dropped) this.error(`Dropped ${counted(this.#dropped, "line")}: the log is read too slowly`);
      this.#dropped = 0;
      // A log that has been closed must not take the server with it.
      while (bytes.length) bytes = bytes.subarray(await Deno.stderr.write(bytes).catch(() => Infinity));
    }
    this.#writing = undefined;
  }
}
