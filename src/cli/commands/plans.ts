import { Failure } from "../../core/mod.ts";
import { decide, getPlan, groupSteps, listPlans, type Plan, renderPlan, stepOutcomes } from "../../plans/mod.ts";
import { reportPlan } from "../../output/mod.ts";
import type { Store } from "../../store/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { log, print, printJson, printTable, showTime } from "../../core/terminal.ts";
import { applyHere, askToApprove, deciderAtTerminal } from "../terminal.ts";
import { openApp, openStore } from "../../app/app.ts";

/** The plan that was named, or the only open one. */
async function choosePlan(store: Store, id?: string): Promise<Plan> {
  if (id) return getPlan(store, id);
  const open = await listPlans(store, { open: true });
  if (open.length === 1) return open[0]!;
  throw new Failure(
    "INVALID",
    open.length ? `Name one of the open plans: ${open.map((plan) => plan.id).join(", ")}` : "No plan is open",
  );
}

export async function list(invocation: Invocation<{ all?: boolean; json?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  const { all, json } = invocation.flags;
  const rows = (await listPlans(store, { open: !all })).map(({ id, status, createdAt, runId, tenant, user, steps }) => {
    const summary = groupSteps(steps).map(({ kind, count }) => `${kind} × ${count}`).join(", ");
    return { id, status, created: showTime(createdAt), run: runId, tenant, user, summary };
  });
  if (json) return printJson(rows);
  if (rows.length === 0) {
    return log(all ? "There are no plans." : "No plan is open. --all shows those that have ended.");
  }
  printTable([["PLAN", "STATUS", "CREATED", "RUN", "TENANT", "USER", "WRITES"], ...rows.map(Object.values)]);
}

export async function show(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  await using store = openStore(invocation);
  const plan = await choosePlan(store, invocation.args[0]);
  const writes = await stepOutcomes(store, plan);
  if (invocation.flags.json) {
    return printJson({ ...plan, steps: plan.steps.map((step, index) => ({ ...step, status: writes[index]!.status })) });
  }
  const isOpen = plan.status === "pending" || plan.status === "approved";
  const standing = isOpen
    ? `It is ${plan.status} until ${showTime(plan.expiresAt)}, and has sent nothing.`
    : reportPlan(plan, writes, {}).main;
  print(`${renderPlan(plan, { whole: true })}\n\n${standing}`);
}

export async function approve(invocation: Invocation): Promise<number> {
  await using app = await openApp(invocation);
  const { store } = app.runner.deps;
  const plan = await choosePlan(store, invocation.args[0]);
  // One from the terminal that could not begin, for want of a credential perhaps, can be tried again.
  if (plan.status === "approved" && plan.fromTerminal) return await applyHere(app, plan);
  if (!await askToApprove(app, plan)) return 1;
  if (plan.fromTerminal) return await applyHere(app, plan);
  log(`Approved. The agent has 15 minutes to send it with apply({ plan: "${plan.id}" }).`);
  return 0;
}

export async function reject(invocation: Invocation): Promise<void> {
  await using app = await openApp(invocation);
  const plan = await choosePlan(app.runner.deps.store, invocation.args[0]);
  await decide(app.runner.deps, deciderAtTerminal(app), plan.id, "reject");
  log(`Rejected ${plan.id}. Nothing of it was sent.`);
}
