import type { Kysely } from "kysely";

/** Whose a row is. `tenant` is the platform's address, a space and the tenant's id. */
export interface OwnerColumns {
  tenant: string;
  user_name: string;
}

/** Times are milliseconds since 1970. `record` columns are JSON; `sealed` columns are encrypted JSON, and listed in `SEALED`. */
export interface Tables {
  migrations: { version: number };
  /** What holds for every process that uses the store, such as how long records are kept. */
  settings: { name: string; value: number };
  /** One row for each call. `run_id` is the run whose plan it is about. `audit/summary.ts` has the rest. */
  calls: OwnerColumns & {
    id: string;
    at: number;
    run_id: string | null;
    record: string;
    sealed: string | null;
    client: string;
    weight: number;
    outcome: string | null;
    /** Set where it only read, and of one device. Other calls have rows in `call_devices`. */
    device: string | null;
    /** The run that it takes back. */
    undoes: string | null;
    summary: string;
  };
  /** The devices that a call concerns, with the call's time. A run also has those that its plan wrote to. */
  call_devices: OwnerColumns & {
    at: number;
    call_id: string;
    device: string;
    name: string | null;
    folded_name: string | null;
  };
  /** One row for each write, made before it is sent. `run_id` is the run that asked for it; `sealed` is its inverse. */
  writes: OwnerColumns & {
    call_id: string;
    seq: number;
    run_id: string;
    at: number;
    seal_context: string;
    record: string;
    sealed: string | null;
    /** Its body and the values that it changed, sealed. */
    contents: string | null;
    /** The same for the same request. */
    digest: string | null;
  };
  /** `sealed` holds the rules that it was made under. That and `credential` are emptied when it ends. */
  plans: OwnerColumns & {
    id: string;
    status: string;
    created_at: number;
    started_at: number | null;
    /** When it lapses in its present status. */
    expires_at: number;
    /** Counts the decisions about it, so that an executor notices each. */
    revision: number;
    /** What the last decision asks of the executor, until that is done. */
    directive: string | null;
    approver: string | null;
    ending: string | null;
    /** The executor that has it, until `lease_until`. */
    holder: string | null;
    lease_until: number;
    /** The OAuth grant or bound client whose credential it uses. */
    granted_by: string | null;
    record: string;
    sealed: string | null;
    credential: string | null;
  };
  /** `shown`, `secret` and `outcome` are sealed. `secret` has the request, and is emptied when the plan ends. */
  steps: {
    plan_id: string;
    number: number;
    at: number;
    status: string;
    /** Names one try at sending it, so that only that try can record its end. */
    attempt: string | null;
    shown: string;
    secret: string | null;
    outcome: string | null;
  };
  decisions: { plan_id: string; revision: number; at: number; record: string };
  /** Questions that a client has not answered yet, by a digest of the call that led to them. */
  questions: { id: string; expires_at: number; sealed: string };
  /** Values that were too large to show. */
  results: OwnerColumns & { run_id: string; seal_context: string; at: number; bytes: number; sealed: string };
  /** One that is still arriving has no name. */
  files: OwnerColumns & { id: string; name: string | null; bytes: number; created_at: number; expires_at: number };
  /** Which plans send a file. `source` is its id, or its path in a folder. */
  file_needs: { source: string; plan_id: string };
  /** The CSV and XLSX files that scripts have saved, as they were then. */
  saved_tables: { source: string; sha256: string; made_from: "rows" | "text" };
  file_chunks: { file_id: string; seq: number; sealed: Uint8Array };
  /** What only the database's own key can open. */
  key_check: { id: number; sealed: string };
  /** Platform credentials. `person` is the owner of one that came from the login form. */
  logins: { id: string; person: string | null; sealed: string };
  /** Browsers that are signed in, by the hash of their cookie. `approver_role` is the one that the person last held. */
  sessions: { hash: string; login_id: string; expires_at: number; approver_role: string | null };
  /** An identity provider's tokens, encrypted under a key that only their credential holds. */
  sign_ons: { id: string; tokens: string; renewing_until: number };
  /** One that is bound to an account has a login and an owner. One that nobody has let in yet expires. */
  clients: {
    id: string;
    created_at: number;
    expires_at: number | null;
    login_id: string | null;
    owner: string | null;
    record: string;
  };
  /** What a client was allowed. `used_at` is when it last got a token. Revoking deletes the row. */
  grants: {
    id: string;
    client_id: string;
    login_id: string;
    owner: string;
    consent: string;
    scopes: string;
    created_at: number;
    used_at: number | null;
    /** The browser and address from which the person consented. */
    origin: string | null;
    expires_at: number;
  };
  /** Codes and refresh tokens, by hash. A spent one stays until it expires, so that its reuse is noticed. */
  vouchers: {
    hash: string;
    grant_id: string;
    spent: number;
    expires_at: number;
    record: string;
    /** With the token itself, this gives its successor. */
    salt: string | null;
    reusable_until: number | null;
  };
  /** `record` is the public key and `sealed` the private one. A key that has been replaced expires. */
  signing_keys: { id: string; created_at: number; expires_at: number | null; record: string; sealed: string };
  /** Counts for the limits on logins and registrations. */
  attempts: { id: string; tally: number; expires_at: number };
}

export interface Database {
  db: Kysely<Tables>;
  /** The same database; a statement returns only once it would survive a power cut. */
  durable: Kysely<Tables>;
  /** Where a commit now and then must wait for all earlier ones to be copied into place: copies them now. */
  checkpoint?(): Promise<unknown>;
  close(): Promise<void>;
}
