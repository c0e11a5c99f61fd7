import { type Clock, messageOf, type NamedOwner, newId, oneLine } from "../core/mod.ts";
import type { Authorizer, Inverse } from "../platforms/mod.ts";
import { NOBODY, type PlanStatus, type Store } from "../store/mod.ts";
import { beginWrite, type CallRecord, finishWrite, type RequestRecord, saveCall, type WritePlace } from "./records.ts";
import { withoutSecrets } from "./redact_text.ts";

/** Each one costs a pass over every text that is checked. */
const MAX_SECRETS = 200;
const MAX_OWN_READS = 1000;

/** Where records go besides the store. */
export interface AuditSink {
  /** The write is not sent if this fails. */
  beforeWrite?(principal: NamedOwner, call: CallRecord, write: RequestRecord): Promise<void>;
  /** A plan has come to wait for a person, or to its end. */
  onPlan?(planId: string, status: PlanStatus): void;
  onCall?(call: CallRecord, principal: NamedOwner | undefined): void;
}

export interface AuditDeps {
  readonly store: Store;
  readonly clock: Clock;
  readonly sinks: readonly AuditSink[];
}

/** A write's row in the audit. */
export interface WriteEntry {
  place: WritePlace;
  /** Stores the record as it now is. It can be tried again. */
  finish(inverses?: Inverse[]): Promise<void>;
}

export type CallFacts = Readonly<Pick<CallRecord, "tool" | "client" | "script" | "args" | "plan" | "run" | "by">>;

let latest = { at: NaN, id: "" };

/** Records are listed by time and then by id, so within one millisecond each id is a little above the one before. */
function runIdAt(at: number): string {
  let id = newId("run");
  if (at === latest.at) {
    const above = BigInt(`0x${latest.id.slice(4)}`) + BigInt(`0x${id.slice(-10)}`) + 1n;
    id = `run_${BigInt.asUintN(64, above).toString(16).padStart(16, "0")}`;
  }
  latest = { at, id };
  return id;
}

/** The audit record of one call. */
export class Journal {
  readonly id: string;
  /** Writes that were sent, or about to be. */
  readonly writes: RequestRecord[] = [];
  /** All other requests. */
  readonly requests: RequestRecord[] = [];
  readonly devices = new Set<string>();
  /** By id, where a name is known that no write has. */
  readonly deviceNames = new Map<string, string | undefined>();
  undoes?: CallRecord["undoes"];
  /** Failures to record what had already happened. */
  readonly problems = new Set<string>();
  readonly #deps: AuditDeps;
  readonly #principal?: NamedOwner;
  readonly #authorizer?: Authorizer;
  readonly #at: number;
  readonly #start = performance.now();
  /** The latest secrets in this call's requests, which an error might repeat. */
  readonly #secrets = new Set<string>();
  #ownReads = 0;
  #opened?: Promise<CallRecord>;

  /** `caller` is absent where nobody is known to be calling. */
  constructor(deps: AuditDeps, readonly facts: CallFacts, caller?: { principal: NamedOwner; authorizer?: Authorizer }) {
    this.#deps = deps;
    this.#at = deps.clock.now();
    this.#principal = caller?.principal;
    this.#authorizer = caller?.authorizer;
    this.id = runIdAt(this.#at);
  }

  /** Records a write that is about to be sent, and throws if it cannot. `digest` is the same for the same request. */
  async beginWrite(record: RequestRecord, digest: string): Promise<WriteEntry> {
    const { store, sinks } = this.#deps;
    const owner = this.#principal!;
    const place = { callId: this.id, seq: this.writes.push(record) - 1 };
    const key = { ...place, runId: this.facts.run ?? this.id, owner };
    const call = await (this.#opened ??= this.#open());
    for (const sink of sinks) await sink.beforeWrite?.(owner, call, record);
    // Stored as unknown, which is the truth if this process dies.
    await beginWrite(store, key, { ...record, status: "unknown" }, digest);
    return { place, finish: (inverses) => finishWrite(store, key, record, inverses) };
  }

  /** Adds a request that was not sent as a write. The server's own reads can go on for days, so only the first count. */
  note(record: RequestRecord): void {
    if (!record.internal || ++this.#ownReads <= MAX_OWN_READS) this.requests.push(record);
  }

  /** `plan` is the one that the call made. Never throws: by now the call has happened. */
  async finish(status: CallRecord["status"], { error, plan }: { error?: string; plan?: string } = {}): Promise<void> {
    const call = this.#record(status);
    call.plan ??= plan;
    call.error = error && this.hideCredential(error).slice(0, 2000);
    call.durationMs = Math.round((performance.now() - this.#start) * 10) / 10;
    await this.#save(call).catch((error) => this.noteProblem(error));
    for (const sink of this.#deps.sinks) {
      sink.onCall?.({ ...call, requests: [...this.requests, ...this.writes] }, this.#principal);
    }
  }

  hideCredential(text: string): string {
    return withoutSecrets(text, this.#authorizer?.secrets() ?? []);
  }

  noteSecrets(found: Iterable<string>): void {
    for (const secret of found) {
      this.#secrets.delete(secret);
      if (this.#secrets.add(secret).size > MAX_SECRETS) this.#secrets.delete(this.#secrets.values().next().value!);
    }
  }

  hideSecrets(text: string): string {
    return this.hideCredential(withoutSecrets(text, this.#secrets));
  }

  async #open(): Promise<CallRecord> {
    const call = this.#record("running");
    try {
      await this.#save(call);
      return call;
    } catch (error) {
      this.#opened = undefined;
      throw error;
    }
  }

  #save(call: CallRecord): Promise<void> {
    const { devices, writes, deviceNames: names } = this;
    return saveCall(this.#deps.store, this.#principal ?? NOBODY, call, devices, {
      writes,
      names,
      isNew: !writes.length,
    });
  }

  #record(status: CallRecord["status"]): CallRecord {
    const { script, args, ...facts } = this.facts;
    return {
      id: this.id,
      at: this.#at,
      user: this.#principal?.user ?? "",
      tenant: this.#principal?.tenantLabel ?? "",
      ...facts,
      undoes: this.undoes,
      client: oneLine(facts.client, 100),
      script: script && this.hideCredential(script),
      args: args && Object.fromEntries(Object.entries(args).map(([name, text]) => [name, this.hideCredential(text)])),
      status,
      requests: this.requests,
    };
  }

  noteProblem(error: unknown): void {
    this.problems.add(`The audit record is incomplete. ${messageOf(error)}`);
  }
}
