import * as z from "zod/mini";
import { listCalls, type ListedCall, maskedRecordOf, writesOfRun } from "../../audit/mod.ts";
import { counted, Failure, grouped, type Owner, parseTime } from "../../core/mod.ts";
import { listPlans } from "../../plans/mod.ts";
import { retentionDays, type Store } from "../../store/mod.ts";
import { capability, jsonPayload, optionsOf, type ScriptContext } from "./capability.ts";

const DEFAULT_RUNS = 20;
const MAX_RUNS = 1000;
const MAX_WRITES = 50_000;

/** Where a `query` has several tenants, the user of each. */
async function ownersOf({ caller, connection, requests }: ScriptContext): Promise<Owner[]> {
  if (requests) return [caller!.principal];
  const callers = await connection.callers();
  return Promise.all(callers.map(async (each) => (await connection.confirm?.(each) ?? each).principal));
}

async function show(store: Store, run: ListedCall): Promise<{ writes: object[] } | undefined> {
  const past = await maskedRecordOf(store, run.id);
  if (!past) return undefined;
  const { id, at, tenant, client, tool, status, error, script, args } = past;
  const [plan] = past.plan ? await listPlans(store, { id: past.plan }) : [];
  const writes = (await Array.fromAsync(writesOfRun(store, run))).flat().map((
    { at, kind, method, target, deviceId, deviceName: device, status, approver, createdId, note, changes },
  ) => ({
    ...{ at: new Date(at), kind, method, target, device, deviceId, status, approver, createdId, note },
    changes: changes?.map(({ field, before, after }) => ({
      field,
      before: before ?? null,
      after: after ?? null,
    })),
  }));
  const kinds = plan && !plan.startedAt ? plan.kinds : [];
  const sent = Map.groupBy(writes, ({ kind, method, status }) => `${kind ?? method} (${status})`);
  const what = [
    ...[...sent].map(([kind, { length }]) => `${kind} × ${length}`),
    ...kinds.map(([kind, count]) => `${kind} (not sent) × ${count}`),
  ];
  return {
    ...{ run: id, at: new Date(at), tenant, client, tool, what: what.join(", ") || "no writes" },
    ...{
      outcome: plan?.status ?? (status === "running" ? run.outcome : status),
      reason: plan?.ending ?? error,
      plan: past.plan,
    },
    ...{ approver: plan?.approver ?? writes.find(({ approver }) => approver)?.approver ?? null, script, args, writes },
  };
}

export const history = capability({
  name: "history",
  stub: "global",
  input: z.tuple([optionsOf({
    since: z.union([z.string(), z.number()]),
    device: z.union([z.string(), z.int()]),
    writes: z.boolean(),
    limit: z.int().check(z.positive(), z.lte(MAX_RUNS)),
  })]),
  form: `history({ since: "7d", device: id, writes: true, limit }), with a limit of at most ${MAX_RUNS}`,
  guide: ({ client }) =>
    `\`history({ since: "7d", device: id, writes: true, limit: ${DEFAULT_RUNS} })\`: this user's earlier runs, of any conversation, newest first: \`{ run, at, what, outcome, plan, approver, script, writes }\`. ` +
    `\`writes: true\` leaves those that wrote or made a plan. To repeat one, execute its \`script\`; to take it back, \`${client}.undo(run)\`. It knows only what went through this server.`,
  async handle([{ since, device, writes, limit = DEFAULT_RUNS } = {}], script) {
    const { deps: { store, clock }, journal, notices } = script;
    const from = typeof since === "string" ? parseTime("since", since, clock.now()) : since;
    const devices = device === undefined ? undefined : [String(device).trim()];
    const least = writes ? "change" : "run";
    const filter = { since: from && Math.floor(from), devices, limit: limit + 2 };
    const found = await Promise.all(
      (await ownersOf(script)).map((scope) => listCalls(store, { ...filter, scope, least })),
    );
    const runs = found.flat().filter(({ id }) => id !== journal.id).sort((a, b) => b.at - a.at);
    const days = await retentionDays(store);
    if (runs.length > limit) {
      notices.add(`history gave the newest ${counted(limit, "run")}, and there are more: raise limit`);
    }
    if (!store.isLasting) notices.add("This server has no database, so its history begins at its last start at best");
    else if (from !== undefined && from < clock.now() - days * 86_400_000) {
      notices.add(`Runs are kept for ${counted(days, "day")}, so older ones may be missing`);
    }
    if (runs.length === 0 && device !== undefined) notices.add("history takes a device's id, and not its name");
    const shown = [];
    let writeCount = 0;
    for (const run of runs.slice(0, limit)) {
      const entry = await show(store, run);
      if (entry) shown.push(entry);
      if ((writeCount += entry?.writes.length ?? 0) > MAX_WRITES) {
        throw new Failure("LIMIT", `These runs made more than ${grouped(MAX_WRITES)} writes: ask for fewer runs`);
      }
    }
    return jsonPayload(JSON.stringify(shown));
  },
});
