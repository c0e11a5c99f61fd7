/** A store that commit 1d06883 wrote. Nothing here uses today's store code, which is what the tests are about. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { startTenant } from "../../src/simulator/mod.ts";
import released from "../fixtures/format_1.json" with { type: "json" };
import { basic } from "./program.ts";

export { released };

const KEY = hash("sha256", released.key, "buffer");
const DEFLATED = "z:";
const TIME_COLUMNS = ["at", "created_at", "expires_at", "used_at"];

/** What each table's sealed values are tied to. */
const contextOf = (table, row) =>
  table === "key_check" ? "key check" : table === "writes" || table === "results" ? row.owner : row.id;

/** AES-256-GCM, as nonce, tag and body in base64. A large text is deflated first. */
function reseal(sealed, context, newContext, change) {
  const mark = sealed.startsWith(DEFLATED) ? DEFLATED : "";
  const bytes = Buffer.from(sealed.slice(mark.length), "base64");
  const decipher = createDecipheriv("aes-256-gcm", KEY, bytes.subarray(0, 12));
  decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(12, 28));
  const opened = Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]);
  const text = Buffer.from(change((mark ? inflateRawSync(opened) : opened).toString()));
  return mark + seal(mark ? deflateRawSync(text) : text, newContext);
}

function seal(contents, context) {
  const nonce = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", KEY, nonce).setAAD(Buffer.from(context));
  const body = [cipher.update(contents), cipher.final()];
  return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString("base64");
}

/** The row of a pending plan, as the release would store it. Each step is a write to one object. */
export function pendingPlanRow(id, writes) {
  const model = released.tables.plans.find((plan) => plan.id === released.plans.pending);
  const steps = writes.map(({ method, deviceId, body, changes, reach, undoOf }, index) => {
    const path = `/inventory/managedObjects/${deviceId}`;
    const json = body && { kind: "json", text: JSON.stringify(body) };
    return {
      undoes: undoOf && { runId: undoOf, call: JSON.stringify({ method, path }) },
      request: { method, path, query: [], headers: { "content-type": "application/json" }, body: json },
      standIn: `new_000000_${index + 1}`,
      impact: { kind: method, deviceId, changes, reach, reversibility: body ? "reversible" : "irreversible" },
    };
  });
  const shown = steps.map(({ request: { method, path: target }, impact }, index) => (
    { ...impact, method, target, risk: "high", deviceName: writes[index].deviceName, changes: [] }
  ));
  const record = JSON.stringify({ ...JSON.parse(model.record), runId: id.replace("plan", "run"), steps: shown });
  const layers = [{ source: "the operator", deny: [], allow: [], disabled: [] }];
  return { ...model, id, record, sealed: seal(JSON.stringify({ steps, layers }), id) };
}

/** The name that the release gave to a login by token alone, which depends on the tenant's address. */
function tokenUser(url) {
  const { token, session } = released.tenant;
  return `token ${hash("sha256", JSON.stringify({ url, token, expiresAt: session.expiresAtMs })).slice(0, 12)}`;
}

/** The simulated tenant as the release left it, at a new address, with no request on record. */
export async function startReleasedTenant() {
  const { options, token, session, writes } = released.tenant;
  const tenant = await startTenant(options);
  tenant.state.sessions.set(token, { ...session });
  const headers = { authorization: basic(tenant.accounts.admin), "content-type": "application/json" };
  for (const { method, path, body } of writes) {
    const response = await fetch(tenant.url + path, { method, headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.text());
  }
  tenant.requests.length = 0;
  return tenant;
}

/**
 * Fills the database at `databaseUrl`, or else a new one in `home`, as if the release had used the tenant at `url` until
 * a minute ago. Returns the `env` that opens it, and the `audit` records that the release would print.
 */
export async function loadReleasedStore({ home, databaseUrl, url, morePlans = [] }) {
  const shiftMs = Date.now() - 60_000 - released.dumpedAt;
  const moved = (text) =>
    text.replaceAll(released.tenant.url, url).replaceAll(tokenUser(released.tenant.url), tokenUser(url));
  const statements = released.schema.map((sql) => [sql, []]);
  for (const [table, rows] of Object.entries(released.tables)) {
    for (const old of table === "plans" ? [...rows, ...morePlans] : rows) {
      const row = JSON.parse(moved(JSON.stringify(old)));
      for (const column of TIME_COLUMNS) if (row[column]) row[column] += shiftMs;
      if (table === "calls") row.record = JSON.stringify({ ...JSON.parse(row.record), at: row.at });
      if (old.sealed) row.sealed = reseal(old.sealed, contextOf(table, old), contextOf(table, row), moved);
      const places = Object.keys(row).map((_, index) => databaseUrl ? `$${index + 1}` : "?");
      statements.push([`insert into ${table} (${Object.keys(row)}) values (${places})`, Object.values(row)]);
    }
  }

  if (databaseUrl) {
    const client = new (await import("pg")).default.Client(databaseUrl);
    await client.connect();
    await using _ = { [Symbol.asyncDispose]: () => client.end() };
    for (const [sql, values] of statements) await client.query(sql, values);
  } else {
    using database = new DatabaseSync(join(home, "mc8yp.db"));
    database.exec("pragma journal_mode = wal; pragma synchronous = off");
    for (const [sql, values] of statements) database.prepare(sql).run(...values);
  }
  const audit = JSON.parse(moved(JSON.stringify(released.audit)))
    .map((record) => ({ ...record, at: new Date(Date.parse(record.at) + shiftMs).toISOString() }));
  return { env: { MC8YP_SECRET_KEY: released.key, MC8YP_DATABASE_URL: databaseUrl }, audit };
}
