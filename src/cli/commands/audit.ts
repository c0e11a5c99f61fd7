import { counted, Failure, oneLine, parseTime } from "../../core/mod.ts";
import { setRetention, type Store } from "../../store/mod.ts";
import { runNamedBy } from "../../plans/mod.ts";
import { type CallRecord, devicesRecordedAs, findCalls } from "../../audit/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { log, print, printJson, printTable, showTime } from "../../core/terminal.ts";
import { openApp, openStore } from "../../app/app.ts";
import { CLIENT } from "../terminal.ts";

interface AuditFlags {
  since?: string;
  until?: string;
  user?: string;
  run?: string;
  device?: string;
  limit: number;
  unseal?: boolean;
  keepDays?: number;
  json?: boolean;
}

/** Each id is two tests in one SQL expression, whose depth SQLite limits. */
const MAX_NAMESAKES = 200;

/** The platform's devices with that name, where there is a login to ask it with. */
async function presentlyNamed(name: string, invocation: Invocation): Promise<string[]> {
  await using app = await openApp(invocation);
  const [connection, { platform, url }] = [app.localConnection(CLIENT), app.target];
  let reason = `there is no login for ${platform.title} here`;
  if (!platform.devicesNamed) reason = `${platform.title} cannot be asked for one`;
  else if ((await connection.callers()).length > 0) {
    const outcome = await app.runner.devicesNamed(connection, name, { tenantUrl: url, maxChars: Infinity });
    if (outcome.kind === "value") return JSON.parse(outcome.value.json);
    if (outcome.kind === "failed") reason = outcome.failure.message;
  }
  log(`Only names in the records of writes were searched, so the device's id may find more: ${reason}`);
  return [];
}

/** The text is an id when a record has that id, and otherwise a name. */
async function devicesMeantBy(text: string, store: Store, invocation: Invocation): Promise<string[]> {
  if ((await findCalls(store, { devices: [text], limit: 1 })).length > 0) return [text];
  const ids = [...new Set([...await devicesRecordedAs(store, text), ...await presentlyNamed(text, invocation)])];
  if (ids.length > MAX_NAMESAKES) throw new Failure("INVALID", `${ids.length} devices have that name: give an id`);
  if (ids.length > 1) log(`${ids.length} devices have or had that name: ${oneLine(ids.join(", "))}`);
  return [text, ...ids];
}

export async function audit(invocation: Invocation<AuditFlags>): Promise<void> {
  const { since, until, user, run, device, limit, json, keepDays } = invocation.flags;
  const times = { since: parseTime("--since", since, Date.now()), until: parseTime("--until", until, Date.now()) };
  await using store = openStore(invocation);
  if (keepDays) {
    await setRetention(store, keepDays, { mayShorten: true });
    const days = counted(keepDays, "day");
    return log(`Records in ${store.location} are kept for ${days}. A running server removes older ones.`);
  }
  const found = await findCalls(store, {
    ...times,
    user: user?.trim(),
    run: run && await runNamedBy(store, run),
    devices: device?.trim() ? await devicesMeantBy(device.trim(), store, invocation) : undefined,
    limit: limit + 1,
    unseal: Boolean(run) || invocation.flags.unseal,
  });
  const calls = found.slice(-limit);
  if (json) printJson(calls.map((call) => ({ ...call, at: new Date(call.at).toISOString() })));
  else if (calls.length === 0) log("No record matches.");
  else if (run) calls.forEach(printCall);
  else printTable([["TIME", "RUN", "USER", "TENANT", "TOOL", "STATUS", "REQUESTS"], ...calls.map(rowOf)]);
  if (found.length > limit) log(`These are the newest ${limit}; --limit shows more.`);
}

function rowOf({ at, id, user, tenant, tool, status, requests }: CallRecord): string[] {
  const kinds = Map.groupBy(
    requests,
    (request) => request.risk === "low" && request.status !== "refused" ? "read" : request.status,
  );
  const summary = [...kinds].map(([kind, { length }]) => kind === "read" ? counted(length, kind) : `${length} ${kind}`);
  return [showTime(at), id, user, tenant, tool, status, summary.join(", ")];
}

function printCall(
  { id, at, tool, user, tenant, client, status, durationMs, plan, by, error, script, requests }: CallRecord,
): void {
  const facts = [`${id} ${showTime(at)} ${tool}: ${status}`, durationMs !== undefined && `${durationMs} ms`, plan];
  print(oneLine(`${facts.filter(Boolean).join(", ")}; by ${by ?? user} on ${tenant} through ${client}`, 600));
  for (const text of [script, error]) {
    if (text) print(text.split("\n").map((line) => `  | ${oneLine(line.trimEnd(), 400)}`).join("\n"));
  }
  const rows = requests.map((
    each,
  ) => [
    each.status,
    each.httpStatus,
    each.durationMs,
    each.risk,
    each.method,
    each.target,
    each.approver ?? each.rule,
  ]);
  if (rows.length) printTable([["STATUS", "HTTP", "MS", "RISK", "METHOD", "TARGET", "APPROVER OR RULE"], ...rows]);
  print("");
}
