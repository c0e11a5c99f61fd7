/** Fills a store with a team's records, as the product would have saved them one by one. */
import type { CallRecord, RequestRecord } from "../src/audit/mod.ts";
import { newId, type Owner } from "../src/core/mod.ts";
import { deviceRows, ownerColumns, type Store, summarize, type Tables } from "../src/store/mod.ts";

export const DAY_MS = 86_400_000;
const DEVICES = 10_000;
const BATCH = 500;
const CLIENTS = ["claude-code 2.1.3", "claude-code 2.1.4", "Cursor 3.0", "Visual Studio Code 1.120"];
const SCRIPT = `return await cumulocity.request({ path: "/inventory/managedObjects/" + id });\n`.repeat(3);

const pick = (count: number): number => Math.floor(Math.random() * count);
export const deviceName = (number: number): string => `Valve ${number}`;
const requestTo = (number: number, method: "GET" | "PUT"): RequestRecord => ({
  ...{ method, target: `/inventory/managedObjects/9${number}`, rule: "reads run", status: "done", httpStatus: 200 },
  ...method === "GET"
    ? { risk: "low" }
    : { risk: "medium", kind: "Update object", deviceId: `9${number}`, deviceName: deviceName(number) },
});

/**
 * Calls over 85 days that ended two days ago. Half are one job's reads of one device, and the rest come from 200
 * people: 4% write once unasked, 1% make a plan of three steps, 2% fail. One run changes the whole fleet; its id is returned.
 */
export function fillAudit(store: Store, tenant: Omit<Owner, "user">, count: number): Promise<string> {
  return store.use(async ({ db, seal, now }) => {
    const pending = { calls: [], call_devices: [], writes: [], plans: [], steps: [] } as Record<string, object[]>;
    const add = (table: keyof Tables, ...rows: object[]): number => pending[table]!.push(...rows);
    async function flush(): Promise<void> {
      for (const [table, rows] of Object.entries(pending)) {
        while (rows.length) await db.insertInto(table as "calls").values(rows.splice(0, BATCH) as []).execute();
      }
    }
    const fleetRun = newId("run");
    for (let index = 0; index < count; index++) {
      const at = Math.floor(now() - DAY_MS * (87 - 85 * index / count));
      const isFleet = index === count >> 1;
      const [isJob, lot, number] = [index % 2 === 1 && !isFleet, isFleet ? 99 : pick(100), 1 + pick(DEVICES)];
      const user = isJob ? "job" : isFleet || pick(10) === 0 ? "admin" : `person${pick(200)}`;
      const key = { id: isFleet ? fleetRun : newId("run"), at, ...ownerColumns({ ...tenant, user }) };
      const [writes, plan] = isJob ? [0] : isFleet ? [DEVICES] : lot < 8 ? [1] : lot < 10 ? [0, newId("plan")] : [0];
      const status = plan ? "held" : !isJob && lot >= 10 && lot < 14 ? "failed" : "ok";
      const client = isJob ? "cron" : CLIENTS[pick(CLIENTS.length)]!;
      const requests = [requestTo(isJob ? 0 : number, "GET")];
      const call: CallRecord = {
        id: key.id,
        at,
        user,
        tenant: tenant.url,
        client,
        tool: "execute",
        status,
        plan,
        requests,
      };
      const sent = Array.from({ length: writes }, (_, seq) => requestTo(isFleet ? seq + 1 : number, "PUT"));
      const { columns, devices } = summarize(call, sent, [`9${isJob ? 0 : number}`]);
      const sealed = seal.close(JSON.stringify({ script: SCRIPT }), key.id);
      add("calls", { ...key, ...columns, record: JSON.stringify(call), sealed });
      add("call_devices", ...deviceRows(key, devices));
      const { id, ...owned } = key;
      for (const [seq, record] of sent.entries()) {
        const contents = seal.close(JSON.stringify({ changes: [{ field: "interval", before: 60, after: 30 }] }), id);
        add("writes", {
          ...owned,
          call_id: id,
          run_id: id,
          seq,
          seal_context: id,
          record: JSON.stringify(record),
          contents,
        });
      }
      if (plan) {
        const { tenant, user_name } = owned;
        const record = JSON.stringify({ runId: id, kinds: [["Restart device", 3]] });
        const isRejected = pick(100) === 0;
        const state = { status: isRejected ? "rejected" : "applied", created_at: at, expires_at: at + 60_000 };
        add("plans", { id: plan, tenant, user_name, record, ...state });
        const step = { plan_id: plan, at, status: isRejected ? "not sent" : "done" };
        const shown = JSON.stringify({ method: "POST", target: "/devicecontrol/operations", kind: "Restart device" });
        add(
          "steps",
          ...[1, 2, 3].map((number) => ({ ...step, number, shown: seal.close(shown, `${plan} ${number}`) })),
        );
      }
      if (pending.calls!.length === BATCH) await flush();
    }
    await flush();
    return fleetRun;
  });
}
