import { type ApiRequest, Failure, oneLine, type Owner, type Risk } from "../core/mod.ts";
import type { Layer } from "../gate/mod.ts";
import type { Impact, Reversibility } from "../platforms/mod.ts";
import { type PlanState, selectPlans, type Store } from "../store/mod.ts";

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

/** What a step takes back: that write's run, and the call as `planUndo` gave it. */
export interface Undone {
  runId: string;
  call: string;
}

/** What only the server sees. */
export interface PlanSecret {
  steps: { request: ApiRequest; standIn: string; impact: Impact; undoes?: Undone }[];
  /** The limits that it was made under, which still hold wherever it is applied. */
  layers: Layer[];
}

/** A plan that `maySee` turns down is as good as missing. Throws `INVALID`. */
export async function getPlan(
  store: Store,
  id: string,
  maySee?: (owner: Owner) => boolean | Promise<boolean>,
): Promise<Plan> {
  const wanted = id.trim().toLowerCase();
  const [plan] = /^plan_\w+$/.test(wanted) ? await selectPlans<Contents>(store, { id: wanted }) : [];
  if (plan && (!maySee || await maySee(plan.owner))) return plan;
  const restart = store.isLasting
    ? ""
    : " This server has no database, so a restart drops its plans: run the script again.";
  throw new Failure(
    "INVALID",
    `There is no plan "${oneLine(id, 60)}"${maySee ? " of yours on this tenant" : ""}.${restart}`,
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
  filter: { owner?: Owner; open?: boolean; limit?: number } = {},
): Promise<Plan[]> {
  return selectPlans<Contents>(store, filter);
}
