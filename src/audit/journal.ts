import { messageOf, newId } from "../core/mod.ts";
import type { Inverse } from "../platforms/mod.ts";
import { beginWrite, type CallRecord, finishWrite, type RequestRecord, saveCall, type Store } from "../store/mod.ts";
import type { Caller } from "../gate/caller.ts";
import { redactScript, withoutLiterals, withoutSecrets } from "./redact_text.ts";

/** Each one costs a pass over every text that is checked. */
const MAX_SECRETS = 200;

/** Where records go besides the store. */
export interface AuditSink {
  /** The write is not sent if this fails. */
  beforeWrite?(caller: Caller, call: CallRecord, write: RequestRecord): Promise<void>;
  onCall?(call: CallRecord, caller: Caller | undefined): void;
}

export interface CallFacts {
  tool: string;
  client: string;
  script?: string;
  plan?: string;
}

/** The audit record of one tool call. */
export class Journal {
  readonly id = newId("run");
  /** Writes that were sent, or about to be. */
  readonly writes: RequestRecord[] = [];
  /** All other requests. */
  readonly requests: RequestRecord[] = [];
  readonly devices = new Set<string>();
  /** Failures to record what had already happened. */
  readonly problems = new Set<string>();
  caller?: Caller;
  /** The run whose writes these are: another one's while a plan is applied. */
  runId = this.id;
  readonly #at = Date.now();
  readonly #start = performance.now();
  /** The latest secrets in this call's requests, which an error might repeat. */
  readonly #secrets = new Set<string>();
  #opened?: Promise<CallRecord>;

  constructor(readonly store: Store, readonly sinks: readonly AuditSink[], readonly facts: CallFacts) {}

  /** Records a write that is about to be sent, and throws if it cannot. Returns how to record its end. */
  async beginWrite(caller: Caller, record: RequestRecord): Promise<(inverses?: Inverse[]) => Promise<void>> {
    const key = { callId: this.id, runId: this.runId, seq: this.writes.push(record) - 1, owner: caller.principal.id };
    const call = await (this.#opened ??= this.#open());
    for (const sink of this.sinks) await sink.beforeWrite?.(caller, call, record);
    // Stored as unknown, which is the truth if this process dies.
    await beginWrite(this.store, key, { ...record, status: "unknown" });
    return (inverses) => finishWrite(this.store, key, record, inverses).catch((error) => this.#note(error));
  }

  /** Never throws: by now the call has happened. */
  async finish(status: CallRecord["status"], error?: string): Promise<void> {
    const secrets = new Set([...this.#secrets, ...this.caller?.authorizer.secrets() ?? []]);
    const call = this.#record(status, (script) => redactScript(script, secrets, this.#secrets.size > 0));
    // The quoted line of the script would bring back what was taken out of it.
    call.error = error && withoutSecrets(error.replace(/^( +at line \d+): .*/m, "$1"), secrets).slice(0, 2000);
    call.durationMs = Math.round((performance.now() - this.#start) * 10) / 10;
    await saveCall(this.store, this.caller?.principal.id ?? "", call, this.devices).catch((error) => this.#note(error));
    for (const sink of this.sinks) {
      sink.onCall?.({ ...call, requests: [...this.requests, ...this.writes] }, this.caller);
    }
  }

  noteSecrets(found: Iterable<string>): void {
    for (const secret of found) {
      this.#secrets.delete(secret);
      if (this.#secrets.add(secret).size > MAX_SECRETS) this.#secrets.delete(this.#secrets.values().next().value!);
    }
  }

  hideSecrets(text: string): string {
    return withoutSecrets(withoutSecrets(text, this.#secrets), this.caller?.authorizer.secrets() ?? []);
  }

  async #open(): Promise<CallRecord> {
    // Any literal may be a secret that only a later request gives away.
    const call = this.#record("running", withoutLiterals);
    try {
      await saveCall(this.store, this.caller?.principal.id ?? "", call, this.devices);
      return call;
    } catch (error) {
      this.#opened = undefined;
      throw error;
    }
  }

  #record(status: CallRecord["status"], redacted: (script: string) => string): CallRecord {
    const { script, ...facts } = this.facts;
    return {
      id: this.id,
      at: this.#at,
      user: this.caller?.principal.user ?? "",
      tenant: this.caller?.principal.tenantLabel ?? "",
      ...facts,
      script: script && redacted(script),
      status,
      requests: this.requests,
    };
  }

  #note(error: unknown): void {
    this.problems.add(`The audit record is incomplete. ${messageOf(error)}`);
  }
}
