import { setTimeout as letOthersRun } from "node:timers/promises";
import { type AuditFilter, listCalls, type ListedCall, type PastWrite, writesOfRun } from "../../../audit/mod.ts";
import { type SavedCell, tableBytes } from "../../../files/mod.ts";
import type { Store } from "../../../store/mod.ts";
import { devicesOrGroups } from "./query.ts";

const BATCH = 50;
const RUN_COLUMNS = ["time", "run", "user", "client", "tool", "outcome", "plan", "approver"];
const WRITE_COLUMNS = ["kind", "device", "device id", "method", "target", "status", "note", "field", "before", "after"];

/** Without a write, it is the run's own row. */
function rowsOf(run: ListedCall, write?: PastWrite): SavedCell[][] {
  const { id, owner, client, outcome, summary: { tool, plan, approver } } = run;
  const start = [id, owner.user, client, tool, outcome, plan, write ? write.approver : approver];
  const { kind, deviceName, deviceId, method, target, status, note, differences = [] } = write ?? {};
  return (differences.length ? differences : [undefined]).map((change) => {
    const values = [change?.field, change?.before, change?.after];
    const cells = [...start, kind, deviceName, deviceId, method, target, status, note, ...values];
    return [[(write ?? run).at], ...cells.map((cell) => cell ?? null)];
  });
}

async function* batchesOf(store: Store, filter: Omit<AuditFilter, "limit">): AsyncGenerator<SavedCell[][]> {
  let runs: ListedCall[] | undefined;
  while (!runs || runs.length === BATCH) {
    runs = await listCalls(store, { ...filter, before: runs?.at(-1), limit: BATCH });
    let waiting: SavedCell[][] = [];
    for (const run of runs) {
      let hasRows = false;
      // A run whose plan is no longer kept has no count of that plan's writes.
      const mayHaveWrites = run.summary.statuses || run.outcome === "unknown";
      const devices = await devicesOrGroups(store, run, filter.devices);
      for await (const writes of mayHaveWrites ? writesOfRun(store, run, { devices }) : []) {
        hasRows ||= writes.length > 0;
        yield [...waiting, ...writes.flatMap((write) => rowsOf(run, write))];
        waiting = [];
      }
      if (!hasRows) waiting.push(...rowsOf(run));
    }
    yield waiting;
    await letOthersRun();
  }
}

/** One row for each value that a write changed, made as it is downloaded. */
export function csvResponse(store: Store, filter: Omit<AuditFilter, "limit">): Response {
  const table = { columns: [...RUN_COLUMNS, ...WRITE_COLUMNS], batches: batchesOf(store, filter) };
  return new Response(ReadableStream.from(tableBytes("activity.csv", table, () => {})), {
    headers: {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": 'attachment; filename="activity.csv"',
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    },
  });
}
