import { type ApiRequest, Failure, newId, oneLine, type Risk } from "../core/mod.ts";
import type { Gate, Layer } from "../gate/mod.ts";
import type { Impact, Reversibility } from "../platforms/mod.ts";
import { insertPlan, movePlan, type PlanState, selectPlans, type Store } from "../store/mod.ts";
import type { HeldWrite } from "./draft/draft.ts";
import { inspectAll, showSteps } from "./review/review.ts";

const PENDING_MS = 60 * 60_000;
const APPROVAL_MS = 15 * 60_000;

/** A step as people see it: from the request and the platform's state, with no secret. Values are JSON. */
export interface ShownStep {
  method: string;
  target: string;
  headers?: string;
  body?: string;
  risk: Risk;
  kind: string;
  deviceId?: string;
  deviceName?: string;
  detail?: string;
  changes?: { field: string; before?: string; after?: string }[];
  reach?: Impact["reach"];
  /** Whether earlier steps can add to `reach`. */
  mayReachMore?: boolean;
  reversibility: Reversibility;
  note?: string;
}

interface Contents {
  runId: string;
  tenant: string;
  user: string;
  client: string;
  /** Made at the terminal, where no agent is waiting to apply it. */
  fromTerminal: boolean;
  /** How many writes the run sent before it held these. */
  sentBefore: number;
  steps: ShownStep[];
}

export type Plan = PlanState & Contents;

/** What only the server sees. */
export interface PlanSecret {
  steps: { request: ApiRequest; standIn: string; impact: Impact; undoes?: HeldWrite["undoes"] }[];
  /** The limits that it was made under, which still hold wherever it is applied. */
  layers: Layer[];
}

/** Looks at what the held writes would do, and stores them as a pending plan. */
export async function createPlan(gate: Gate, held: HeldWrite[], fromTerminal: boolean): Promise<Plan> {
  const { caller, journal, policy } = gate.context;
  const admissions = held.map(({ admission }) => admission);
  const impacts = await inspectAll(gate, admissions);
  const steps = await showSteps(gate, held, impacts);
  for (const { deviceId } of steps) if (deviceId) journal.devices.add(deviceId);
  const now = Date.now();
  const state = {
    id: newId("plan"),
    owner: caller.principal.id,
    status: "pending",
    createdAt: now,
    expiresAt: now + PENDING_MS,
  } as const;
  const { client } = journal.facts;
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
  await insertPlan(journal.store, state, contents, secret);
  return { ...state, ...contents };
}

/** With `owners`, anyone else's plan is as good as missing. Throws `INVALID`. */
export async function getPlan(store: Store, id: string, owners?: string[]): Promise<Plan> {
  const wanted = id.trim().toLowerCase();
  const [plan] = /^plan_\w+$/.test(wanted) ? await selectPlans<Contents>(store, { id: wanted }) : [];
  if (plan && (!owners || owners.includes(plan.owner))) return plan;
  const restart = store.isLasting
    ? ""
    : " This server has no database, so a restart drops its plans: run the script again.";
  throw new Failure(
    "INVALID",
    `There is no plan "${oneLine(id, 60)}"${owners ? " of yours on this tenant" : ""}.${restart}`,
  );
}

/** The run that an id names: the id itself, or the run that made the plan. */
export async function runNamedBy(store: Store, id: string): Promise<string> {
  const wanted = id.trim().toLowerCase();
  return (/^plan_\w+$/.test(wanted) && (await selectPlans<Contents>(store, { id: wanted }))[0]?.runId) || wanted;
}

/** Newest first. `open` leaves out those that have ended. */
export function listPlans(
  store: Store,
  filter: { owner?: string; open?: boolean; limit?: number } = {},
): Promise<Plan[]> {
  return selectPlans<Contents>(store, filter);
}

/** Only code that has just asked a person may call this. Returns whether the plan was still pending. */
export function approvePlan(store: Store, id: string, approver: string): Promise<boolean> {
  return movePlan(store, id, ["pending"], { status: "approved", approver, expiresAt: Date.now() + APPROVAL_MS });
}

/** Returns whether the plan could still be stopped. */
export function rejectPlan(store: Store, id: string, by: string): Promise<boolean> {
  return movePlan(store, id, ["pending", "approved"], { status: "rejected", ending: `Rejected by ${by}` });
}
