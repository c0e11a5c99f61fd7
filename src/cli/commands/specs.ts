import { listSnapshots, pullSnapshots, type SnapshotStatus } from "../../platforms/cumulocity/specs/snapshots.ts";
import type { Invocation } from "../../app/invocation.ts";
import { printJson, printTable } from "../../core/mod.ts";
import { snapshotOptions } from "../../app/platforms.ts";

function printSnapshots(snapshots: SnapshotStatus[]): void {
  const rows = snapshots.map((
    { name, selected, origin, modified, path },
  ) => [name, selected ? "yes" : "", origin ?? "missing", modified?.slice(0, 10), path]);
  printTable([["SNAPSHOT", "IN USE", "FROM", "DATED", "FILE"], ...rows]);
}

export async function pull(invocation: Invocation): Promise<void> {
  const { args, flags } = invocation;
  const wanted = args.length || !flags.spec ? args : [flags.spec, "dtm"];
  printSnapshots(await pullSnapshots(snapshotOptions(invocation), wanted));
}

export async function list(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  (invocation.flags.json ? printJson : printSnapshots)(await listSnapshots(snapshotOptions(invocation)));
}
