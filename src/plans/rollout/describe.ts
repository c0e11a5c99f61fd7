/** A rollout in words: what it will do, and how far it has got. */
import { commandLine, counted, grouped, isStandIn, oneLine } from "../../core/mod.ts";
import { HELD_UP, RUNNING } from "../../store/mod.ts";
import type { PlanDetail, Step } from "../plan.ts";
import { wavesOf } from "./items.ts";
import { failuresAllowed, type Rollout, showDuration } from "./options.ts";
import { showWindow } from "./window.ts";

const MAX_NAMED = 8;
const MAX_REASONS = 10;

type ItemState = "failed" | "under way" | "withdrawn" | "not started" | "skipped" | "sent" | "done";

function stateOf(steps: Step[]): ItemState {
  const has = (...statuses: Step["status"][]): boolean => steps.some(({ status }) => statuses.includes(status));
  if (steps.some(({ isTrouble }) => isTrouble)) return "failed";
  if (has("withdrawn")) return "withdrawn";
  if (steps.every(({ status }) => status === "not sent")) return "not started";
  if (has("sending", "not sent") || steps.some(({ isWatched }) => isWatched)) return "under way";
  return has("skipped", "unknown") ? "skipped" : has("sent") ? "sent" : "done";
}

function nameOf(steps: Step[]): string {
  const { deviceName, deviceId } = steps.find((step) => step.deviceName) ?? steps[0]!;
  return oneLine(deviceName ?? (deviceId && !isStandIn(deviceId) ? deviceId : `step ${steps[0]!.number}`), 60);
}

function withCommand(steps: Step[]): string {
  const { createdId, alike } = steps[0]!;
  if (createdId) return `${nameOf(steps)} (command ${oneLine(createdId, 60)})`;
  return nameOf(steps) + (alike ? ` (pending and like it: ${alike})` : "");
}

const named = (items: Step[][], name = nameOf): string =>
  items.slice(0, MAX_NAMED).map(name).join(", ") +
  (items.length > MAX_NAMED ? ` and ${grouped(items.length - MAX_NAMED)} more` : "");

function haltRule(rollout: Rollout, waves: Step[][][]): string {
  const { maxFailures } = rollout;
  const [first, last] = [failuresAllowed(rollout, waves.slice(0, 1)), failuresAllowed(rollout, waves)];
  if (last === 0) return "It halts at the first item that fails.";
  if ("percent" in maxFailures && maxFailures.percent === 100) return "It does NOT halt, however many items fail.";
  return first === last || "count" in maxFailures
    ? `It halts when more than ${counted(last, "item")} ${last === 1 ? "has" : "have"} failed.`
    : `It halts when more than ${maxFailures.percent}% of the waves begun have failed: ${
      grouped(first)
    } in the first wave, ${grouped(last)} in all.`;
}

/** For the approver. */
export function describeRollouts({ rollouts = [], steps }: PlanDetail): string[] {
  return rollouts.flatMap((rollout) => {
    const { first, last, timeoutMs, soakMs, haltOnAlarm, perMinute, window } = rollout;
    const waves = wavesOf(rollout, steps, ({ item }) => item);
    const where = last - first + 1 < steps.length ? ` (steps ${first} to ${last})` : "";
    const commands = waves.flat(2).filter(({ isCommand }) => isCommand);
    const inWaves = waves.length > 1
      ? `in ${waves.length} waves of ${waves.map(({ length }) => grouped(length)).join(", ")}`
      : "in ONE wave";
    return [
      `Rollout of ${counted(waves.flat().length, "item")}${where}, ${inWaves}.`,
      waves.length > 1 && `First wave: ${named(waves[0]!)}.`,
      haltRule(rollout, waves),
      commands.length > 0 &&
      `A device has ${
        showDuration(timeoutMs)
      } to confirm. What is still pending then, or at a halt or stop, is withdrawn.`,
      commands.some(({ reach }) => reach) && "One command to many devices counts as one item, and is NOT withdrawn.",
      haltOnAlarm && `A new alarm of ${haltOnAlarm} or worse on an item's device fails that item.`,
      soakMs > 0 &&
      (haltOnAlarm
        ? `Each finished wave is watched for ${showDuration(soakMs)}.`
        : waves.length > 1 && `It waits ${showDuration(soakMs)} between waves, and does NOT watch for alarms.`),
      perMinute !== undefined && `At most ${perMinute} items start each minute.`,
      window && `Items start only in ${showWindow(window)}.`,
    ].filter((line) => typeof line === "string");
  });
}

/** The same for the same trouble on another device. */
function reasonOf({ status, alarm, outcome = "", deviceName, httpStatus }: Step): string {
  const text = (deviceName ? (alarm ?? outcome).replaceAll(deviceName, "…") : alarm ?? outcome)
    .replace(/ \([A-Z]+ \/\S*\)/, "").replace(/'[^']*\d[^']*'|[\w-]*\d{4}[\w-]*|\w+-\d+/g, "…");
  return oneLine(alarm ? text : `${status}: ${text || httpStatus}`, 300);
}

interface RolloutProgress {
  /** For each wave, how many items are in each state. */
  waves: Partial<Record<ItemState, number>>[];
  /** The most common first. */
  failures: { reason: string; count: number; items: string }[];
}

function progressOf({ rollouts = [], steps }: PlanDetail): RolloutProgress[] {
  return rollouts.map((rollout) => {
    const waves = wavesOf(rollout, steps, ({ item }) => item);
    const troubleOf = (item: Step[]): Step | undefined => item.find(({ isTrouble }) => isTrouble);
    const failed = Map.groupBy(waves.flat().filter(troubleOf), (item) => reasonOf(troubleOf(item)!));
    return {
      waves: waves.map((items) =>
        Object.fromEntries([...Map.groupBy(items, stateOf)].map(([state, { length }]) => [state, length]))
      ),
      failures: [...failed].map(([reason, items]) => ({ reason, count: items.length, items: named(items) }))
        .sort((a, b) => b.count - a.count),
    };
  });
}

/** A person who has stopped a rollout takes it that no device will act on it any more. */
function stillPending({ id, status, holder, steps }: PlanDetail): string[] {
  if (RUNNING.includes(status) && (holder || status !== "interrupted")) return [];
  const pending = steps.filter(({ item, isWatched }) => item && isWatched);
  const unsure = steps.filter((step) => step.status === "unknown" && step.item && step.isCommand && !step.createdId);
  const who = (steps: Step[]): string => named(steps.map((step) => [step]), withCommand);
  const way = status === "interrupted"
    ? "Nothing times out or is withdrawn until it goes on, or is stopped by its owner."
    : HELD_UP.includes(status) && pending.some(({ isKept }) => !isKept)
    ? !holder &&
      `Its owner withdraws them with apply, with Withdraw on its page, or with ${commandLine(`plans stop ${id}`)}`
    : "Those that no device has begun can be cancelled on the platform.";
  const have = pending.length === 1 ? "has" : "have";
  return [
    pending.length > 0 &&
    `${counted(pending.length, "command")} ${have} NOT been withdrawn, and can still be carried out: ${who(pending)}`,
    pending.length > 0 && way,
    unsure.length > 0 &&
    `${
        counted(unsure.length, "command")
      } got no sure answer, and may be pending. What is like it can be a colleague's, ` +
      `and is NOT withdrawn. Look on the platform: ${who(unsure)}`,
  ].filter((line) => line !== false);
}

export function describeProgress(plan: PlanDetail): string[] {
  return progressOf(plan).flatMap(({ waves, failures }) => [
    ...waves.map((states, index) =>
      `Wave ${index + 1}: ${Object.entries(states).map(([state, count]) => `${grouped(count)} ${state}`).join(", ")}`
    ),
    ...failures.slice(0, MAX_REASONS).map(({ reason, count, items }) => `${grouped(count)} × ${reason} (${items})`),
    ...failures.length > MAX_REASONS ? [`… and ${counted(failures.length - MAX_REASONS, "more reason")}`] : [],
  ]).concat(stillPending(plan));
}
