import { type Clock, messageOf, type NamedOwner, newId, oneLine } from "../core/mod.ts";
import type { Authorizer, Inverse } from "../platforms/mod.ts";
import { NOBODY, type Store } from "../store/mod.ts";
import { beginWrite, type CallRecord, finishWrite, type RequestRecord, saveCall } from "./records.ts";
import { redactScript, withoutLiterals, withoutSecrets } from "./redact_text.ts";

/** Each one costs a pass over every text that is checked. */
const MAX_SECRETS = 200;

/** Where records go besides the store. */
export interface AuditSink {
  /** The write is not sent if this fails. */
  beforeWrite?(principal: NamedOwner, call: CallRecord, write: RequestRecord): Promise<void>;
  onCall?(call: CallRecord, principal: NamedOwner | undefined): void;
}

export interface AuditDeps {
  readonly store: Store;
  readonly clock: Clock;
  readonly sinks: readonly AuditSink[];
}

export type CallFacts = Readonly<Pick<CallRecord, "tool" | "client" | "script" | "plan" | "run" | "by">>;

/** The audit record of one call. */
export class Journal {
  readonly id = newId("run");
  /** Writes that were sent, or about to be. */
  readonly writes: RequestRecord[] = [];
  /** All other requests. */
  readonly requests: RequestRecord[] = [];
  readonly devices = new Set<string>();
  /** Failures to record what had already happened. */
  readonly problems = new Set<string>();
  readonly #deps: AuditDeps;
  readonly #principal?: NamedOwner;
  readonly #authorizer?: Authorizer;
  readonly #at: number;
  readonly #start = performance.now();
  /** The latest secrets in this call's requests, which an error might repeat. */
  readonly #secrets = new Set<string>();
  #opened?: Promise<CallRecord>;

  /** `caller` is absent where nobody is known to be calling. */
  constructor(deps: AuditDeps, readonly facts: CallFacts, caller?: { principal: NamedOwner; authorizer?: Authorizer }) {
    [this.#deps, this.#at, this.#principal, this.#authorizer] = [
      deps,
      deps.clock.now(),
      caller?.principal,
      caller?.authorizer,
    ];
  }

  /** Records a write that is about to be sent, and throws if it cannot. Returns how to record its end. */
  async beginWrite(record: RequestRecord): Promise<(inverses?: Inverse[]) => Promise<void>> {
    const { store, sinks } = this.#deps;
    const owner = this.#principal!;
    const key = { callId: this.id, runId: this.facts.run ?? this.id, seq: this.writes.push(record) - 1, owner };
    const call = await (this.#opened ??= this.#open());
    for (const sink of sinks) await sink.beforeWrite?.(owner, call, record);
    // Stored as unknown, which is the truth if this process dies.
    await beginWrite(store, key, { ...record, status: "unknown" });
    return (inverses) => finishWrite(store, key, record, inverses).catch((error) => this.#note(error));
  }

  /** `plan` is the one that the call made. Never throws: by now the call has happened. */
  async finish(status: CallRecord["status"], { error, plan }: { error?: string; plan?: string } = {}): Promise<void> {
    const secrets = new Set([...this.#secrets, ...this.#authorizer?.secrets() ?? []]);
    const call = this.#record(status, (script) => redactScript(script, secrets, this.#secrets.size > 0));
    call.plan ??= plan;
    // The quoted line of the script would bring back what was taken out of it.
    call.error = error && withoutSecrets(error.replace(/^( +at line \d+): .*/m, "$1"), secrets).slice(0, 2000);
    call.durationMs = Math.round((performance.now() - this.#start) * 10) / 10;
    await this.#save(call).catch((error) => this.#note(error));
    for (const sink of this.#deps.sinks) {
      sink.onCall?.({ ...call, requests: [...this.requests, ...this.writes] }, this.#principal);
    }
  }

  noteSecrets(found: Iterable<string>): void {
    for (const secret of found) {
      this.#secrets.delete(secret);
      if (this.#secrets.add(secret).size > MAX_SECRETS) this.#secrets.delete(this.#secrets.values().next().value!);
    }
  }

  hideSecrets(text: string): string {
    return withoutSecrets(withoutSecrets(text, this.#secrets), this.#authorizer?.secrets() ?? []);
  }

  async #open(): Promise<CallRecord> {
    // Any literal may be a secret that only a later request gives away.
    const call = this.#record("running", withoutLiterals);
    try {
      await this.#save(call);
      return call;
    } catch (error) {
      this.#opened = undefined;
      throw error;
    }
  }

  #save(call: CallRecord): Promise<void> {
    return saveCall(this.#deps.store, this.#principal ?? NOBODY, call, this.devices);
  }

  #record(status: CallRecord["status"], redacted: (script: string) => string): CallRecord {
    const { script, ...facts } = this.facts;
    return {
      id: this.id,
      at: this.#at,
      user: this.#principal?.user ?? "",
      tenant: this.#principal?.tenantLabel ?? "",
      ...facts,
      client: oneLine(facts.client, 100),
      script: script && redacted(script),
      status,
      requests: this.requests,
    };
  }

  #note(error: unknown): void {
    this.problems.add(`The audit record is incomplete. ${messageOf(error)}`);
  }
}
