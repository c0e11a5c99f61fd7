/** What steps reach, each thing counted once, and where the devices among them are. */
import { grouped, isStandIn, oneLine, stepOfStandIn } from "../../core/mod.ts";
import type { Named } from "../../platforms/mod.ts";
import type { ShownStep } from "../plan.ts";

export interface Site {
  name: string;
  count: number;
  /** The groups in it that hold the devices, the fullest first. */
  groups: [name: string, count: number][];
}

export interface Devices {
  /** Such as `300 devices` or `up to 4,100 devices`; empty when the steps name none. */
  count: string;
  /** The fullest first. */
  sites: Site[];
}

export const NO_SITE = "in no group";

export function deviceOf({ deviceId, deviceName }: Pick<ShownStep, "deviceId" | "deviceName">): string[] {
  if (!deviceId) return [];
  const step = isStandIn(deviceId) && stepOfStandIn(deviceId);
  return [step ? `(made in step ${step})` : deviceName ? `${oneLine(deviceName, 80)} (${deviceId})` : deviceId];
}

export const labelOf = ({ id, name }: Named): string => deviceOf({ deviceId: id, deviceName: name })[0]!;

const distinct = (things: Named[]): Named[] => [...new Map(things.map((thing) => [thing.id, thing])).values()];

export const reachedBy = (steps: ShownStep[], noun: string): Named[] =>
  distinct(steps.flatMap(({ reached }) => reached?.[noun] ?? []));

/** Counts of things that are not listed may overlap, with each other and with the `listed`. */
function countText(steps: ShownStep[], noun: string, listed: number): string {
  const unlisted = steps.flatMap(({ reach = {}, reached }) => noun in reach && !reached?.[noun] ? [reach[noun]] : []);
  if (unlisted.includes(null)) return `an UNKNOWN number of ${noun}`;
  const count = unlisted.reduce((sum: number, each) => sum + each!, listed);
  const mayOverlap = [listed, ...unlisted].filter(Boolean).length > 1;
  return `${mayOverlap ? "up to " : ""}${grouped(count)} ${count === 1 ? noun.replace(/s$/, "") : noun}`;
}

/** Such as `reaches 4 groups, 240 devices`; empty when there is nothing to say. */
export function reachOf(steps: ShownStep[]): string {
  const nouns = [...new Set(steps.flatMap(({ reach = {} }) => Object.keys(reach)))];
  const parts = nouns.map((noun) => countText(steps, noun, reachedBy(steps, noun).length));
  const more = steps.some((step) => step.mayReachMore) ? " now, PLUS whatever earlier steps of this plan add" : "";
  return parts.length ? `reaches ${parts.join(", ")}${more}` : "";
}

/** Those that a step names or reaches. */
export function devicesIn({ deviceId: id, deviceName: name, places, isNoDevice, reach, reached }: ShownStep): Named[] {
  if (reach && "devices" in reach) return reached?.devices ?? [];
  return id && !isNoDevice ? [{ id, name, places }] : [];
}

export function devicesOf(steps: ShownStep[]): Devices {
  const devices = distinct(steps.flatMap(devicesIn));
  const count = countText(steps, "devices", devices.length);
  const placed = devices.flatMap(({ id, places }) => (places ?? [[NO_SITE]]).map((path) => ({ id, path })));
  const sites = [...Map.groupBy(placed, ({ path }) => path[0]!)].map(([name, members]): Site => {
    const below = Map.groupBy(members.filter(({ path }) => path.length > 1), ({ path }) => path.slice(1).join(" › "));
    const groups = [...below].map(([group, { length }]): [string, number] => [group, length]);
    return { name, count: new Set(members.map(({ id }) => id)).size, groups: groups.sort(([, a], [, b]) => b - a) };
  });
  return {
    count: count === "0 devices" ? "" : count,
    sites: devices.some(({ places }) => places) ? sites.sort((a, b) => b.count - a.count) : [],
  };
}
