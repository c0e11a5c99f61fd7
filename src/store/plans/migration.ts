/** In the first format a plan was one record with one sealed list of requests, and its outcomes were in `writes`. */
import { setTimeout as letOthersRun } from "node:timers/promises";
import { type Kysely, sql } from "kysely";
import { Failure, RISKS } from "../../core/mod.ts";
import type { Seal } from "../seal.ts";
import type { Tables } from "../tables.ts";

interface OldStep {
  request: { method: string; path: string };
  impact: { detail?: string; changes?: { field: string; before?: unknown; after: unknown }[]; reversibility: string };
  undoes?: { runId: string };
}

/** Those that were under way were promised never to go on. */
const ENDINGS: Record<string, string> = {
  applying: "Its server stopped",
  interrupted: "Its server stopped",
  stopped: "It stopped",
  drifted: "The platform had changed since it was made",
};

/** The first release let a gateway with a key of its own share the data folder of stdio. */
function openOrExplain(seal: Seal, sealed: string, context: string): string {
  try {
    return seal.open(sealed, context);
  } catch (cause) {
    const message = "It was not upgraded, since it holds data under another key. Give the MC8YP_SECRET_KEY that it " +
      "was used with. If it was also used without one, add the text of the file secret.key as MC8YP_OLD_SECRET_KEY, " +
      "and run mc8yp store change-key";
    throw new Failure("STORE", message, { cause });
  }
}

/** Throws under another key, since what is sealed now could then never be opened. */
async function requireOwnKey(db: Kysely<Tables>, seal: Seal): Promise<void> {
  const { rows: [row] } = await sql<{ sealed: string; context: string }>`select sealed, context from (
    select 1 as rank, sealed, 'key check' as context from key_check
    union all select 2, sealed, id from plans where sealed is not null
    union all select 3, sealed, seal_context from (select * from writes where sealed is not null limit 1) as one
  ) as found order by rank limit 1`.execute(db);
  if (row) openOrExplain(seal, row.sealed, row.context);
}

/** With what each step is now checked by: its target as the steps before it leave it, and not as the plan found it. */
function checkable(steps: OldStep[], shown: { deviceId?: string; deviceName?: string }[]): OldStep[] {
  const written = new Map<string, unknown>();
  return steps.map((step, index) => {
    const { request: { method, path }, impact } = step;
    const { deviceId, deviceName } = shown[index]!;
    // DC3 updates by POST, and the detail names the object.
    const isUpdate = method === "PUT" || method === "PATCH" || path.endsWith("/update");
    const keyOf = (field: string): string => `${path} ${method === "POST" ? impact.detail : ""} ${field}`;
    const known = (field: string, found: unknown): unknown =>
      written.has(keyOf(field)) ? written.get(keyOf(field)) : found;
    const wasRead = impact.changes?.some((change) => "before" in change) ||
      (method === "PUT" && impact.reversibility === "reversible");
    const isNamed = method === "DELETE" && deviceName && path.endsWith(`/${deviceId}`);
    const subject = isNamed ? { name: known("name", deviceName) } : undefined;
    const changes = impact.changes?.map((change) => (
      { ...change, before: known(change.field, change.before) ?? undefined }
    ));
    if (isUpdate) changes?.forEach(({ field, after }) => written.set(keyOf(field), after));
    return { ...step, impact: { ...impact, changes, subject, ...wasRead && { sends: "state" } } };
  });
}

/** An undo kept the id as it was given, which may be a plan's. Its steps are now checked by the run's. */
async function runNamedBy(db: Kysely<Tables>, given: string): Promise<string> {
  const id = given.trim().toLowerCase();
  const plan = await db.selectFrom("plans").select("record").where("id", "=", id).executeTakeFirst();
  return plan ? JSON.parse(plan.record).runId : id;
}

export async function splitPlansIntoSteps(db: Kysely<Tables>, seal: Seal): Promise<void> {
  const { rows } = await sql<{ id: string; apply_id: string | null }>`select id, apply_id from plans`.execute(db);
  if (rows.length) await requireOwnKey(db, seal);
  for (const [count, { id, apply_id }] of rows.entries()) {
    if (count % 20 === 19) await letOthersRun();
    const plan = await db.selectFrom("plans").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
    const ending = ENDINGS[plan.status];
    const old = plan.sealed && !ending ? openOrExplain(seal, plan.sealed, id) : "{}";
    const run = /"standIn":"(new_[\da-f]{6}_)/.exec(old)?.[1];
    const renew = (json: string) => JSON.parse(run ? json.replaceAll(run, run.replace("_", "_mc8yp_")) : json);
    const [{ steps: held = [], layers }, { steps, ...record }] = [renew(old), renew(plan.record)];
    const secrets = checkable(held, steps);
    for (const { undoes } of secrets) if (undoes) undoes.runId = await runNamedBy(db, undoes.runId);
    const writes = await db.selectFrom("writes").select("record").where("call_id", "=", apply_id ?? "").orderBy("seq")
      .execute();
    const kinds = new Map<string, number>();
    for (const [index, shown] of steps.entries()) {
      const close = (value?: object): string | null =>
        value ? seal.close(JSON.stringify(value), `${id} ${index + 1}`) : null;
      const { status = "not sent", httpStatus, createdId, note } = JSON.parse(writes[index]?.record ?? "{}");
      const contents = {
        shown: close(shown)!,
        secret: close(secrets[index]),
        outcome: close({ httpStatus, createdId, note }),
      };
      await db.insertInto("steps").values({ plan_id: id, number: index + 1, at: plan.created_at, status, ...contents })
        .execute();
      kinds.set(shown.kind, (kinds.get(shown.kind) ?? 0) + 1);
    }
    const risk = RISKS.findLast((risk) => steps.some((step: { risk: string }) => step.risk === risk));
    await db.updateTable("plans").where("id", "=", id).set({
      record: JSON.stringify({ ...record, stepCount: steps.length, kinds: [...kinds], risk, warnings: [] }),
      sealed: layers ? seal.close(JSON.stringify({ layers }), id) : null,
      ...ending && { status: "ended", ending: [ending, plan.ending].filter(Boolean).join(". ") },
    }).execute();
  }
}
