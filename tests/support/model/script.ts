/** Makes up what a script writes, and rehearses it as the sandbox would. */
import assert from "node:assert/strict";
import { jsonBody, responseJson } from "../../../src/core/mod.ts";
import { parseOptions } from "../../../src/plans/mod.ts";
import { performCall } from "../../../src/run/call.ts";
import { withRequests } from "../../../src/run/requests.ts";
import { OBJECTS, OPERATIONS } from "./tenant.ts";

export const KEYS = ["interval", "max", "min"];
const limitsOf = (name) => Object.fromEntries(KEYS.map((key) => [key, `${name} ${key}`]));

/**
 * Steps on objects of their own. Each step's `tag` is the value that it writes, by which the tenant knows it.
 * A lane is steps that go in order: a plain plan, or one item of a rollout.
 */
export function inventScript(world, name, { isRollout, kinds }) {
  const { random, tenant } = world;
  const steps = [];
  const targets = [];
  function addTarget(isNew) {
    const own = `${name} object ${targets.length}`;
    const fields = { name: own, c8y_IsDevice: {}, limits: limitsOf(own) };
    targets.push({ id: isNew ? undefined : tenant.add(structuredClone(fields)).id, isNew, fields });
    return targets.at(-1);
  }
  function addLane(item, count) {
    const [lane, usable] = [[], [addTarget(false)]];
    for (let index = 0; index < count; index++) {
      const kind = kinds?.[index] ??
        random.pick(["update", "update", "update", "command", "command", "create", "delete"]);
      const isFresh = kind === "create" || kind === "delete";
      const target = isFresh ? addTarget(kind === "create") : kinds ? usable.at(-1) : random.pick(usable);
      if (kind === "create") usable.push(target);
      const [number, key] = [steps.length + 1, random.pick(KEYS)];
      const waitMs = index && world.chance(0.15) ? random.between(100, 1500) : 0;
      const tag = kind === "create" ? target.fields.name : `${name} step ${number}`;
      const step = { number, kind, tag, target, key, waitMs, item, lane };
      if (kind === "update") {
        [step.before, target.planned] = [target.planned?.[key] ?? target.fields.limits[key], {
          ...target.planned,
          [key]: tag,
        }];
      }
      lane.push(step);
      steps.push(step);
    }
  }
  if (!isRollout) addLane(undefined, kinds?.length ?? random.between(1, 6));
  else {for (let item = 1, items = kinds ? 2 : random.between(2, 5); item <= items; item++) {
      addLane(item, kinds?.length ?? random.between(1, 4));
    }}
  const rollout = isRollout && { waves: [1], maxFailures: random.between(0, 2), timeout: "4s" };
  return { name, steps, targets, rollout };
}

/** Returns the pending plan. */
export async function rehearse(world, { steps, rollout }) {
  const { runner: { deps }, connection } = world.desk;
  async function script(requests) {
    const request = async (call, item) => responseJson(await requests.pass(await requests.admit(call), { item }));
    const known = new Map();
    if (rollout) requests.beginRollout(steps.at(-1).item, parseOptions(rollout));
    for (const { kind, tag, target, key, waitMs, item } of steps) {
      const write = (method, path, body) => request({ method, path, body: body && jsonBody(body) }, item);
      const id = target.id ?? known.get(target)?.id;
      const path = `${OBJECTS}/${id}`;
      if (waitMs) requests.draft.noteWait(waitMs, item);
      if (kind === "create") known.set(target, await write("POST", OBJECTS, target.fields));
      else if (kind === "delete") await write("DELETE", path);
      else if (kind === "command") await write("POST", OPERATIONS, { deviceId: id, c8y_Command: { text: tag } });
      else {
        // Some scripts read again, and then do not see their own held writes.
        if (!target.isNew && (!known.has(target) || world.chance(0.5))) {
          known.set(target, await request({ path }, item));
        }
        const limits = known.get(target).limits = { ...known.get(target).limits, [key]: tag };
        await write("PUT", path, { limits });
      }
    }
    if (rollout) requests.draft.endRollout(true);
    return { kind: "value" };
  }
  const [caller] = await connection.callers();
  const call = { connection, caller, facts: { tool: "execute" }, work: (call) => withRequests(call, true, script) };
  const outcome = await performCall(deps, call, new AbortController(), { deadline: deps.clock.now() + 600_000 });
  assert.equal(outcome.kind, "held", outcome.failure?.stack);
  return outcome.plan;
}
