/** The truth about a simulated fleet, read from its state and never through its API. */
import type { SimulatedTenant } from "../src/simulator/mod.ts";

export type Fleet = ReturnType<typeof fleetOf>;

export interface Job {
  /** What the operator asks for. */
  task: string;
  /** What the agent searches for before it writes the script. */
  searches: string[];
  /** One of the platform's recipes, which it also reads. */
  recipe?: string;
  /** Puts the operator's files in the folder. */
  given?(fleet: Fleet): void;
  script: string | ((fleet: Fleet) => string);
  /** A second script, for when the first one's plan has ended. */
  afterPlan?(plan: string): string;
  /** Defaults to the administrator. */
  account?: "siteUser";
  /** The right value, worked out before the script runs. */
  truth(fleet: Fleet): unknown;
  /** For a job that writes or draws: what came of it, which is compared with the truth in place of the value. */
  outcome?(fleet: Fleet, result: { value: unknown; images: number; all: string }): unknown;
}

/** When the fleet's history ends. Jobs name their dates, so that no answer depends on the clock. */
export const NOW = "2026-03-16T00:00:00Z";
export const daysAgo = (days: number): string => new Date(Date.parse(NOW) - days * 86_400_000).toISOString();

export function tally<Item>(items: Item[], keyOf: (item: Item) => unknown): Record<string, number> {
  const groups = Map.groupBy(items, (item) => String(keyOf(item)));
  return Object.fromEntries([...groups].map(([key, members]) => [key, members.length]));
}

export function fleetOf(tenant: SimulatedTenant, folder: string) {
  const { state } = tenant;
  const objects = [...state.managedObjects.values()];
  const named = (name: string) => objects.find((object) => object.name === name)!;
  const below = (id: string): string[] =>
    state.hierarchy.childrenOf(id, "childAssets").flatMap((child) => [child, ...below(child)]);
  const devices = objects.filter((object) => "c8y_IsDevice" in object);
  return {
    ...state,
    /** Where the agent's files are. */
    folder,
    writes: tenant.requests.filter(({ method }) => method !== "GET"),
    siteUsersSite: tenant.accounts.siteUser.siteId,
    devices,
    sites: objects.filter(({ type }) => type === "c8y_DeviceGroup"),
    openAlarms: state.alarms.filter(({ status }) => status !== "CLEARED"),
    named,
    below,
    nameOf: (id: string) => state.managedObjects.get(id)!.name!,
    devicesIn(groupId: string) {
      const members = new Set(below(groupId));
      return devices.filter(({ id }) => members.has(id));
    },
    /** Oldest first. */
    readings(device: string, fragment: string, series: string, days: number): { time: string; value: number }[] {
      return tenant.measurements({ source: named(device).id })
        .filter((measurement) => fragment in measurement && Date.parse(measurement.time) >= Date.parse(daysAgo(days)))
        .map(({ time, [fragment]: values }) => ({
          time,
          value: (values as Record<string, { value: number }>)[series]!.value,
        }))
        .toArray();
    },
  };
}

/** Script text that puts the id of a named device or group into `id`. */
export function lookUp(name: string, parameter: "q" | "query" = "q"): string {
  return `const [{ id }] = await cumulocity.paginate({ path: "/inventory/managedObjects",
    query: { ${parameter}: cumulocity.filter\`name eq \${${JSON.stringify(name)}}\` } }).toArray();`;
}
