import type { Result } from "../output/mod.ts";
import { type Plan, watchPlan, withSteps } from "../plans/mod.ts";
import { lendToPlan, RUNNING } from "../store/mod.ts";
import type { CallContext } from "./call.ts";
import { loanOf } from "./connection.ts";

/** For reading the steps and answering. */
const MAX_MARGIN_MS = 2000;

/** Has an executor go on with the plan as far as it may, and watches until it rests or the call must answer. */
export async function applyPlan(call: CallContext, { id, status }: Plan): Promise<Extract<Result, { kind: "plan" }>> {
  const { deps: { store, executor, limits, platform }, connection, signal } = call;
  const [caller, { client, policy }] = [call.caller!, connection];
  // The owner's newest credential, since the one that made the plan may have ended.
  const loan = RUNNING.includes(status) && loanOf(connection, caller);
  if (loan) await lendToPlan(store, id, loan);
  // It ends with its own connection, which the store knows, and not with this call's access token.
  const sender = loan && loan.grantedBy
    ? { ...caller, authorizer: platform.accounts.authorizer(caller.credential) }
    : caller;
  const plan = await watchPlan(executor, id, { caller: sender, client, policy: () => policy }, {
    signal,
    deadline: call.deadline - Math.min(MAX_MARGIN_MS, limits.timeoutMs / 10),
    onProgress: (settled, total) => call.showProgress(() => `Applied ${settled} of ${total} steps`),
  });
  return { kind: "plan", plan: await withSteps(store, plan) };
}
