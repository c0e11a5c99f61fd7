import { type Clock, newId, oneLine } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import { insertPlan, type Store } from "../../store/mod.ts";
import type { Plan, PlanSecret } from "../plan.ts";
import { inspectAll, showSteps } from "../review/review.ts";
import type { HeldWrite } from "./draft.ts";

const PENDING_MS = 60 * 60_000;

/** Looks at what the held writes would do, and stores them as a pending plan. */
export async function createPlan(
  { store, clock }: { store: Store; clock: Clock },
  gate: Gate,
  held: HeldWrite[],
  fromTerminal: boolean,
): Promise<Plan> {
  const { caller, journal, policy } = gate.context;
  const admissions = held.map(({ admission }) => admission);
  const impacts = await inspectAll(gate, admissions);
  const steps = await showSteps(gate, admissions, impacts);
  for (const { deviceId } of steps) if (deviceId) journal.devices.add(deviceId);
  const now = clock.now();
  const state = {
    id: newId("plan"),
    owner: caller.principal,
    status: "pending",
    createdAt: now,
    expiresAt: now + PENDING_MS,
  } as const;
  const client = oneLine(journal.facts.client, 100);
  const contents = {
    runId: journal.id,
    tenant: caller.principal.tenantLabel,
    user: caller.principal.user,
    client,
    fromTerminal,
    sentBefore: journal.writes.length,
    steps,
  };
  const secret: PlanSecret = {
    steps: held.map(({ admission, standIn, undoes }, index) => ({
      undoes,
      request: admission.request,
      standIn,
      impact: impacts[index]!,
    })),
    layers: policy.layers,
  };
  gate.context.signal.throwIfAborted();
  await insertPlan(store, state, contents, secret);
  return { ...state, ...contents };
}
