import { type App, openApp, openStore } from "../../app/app.ts";
import type { Invocation } from "../../app/invocation.ts";
import { commandLine, Failure, harmless } from "../../core/mod.ts";
import { log, print, printJson, printTable, showTime } from "../../core/terminal.ts";
import { reportPlan } from "../../output/mod.ts";
import { decide, getPlan, listPlans, type Plan, type PlanDetail, renderPlan, withSteps } from "../../plans/mod.ts";
import { type Attached, attachmentsOf, describeAttachment, findAttachment } from "../../plans/mod.ts";
import { openAttachment, readAttachment } from "../../plans/mod.ts";
import { ownerTest } from "../../run/mod.ts";
import { HELD_UP, OPEN, RUNNING, type Store } from "../../store/mod.ts";
import { applyHere, askToDecide, CLIENT, deciderAtTerminal } from "../terminal.ts";

const EVERY = Number.MAX_SAFE_INTEGER;

/** The plan that was named, or the only open one that is in one of these statuses. */
async function choosePlan(store: Store, id: string | undefined, fitting: readonly Plan["status"][]): Promise<Plan> {
  if (id) return getPlan(store, id);
  const open = (await listPlans(store, { open: true, limit: EVERY })).filter(({ status }) => fitting.includes(status));
  if (open.length === 1) return open[0]!;
  throw new Failure(
    "INVALID",
    open.length ? `Name one of the open plans: ${open.map((plan) => plan.id).join(", ")}` : "No plan is open for that",
  );
}

export async function list(invocation: Invocation<{ all?: boolean; json?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  const { all, json } = invocation.flags;
  const plans = await listPlans(store, { open: !all, limit: EVERY });
  const rows = plans.map(({ id, status, createdAt, runId, tenant, user, kinds }) => {
    const summary = kinds.map(([kind, count]) => `${kind} × ${count}`).join(", ");
    return { id, status, created: showTime(createdAt), run: runId, tenant, user, summary };
  });
  if (json) return printJson(rows);
  if (rows.length === 0) {
    return log(all ? "There are no plans." : "No plan is open. --all shows those that have ended.");
  }
  printTable([["PLAN", "STATUS", "CREATED", "RUN", "TENANT", "USER", "WRITES"], ...rows.map(Object.values)]);
}

async function writeFile(store: Store, plan: PlanDetail, wanted: string): Promise<void> {
  const attached = findAttachment(plan, wanted);
  if (Deno.stdout.isTerminal()) {
    throw new Failure("INVALID", "A file's bytes could steer this terminal: add > FILE to the command");
  }
  const { read } = await openAttachment(store, plan.id, attached);
  await ReadableStream.from(read()).pipeTo(Deno.stdout.writable, { preventClose: true });
}

/** Each line has a bar before it, so that none can pass for a line of the plan. */
async function fileText(store: Store, { id }: Plan, attached: Attached): Promise<string> {
  const reading = await readAttachment(store, id, attached);
  const heading = `The file ${describeAttachment(attached)}`;
  if ("why" in reading) {
    const command = commandLine(`plans show ${id} --file ${attached.sha256.slice(0, 16)} > FILE`);
    return `${heading}\n  ${reading.why}. To get it: ${command}`;
  }
  const lines = harmless(reading.text).replace(/\n$/, "").split("\n");
  return [reading.encoding === "utf-8" ? heading : `${heading}, read as ${reading.encoding}`, ...lines].join("\n  | ");
}

export async function show(invocation: Invocation<{ json?: boolean; file?: string }>): Promise<void> {
  await using store = openStore(invocation);
  const plan = await withSteps(store, await choosePlan(store, invocation.args[0], OPEN));
  if (invocation.flags.json) return printJson(plan);
  if (invocation.flags.file !== undefined) return await writeFile(store, plan, invocation.flags.file);
  const standing = plan.status === "pending" || (plan.status === "approved" && !plan.startedAt)
    ? `It is ${plan.status} until ${showTime(plan.expiresAt)}, and has sent nothing.`
    : reportPlan(plan, { isTerminal: true }).main;
  print(`${renderPlan(plan)}\n`);
  for (const attached of OPEN.includes(plan.status) ? attachmentsOf(plan.steps) : []) {
    print(`${await fileText(store, plan, attached)}\n`);
  }
  print(standing);
}

const leftToOthers = ({ id, hasCredential, startedAt }: Plan): string =>
  hasCredential
    ? "Its server now sends it."
    : `The agent has ${startedAt ? "a day" : "15 minutes"} to send it with apply({ plan: "${id}" }).`;

export async function approve(invocation: Invocation): Promise<number> {
  await using app = await openApp(invocation);
  const { store } = app.runner.deps;
  const plan = await choosePlan(store, invocation.args[0], ["pending", "approved"]);
  const connection = app.localConnection(CLIENT);
  if (plan.fromTerminal && plan.status === "pending" && !await ownerTest(connection)(plan.owner)) {
    const lack = `${plan.id} is sent with the login of ${plan.user} on ${plan.tenant}, which this terminal lacks`;
    throw new Failure("AUTHENTICATION", `${lack}: use the variables and platform flags with which it was made`);
  }
  // One from the terminal that could not begin can be tried again.
  const isApproved = plan.status === "approved" && plan.fromTerminal;
  if (!isApproved && !await askToDecide(app, await withSteps(store, plan), "approve")) return 1;
  if (plan.fromTerminal) return await applyHere(app, plan);
  log(`Approved. ${leftToOthers(plan)}`);
  return 0;
}

export async function resume(invocation: Invocation<{ skip?: boolean; failedOnly?: boolean }>): Promise<number> {
  await using app = await openApp(invocation);
  const { store } = app.runner.deps;
  const plan = await choosePlan(store, invocation.args[0], [...HELD_UP, "interrupted"]);
  const { failedOnly } = invocation.flags;
  if (failedOnly && !plan.rollouts) {
    throw new Failure("INVALID", `--failed-only is for a rollout, and ${plan.id} has none`);
  }
  // A mere interruption takes no decision.
  const kind = invocation.flags.skip ? "skip" : "retry";
  if (!RUNNING.includes(plan.status) && !await askToDecide(app, await withSteps(store, plan), kind, failedOnly)) {
    return 1;
  }
  if (!plan.hasCredential && await ownerTest(app.localConnection(CLIENT))(plan.owner)) {
    return await applyHere(app, plan);
  }
  log(`It may go on. ${leftToOthers(plan)}`);
  return 0;
}

async function end(
  app: App,
  id: string | undefined,
  kind: "stop" | "reject",
  fitting: readonly Plan["status"][],
): Promise<void> {
  const { deps } = app.runner;
  const { id: chosen, status, rollouts } = await choosePlan(deps.store, id, fitting);
  // A rollout that was stopped with no credential at hand has yet to withdraw.
  const isStopped = kind === "stop" && rollouts && HELD_UP.includes(status);
  if (!isStopped) await decide(deps, deciderAtTerminal(app), chosen, { kind });
  const plan = await getPlan(deps.store, chosen);
  const connection = app.localConnection(CLIENT, { isTerminal: true });
  // What a rollout has pending is withdrawn by an executor, and there may be no other.
  if (kind === "stop" && plan.rollouts && await ownerTest(connection)(plan.owner)) {
    await app.runner.apply(connection, chosen);
  }
  log(reportPlan(await withSteps(deps.store, await getPlan(deps.store, chosen)), connection).main);
}

export async function stop(invocation: Invocation): Promise<void> {
  await using app = await openApp(invocation);
  await end(app, invocation.args[0], "stop", ["approved", "applying", "interrupted"]);
}

export async function reject(invocation: Invocation): Promise<void> {
  await using app = await openApp(invocation);
  await end(app, invocation.args[0], "reject", OPEN);
}
