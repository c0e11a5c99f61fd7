/** What people have allowed for one plan, and what has reached the tenant. It holds the one against the other. */
import assert from "node:assert/strict";
import { KEYS } from "./script.ts";
import { OBJECTS, OPERATIONS } from "./tenant.ts";

export class Ledger {
  /** For a failure's message. */
  events = [];
  /** While a person has the plan stopped: the steps that were on their way by then. */
  #underWay;
  #decided = new Set();
  /** The item that is a rollout's first wave, and whether the second has begun. */
  #waves = {};
  /** By server and object: what its last read showed, since it last wrote in that lane. */
  #checks = new Map();

  constructor(world, script) {
    Object.assign(this, { world, steps: script.steps, script });
    for (const step of this.steps) Object.assign(step, { permits: 0, arrivals: [], overruled: [], operations: [] });
  }

  note(text) {
    this.events.push(`${(this.world.clock.now() % 1e6) / 1000} ${text}`);
  }

  /** A decision that was accepted. `shown` is the plan as the person saw it, and `after` as the decision left it. */
  decided({ kind, shown: version, leaveOut = [] }, shown, after) {
    this.note(`${kind} ${leaveOut} on: ${shown.steps.map(({ status }) => status)}`);
    if (kind === "stop" || kind === "reject") {
      const mayBeOut = ({ status, number }) =>
        ["sending", "unknown"].includes(status) || this.steps[number - 1].wasUnknown;
      this.#underWay ??= new Set(after.steps.filter(mayBeOut).map(({ number }) => number));
      return;
    }
    assert.ok(!this.#decided.has(version), "One yes has counted twice");
    this.#decided.add(version);
    this.#underWay = undefined;
    if (kind === "approve") this.#waves.first = this.steps.find(({ number }) => !leaveOut.includes(number))?.item;
    for (const { number, status, isTrouble, outcome } of shown.steps) {
      const step = this.steps[number - 1];
      if (kind === "approve") step.permits = leaveOut.includes(number) ? 0 : 1;
      else if (!isTrouble) continue;
      else if (status === "conflict" && kind === "retry") step.overruled.push(outcome);
      else if (kind === "retry") {
        step.permits += Number(status === "unknown" || step.permits === 0);
      }
      step.wasUnknown ||= status === "unknown";
    }
  }

  /** Takes a request that has reached the tenant, if it is this plan's, and returns what takes its answer. */
  observe(request) {
    const { server, method, path, body } = request;
    const id = path.split("/")[3];
    const operation = path.startsWith(OPERATIONS) && this.world.tenant.operations.get(id);
    const target = path.startsWith(OBJECTS) && id && this.script.targets.find((each) => each.id === id);
    if (method === "GET") return target ? () => this.#read(server, target) : undefined;
    const texts = [operation?.c8y_Command?.text, body?.c8y_Command?.text, body?.name];
    const step = target ? this.#stepFor(request, target) : this.steps.find(({ tag }) => texts.includes(tag));
    if (!step) return undefined;
    this.note(`${server.name}: step ${step.number}, ${method} ${path} ${JSON.stringify(body)}`);
    if (operation) {
      assert.ok(step.item && body.status === "FAILED", "Unapproved: only a rollout withdraws, and nothing else");
      return (status) => status === 200 && step.permits++;
    }
    this.#judge(step, request);
    step.arrivals.push(this.world.clock.now());
    for (const { target } of step.lane) this.#checks.delete(`${server.name} ${target.id}`);
    return (status, value) => {
      this.note(`  stored: ${status}`);
      if (status >= 400) return;
      if (step.kind === "command") step.operations.push(value);
      else step.isStored = true;
      if (step.kind === "create") {
        // After a retry there may be two, and later steps use the one whose answer came.
        this.script.targets.push({ ...step.target, id: value.id, origin: step.target });
      }
    };
  }

  #read(server, target) {
    const state = structuredClone(this.world.tenant.objects.get(target.id));
    this.#checks.set(`${server.name} ${target.id}`, { state });
    for (const step of this.#stepsOn(target)) {
      step.wasNeedless ||= step.kind === "delete" ? !state : state?.limits[step.key] === step.tag;
    }
  }

  #stepsOn(target) {
    return this.steps.filter((step) => step.target === (target.origin ?? target));
  }

  /** An update is known by the value in it that the server's check did not find there. */
  #stepFor({ server, method, body }, target) {
    const check = this.#checks.get(`${server.name} ${target.id}`);
    assert.ok(check, `Lost edit: ${method} of ${target.id} was not checked just before it was sent`);
    this.#checks.delete(`${server.name} ${target.id}`);
    const { state } = check;
    const own = this.#stepsOn(target);
    const isShown = (step, value, shown) =>
      value === shown || step.overruled.some((text) => text.includes(`now "${value}"`));
    if (method === "DELETE") {
      const step = own.find(({ kind }) => kind === "delete") ?? assert.fail(`Unapproved: DELETE of ${target.id}`);
      assert.ok(isShown(step, state.name, target.fields.name), `Lost edit: "${state.name}" was deleted`);
      return step;
    }
    const carried = own.filter(({ kind, key, tag }) => kind === "update" && body.limits[key] === tag);
    if (!state) {
      // What the plan has made is not missed by its check. The tenant then refuses the write.
      const isFree = (step) => step.permits > 0 && (step.overruled.length || step.target.isNew);
      return carried.findLast(isFree) ?? assert.fail("Unapproved: its target is gone");
    }
    const changed = KEYS.filter((key) => body.limits[key] !== state.limits[key]);
    const step = carried.find(({ key }) => changed.includes(key));
    const message = `Lost edit: ${JSON.stringify(body)} was sent onto ${JSON.stringify(state.limits)}`;
    assert.ok(step && changed.length === 1 && isShown(step, state.limits[step.key], step.before), message);
    assert.deepEqual([Object.keys(body), Object.keys(body.limits).sort()], [["limits"], KEYS], message);
    return step;
  }

  #judge(step, { body, server }) {
    const { number, lane, item, arrivals } = step;
    assert.ok(step.permits-- > 0, `${arrivals.length ? "Sent twice" : "Unapproved"}: step ${number}`);
    assert.ok(this.#underWay?.has(number) ?? true, `Unapproved: step ${number} was sent after a stop`);
    if (step.kind === "command") {
      const device = this.script.targets.find(({ id }) => id === body.deviceId);
      assert.ok(this.#stepsOn(device ?? {}).includes(step), `Unapproved: step ${number} went to ${body.deviceId}`);
    }
    // A person who goes past trouble may go back to the first wave, and a frozen server sends late.
    if (item && this.#decided.size === 1 && !server.frozenUntil) this.#judgeWave(step);
    if (step.wasUnknown) return;
    let waitMs = step.waitMs;
    for (const earlier of lane.slice(0, lane.indexOf(step)).reverse()) {
      const since = this.world.clock.now() - earlier.arrivals[0];
      assert.ok(earlier.wasUnknown || !(since < waitMs), `Step ${number} did not wait after step ${earlier.number}`);
      waitMs += earlier.waitMs;
      const isConfirmed = earlier.operations.some(({ status }) => status === "SUCCESSFUL");
      if (item && earlier.operations.length) assert.ok(isConfirmed, `Step ${number} did not wait for its device`);
    }
  }

  #judgeWave({ number, item }) {
    const { first, hasSecondBegun } = this.#waves;
    if (item === first) return assert.ok(!hasSecondBegun, `Wave order: step ${number} came after the second wave`);
    this.#waves.hasSecondBegun = true;
    const operations = this.steps.flatMap((step) => step.item === first ? step.operations : []);
    const mayGo = this.script.rollout.maxFailures > 0 || operations.every(({ status }) => status === "SUCCESSFUL");
    assert.ok(mayGo, `Wave order: step ${number} did not wait for the first wave to succeed`);
  }

  /** What the plan says must be what the tenant has. */
  compare(plan) {
    for (const { number, status, outcome = "" } of plan.steps) {
      const step = this.steps[number - 1];
      const has = (...statuses) => step.operations.some(({ status }) => statuses.includes(status));
      const mayHaveHappened = step.isStored || has("PENDING", "EXECUTING", "SUCCESSFUL");
      const isTrue = {
        "done": step.isStored || has("SUCCESSFUL"),
        "sent": step.operations.length > 0 && plan.status !== "applied",
        "unchanged": step.wasNeedless === true,
        "sending": true,
        "unknown": true,
      }[status] ?? (!mayHaveHappened || /earlier try/.test(outcome));
      assert.ok(isTrue, `Wrong outcome: step ${number} (${step.kind}) is said to be ${status}: ${outcome}`);
      if (plan.status === "applied") assert.match(status, /^(done|unchanged|skipped|unknown)$/);
      step.wasUnknown ||= status === "unknown";
      // Only now, since a stop can take a skip back before an executor has seen it.
      if (status === "skipped" && !step.wasUnknown) step.permits = 0;
    }
  }
}
