/** What an activity page's address asks for. */
import { type AuditFilter, devicesMeantBy, type ListedCall, type Scope } from "../../../audit/mod.ts";
import { Failure, oneLine } from "../../../core/mod.ts";
import { listPlans, withSteps } from "../../../plans/mod.ts";
import type { Connection, Runner } from "../../../run/mod.ts";
import { outcomeNamed, type Store } from "../../../store/mod.ts";
import type { PageRequest } from "../require_sign_in.ts";

const FIELDS = ["from", "to", "user", "client", "device", "outcome", "show", "zone"] as const;

/** As it was typed. `zone` is the time zone of the days and times. */
export type Query = Record<typeof FIELDS[number], string>;

export const SHOWN = { run: "Every run", change: "Only changes", call: "Every call" } as const;

export interface Search {
  filter: Omit<AuditFilter, "limit">;
  /** Why it may find less than was meant. */
  remark?: string;
}

/** An approver sees their tenant, and anyone else themselves. */
export function scopeOf({ access: { caller, isApprover } }: PageRequest): Scope {
  const { url, tenantId, user } = caller.principal;
  return { url, tenantId, user: isApprover ? undefined : user };
}

export const connectionOf = ({ connection }: PageRequest): Connection => ({
  ...connection,
  client: "the activity page",
});

function knownZone(name: string): string {
  try {
    return Temporal.Now.zonedDateTimeISO(name).timeZoneId;
  } catch {
    return "UTC";
  }
}

export function queryIn({ request }: PageRequest): Query {
  const { searchParams } = new URL(request.url);
  const query = Object.fromEntries(FIELDS.map((name) => [name, searchParams.get(name)?.trim() ?? ""])) as Query;
  return { ...query, zone: knownZone(query.zone) };
}

export function addressOf(path: string, fields: Record<string, string | undefined>): string {
  return `${path}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value) as string[][])}`;
}

/** A run's page, in the same time zone. */
export const runAddress = (visit: PageRequest, id: string, fields: Record<string, string> = {}): string =>
  addressOf(`${visit.base}/activity/${id}`, { zone: queryIn(visit).zone, ...fields });

/** The devices, and the groups through which the run's plan reaches any of them. */
export async function devicesOrGroups(
  store: Store,
  run: ListedCall,
  devices?: string[],
): Promise<string[] | undefined> {
  const [plan] = devices && run.summary.plan ? await listPlans(store, { id: run.summary.plan }) : [];
  if (!devices || !plan) return devices;
  const groups = (await withSteps(store, plan)).steps
    .flatMap(({ deviceId, reached }) => reached?.devices?.some(({ id }) => devices.includes(id)) && deviceId || []);
  return [...devices, ...groups];
}

function startOfDay(text: string, zone: string, days = 0): number | undefined {
  try {
    return text ? Temporal.PlainDate.from(text).add({ days }).toZonedDateTime(zone).epochMilliseconds : undefined;
  } catch {
    throw new Failure("INVALID", `Cannot read the day "${oneLine(text, 40)}": write one such as 2027-01-31`);
  }
}

/** Throws `INVALID`. */
export async function searchFor(runner: Runner, visit: PageRequest, query: Query): Promise<Search> {
  const { from, to, user, client, device, outcome, show, zone } = query;
  const { store, platform } = runner.deps;
  const [scope, since, until] = [scopeOf(visit), startOfDay(from, zone), startOfDay(to, zone, 1)];
  if (since! >= until!) throw new Failure("INVALID", "The first day is after the last");
  let remark: string | undefined;
  async function presentlyNamed(): Promise<string[]> {
    if (!platform.devicesNamed) return [];
    const found = await runner.devicesNamed(connectionOf(visit), device, { maxChars: Infinity });
    if (found.kind === "failed") remark = `Only recorded names were searched. ${found.failure.message}`;
    return found.kind === "value" ? JSON.parse(found.value.json) : [];
  }
  const devices = device ? await devicesMeantBy(store, device, presentlyNamed, scope) : undefined;
  const least = Object.hasOwn(SHOWN, show) ? show as keyof typeof SHOWN : "run";
  return { filter: { scope, since, until, user, client, devices, outcome: outcomeNamed(outcome), least }, remark };
}
