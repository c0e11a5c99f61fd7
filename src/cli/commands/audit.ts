import { counted, Failure, oneLine, parseTime } from "../../core/mod.ts";
import { outcomeNamed, setRetention } from "../../store/mod.ts";
import { runNamedBy } from "../../plans/mod.ts";
import { devicesMeantBy, findCalls, type FoundCall } from "../../audit/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { harmless, log, print, printJson, printTable, showTime } from "../../core/terminal.ts";
import { openApp, openStore } from "../../app/app.ts";
import { CLIENT } from "../terminal.ts";

interface AuditFlags {
  since?: string;
  until?: string;
  user?: string;
  client?: string;
  outcome?: string;
  changes?: boolean;
  run?: string;
  device?: string;
  limit: number;
  unseal?: boolean;
  keepDays?: number;
  json?: boolean;
}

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

export async function audit(invocation: Invocation<AuditFlags>): Promise<void> {
  const device = invocation.flags.device?.trim();
  const { since, until, user, client, outcome, changes, run, limit, json, keepDays } = invocation.flags;
  const times = { since: parseTime("--since", since, Date.now()), until: parseTime("--until", until, Date.now()) };
  // As on the activity page, the last day counts.
  if (until && /^\s*\d{4}-?\d\d-?\d\d\s*$/.test(until)) {
    times.until = parseTime("--until", String(Temporal.PlainDate.from(until.trim()).add({ days: 1 })), 0);
  }
  if (times.since! >= times.until!) throw new Failure("INVALID", "--since must be earlier than --until");
  await using store = openStore(invocation);
  if (keepDays) {
    await setRetention(store, keepDays, { mayShorten: true });
    const days = counted(keepDays, "day");
    return log(`Records in ${store.location} are kept for ${days}. A running server removes older ones.`);
  }
  const devices = device ? await devicesMeantBy(store, device, () => presentlyNamed(device, invocation)) : undefined;
  const named = devices?.slice(1) ?? [];
  if (named.length > 1) log(`${named.length} devices have or had that name: ${oneLine(named.join(", "))}`);
  const found = await findCalls(store, {
    ...times,
    user: user?.trim(),
    run: run ? await runNamedBy(store, run) : undefined,
    client: client?.trim(),
    outcome: outcomeNamed(outcome),
    least: changes ? "change" : undefined,
    devices,
    limit: limit + 1,
    unseal: Boolean(run) || invocation.flags.unseal,
    isMasked: !invocation.flags.unseal,
  });
  const calls = found.slice(-limit);
  if (json) printJson(calls.map((call) => ({ ...call, at: new Date(call.at).toISOString() })));
  else if (calls.length === 0) log("No record matches.");
  else if (run) calls.forEach(printCall);
  else printTable([HEADING, ...calls.map(rowOf)]);
  if (found.length > limit) log(`These are the newest ${limit}; --limit shows more.`);
}

const HEADING = ["TIME", "RUN", "USER", "TENANT", "CLIENT", "TOOL", "STATUS", "OUTCOME", "APPROVER", "REQUESTS"];

function rowOf({ at, id, user, tenant, client, tool, status, outcome, approver, requests }: FoundCall): string[] {
  const kinds = Map.groupBy(requests, ({ risk, status }) => risk === "low" && status !== "refused" ? "read" : status);
  const tally = [...kinds].map(([kind, { length }]) => kind === "read" ? counted(length, kind) : `${length} ${kind}`);
  const call = [showTime(at), id, user, tenant, oneLine(client, 30), tool, status];
  return [...call, outcome ?? "", approver ?? "", tally.join(", ")];
}

function printCall(call: FoundCall): void {
  const { id, at, tool, user, tenant, client, status, durationMs, plan, by, error, script, requests } = call;
  const facts = [`${id} ${showTime(at)} ${tool}: ${status}`, durationMs !== undefined && `${durationMs} ms`, plan];
  print(oneLine(`${facts.filter(Boolean).join(", ")}; by ${by ?? user} on ${tenant} through ${client}`, 600));
  if (call.outcome) print(oneLine(`Outcome: ${call.outcome}${call.approver ? `; approved by ${call.approver}` : ""}`));
  for (const text of [script, error]) {
    if (text) print(harmless(text).split("\n").map((line) => `  | ${line}`.trimEnd()).join("\n"));
  }
  const rows = requests.map(({ status, httpStatus, durationMs, risk, method, target, approver, rule }) => {
    return [status, httpStatus, durationMs, risk, method, target, approver ?? rule];
  });
  if (rows.length) printTable([["STATUS", "HTTP", "MS", "RISK", "METHOD", "TARGET", "APPROVER OR RULE"], ...rows]);
  print("");
}
