/**
 * Generated plans, under all that can go wrong. `support/model/ledger.ts` asserts that no write is sent twice or
 * without approval, that no edit is lost which landed before a step's check, that waves keep their order, and that
 * every outcome is true.
 * `MC8YP_TEST_SEEDS=17` runs that seed again. CI runs `1-50`, which is 2,000 plans.
 */
import assert from "node:assert/strict";
import { writesOf } from "../src/audit/mod.ts";
import { decide, getPlan, versionOf, withSteps } from "../src/plans/mod.ts";
import { HELD_UP, OPEN } from "../src/store/mod.ts";
import { Ledger } from "./support/model/ledger.ts";
import { inventScript, KEYS, rehearse } from "./support/model/script.ts";
import { POLICY, World } from "./support/model/world.ts";

const PLANS_PER_SEED = 40;
const SEEDS_TO_MEET_ALL = 50;
const ROUGH_MS = 15_000;
const PERSON = { name: "ann", client: "the model", policy: POLICY, isOwner: () => true };
const CHOSEN_SEEDS = Deno.env.get("MC8YP_TEST_SEEDS")?.split("-").map(Number);

/** Approves the plan, looks after it to its end, and returns it as it is then. */
async function attend(world, ledger, id) {
  const { store, desk, random, chance } = world;
  async function look() {
    const plan = await withSteps(store, await getPlan(store, id));
    ledger.compare(plan);
    return plan;
  }
  async function say(decision, shown) {
    const isMade = await decide(desk.runner.deps, PERSON, id, decision).then(() => true, (error) => {
      if (error.code !== "POLICY_DENIED") throw error;
    });
    if (isMade) ledger.decided(decision, shown, "shown" in decision ? undefined : await look());
  }
  const now = (share) => world.isRough && chance(share);
  let last;
  for (let plan; OPEN.includes((plan = await look()).status); await world.pause(100, world.isRough ? 2500 : 5000)) {
    const shown = versionOf(plan);
    if (last && now(0.1)) await say(...last);
    if (now(0.05)) await say({ kind: chance(0.8) ? "stop" : "reject" }, plan);
    else if (plan.status === "pending") {
      const leaveOut = plan.steps.filter(() => now(0.05)).map(({ number }) => number);
      await say(...last = [{ kind: "approve", shown, leaveOut }, plan]);
    } else if (HELD_UP.includes(plan.status)) {
      // The plan can change while the person thinks.
      if (now(0.3)) await world.pause(0, 2000);
      await say(...last = [{ kind: now(0.6) ? "retry" : "skip", shown, failedOnly: now(0.2) }, plan]);
    }
    if (!plan.hasCredential || now(0.1)) {
      const { runner, connection } = random.pick(world.servers);
      runner.apply(connection, id, { deadline: world.clock.now() + 2300 });
    }
  }
  return look;
}

async function editAsColleague(world, { script }) {
  const { random, chance, tenant } = world;
  for (let edit = 1; await world.pause(0, 1500 * edit), world.isRough; edit++) {
    const object = tenant.objects.get(random.pick(script.targets).id);
    const step = random.pick(script.steps);
    if (!object) continue;
    if (chance(0.05)) tenant.objects.delete(object.id);
    else if (chance(0.2)) object.name = `renamed ${edit}`;
    else if (chance(0.3) && step.kind === "update" && step.target.id === object.id) object.limits[step.key] = step.tag;
    else object.limits[random.pick(KEYS)] = `edit ${edit}`;
  }
}

/** Runs the scripts' plans side by side, and returns them as they have ended. */
async function live(world, scripts, label) {
  const ledgers = scripts.map((script) => new Ledger(world, script));
  const explained = (ledger, work) => {
    try {
      return work();
    } catch (cause) {
      const steps = ledger.steps.map(({ number, kind, item }) => `${number}. ${kind}${item ? ` of item ${item}` : ""}`);
      throw new Error([cause.message, `${ledger.script.name}: ${steps.join(", ")}`, ...ledger.events].join("\n"), {
        cause,
      });
    }
  };
  for (const ledger of ledgers) {
    for (const name of ["observe", "compare", "decided"]) {
      const method = ledger[name].bind(ledger);
      ledger[name] = (...given) => explained(ledger, () => method(...given));
    }
  }
  const ended = [];
  await world.run(() => Array.fromAsync(scripts, (script) => rehearse(world, script)), async (plans) => {
    world.observe = (request) => {
      for (const ledger of ledgers) {
        const onAnswer = ledger.observe(request);
        if (onAnswer) return onAnswer;
      }
      assert.equal(request.method, "GET", `Unapproved: ${request.method} ${request.path}`);
    };
    world.clock.sleep(ROUGH_MS).then(() => world.isRough = false);
    const looks = await Promise.all(ledgers.map(async (ledger, index) => {
      editAsColleague(world, ledger);
      await world.pause(0, world.isRough ? ROUGH_MS / 2 : 1);
      return attend(world, ledger, plans[index].id);
    }));
    // A server that was frozen may still send what it had marked.
    await world.clock.sleep(
      Math.max(...world.servers.map(({ frozenUntil }) => frozenUntil - world.clock.now()), 0) + 500,
    );
    for (const [index, look] of looks.entries()) {
      const plan = await look();
      const recorded = (await writesOf(world.store, plan.owner, plan.runId)).length;
      assert.ok(recorded >= ledgers[index].steps.flatMap(({ arrivals }) => arrivals).length, "A write has no record");
      ended.push(plan);
    }
  }).catch((cause) => {
    throw new Error(`${label}: ${cause.message}`, { cause });
  });
  return { ended, ledgers };
}

async function liveThrough(seed) {
  const world = Object.assign(new World(seed), { isRough: true });
  world.mishap = (where) => {
    if (!world.isRough) return undefined;
    if (world.chance(where === "store" ? 0.0002 : 0.002)) return world.random.pick(["crash", "freeze"]);
    return where === "store" && world.chance(0.005) ? "error" : undefined;
  };
  const scripts = Array.from(
    { length: PLANS_PER_SEED },
    (_, index) => inventScript(world, `plan ${index}`, { isRollout: world.chance(0.25) }),
  );
  return { world, ...await live(world, scripts, `MC8YP_TEST_SEEDS=${seed}`) };
}

Deno.test("generated plans keep their promises amid edits, faults, stops and crashes", async () => {
  const [first, last = first] = CHOSEN_SEEDS ?? [1, 8];
  const met = new Set();
  for (let seed = first; seed <= last; seed++) {
    const { world, ended } = await liveThrough(seed);
    for (const each of world.met) met.add(each);
    for (const { status, steps } of ended) {
      for (const each of [status, ...steps.map(({ status }) => status)]) met.add(each);
      if (steps.some(({ alike }) => alike)) met.add("unknown, and pending");
    }
  }
  if (last - first + 1 < SEEDS_TO_MEET_ALL) return;
  const expected = [
    ...["store", "read", "write", "answer"].flatMap((where) => [`crash at ${where}`, `freeze at ${where}`]),
    ...["error at store", "401", "429", "500, stored", "answer lost", "login page", "no connection"],
    ...["applied", "ended", "rejected", "done", "unchanged", "conflict", "failed", "unknown", "skipped", "not sent"],
    "unknown, and pending",
  ];
  assert.deepEqual(expected.filter((each) => !met.has(each)), [], "The seeds no longer lead to these");
});

Deno.test("a seed gives the same run each time", async () => {
  const eventsOf = async () => (await liveThrough(1)).ledgers.map(({ events }) => events);
  assert.deepEqual(await eventsOf(), await eventsOf());
});

for (const isRollout of [false, true]) {
  Deno.test(`${isRollout ? "a rollout" : "a plan"} survives a crash at each point between check and answer`, async () => {
    const kinds = isRollout ? ["command", "update"] : ["create", "update", "command", "delete"];
    const unknowns = new Set();
    for (let point = 1, hasCrashed = true; hasCrashed; point++) {
      const world = new World(1);
      const script = inventScript(world, "plan", { isRollout, kinds });
      let left = point;
      // The count ends with the plan, since an idle server goes on reading the store.
      const isOver = () =>
        script.steps.at(-1).arrivals.length && world.clock.now() > script.steps.at(-1).arrivals[0] + 500;
      world.mishap = () => !isOver() && --left === 0 ? "crash" : undefined;
      const { ended: [{ status, steps }] } = await live(world, [script], `A crash at point ${point}`);
      const unknown = steps.filter(({ status }) => status === "unknown");
      assert.ok(status === "applied" && unknown.length <= 1, `A crash at point ${point}`);
      if (!unknown.length) assert.deepEqual(new Set(steps.map(({ status }) => status)), new Set(["done"]));
      for (const { number } of unknown) unknowns.add(`${number} ${script.steps[number - 1].arrivals.length}`);
      hasCrashed = left <= 0;
    }
    assert.equal(unknowns.size, 2 * 4, "Each step has been left unknown, both before and after it arrived");
  });
}
