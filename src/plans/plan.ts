import {
  type ApiRequest,
  Failure,
  type JsonObject,
  oneLine,
  type Owner,
  type Principal,
  type Risk,
} from "../core/mod.ts";
import type { WritePlace } from "../audit/mod.ts";
import type { Layer } from "../gate/mod.ts";
import type { Circumstances, Credential, Impact, Reversibility } from "../platforms/mod.ts";
import {
  type PlanFilter,
  type PlanState,
  selectDecisions,
  selectPlans,
  selectSteps,
  type StepStatus,
  type Store,
} from "../store/mod.ts";
import type { Rollout } from "./rollout/options.ts";

/** A file that a step sends, whether the script wrote it or named it. */
export interface Attachment {
  name: string;
  bytes: number;
  sha256: string;
}

/** A step as people see it: all that the script supplied, and old values unless they look secret. Values are JSON. */
export interface ShownStep extends Omit<Circumstances, "name"> {
  method: string;
  target: string;
  headers?: string;
  /** Of the body, its parts and the answer, unless they are plain JSON. */
  mediaTypes?: string;
  body?: string;
  /** The files that it sends, in lines: each one's digest, and a table's first rows. */
  files?: string[];
  /** The same files, to open them by. Agents see a shown step too, so it has nothing of what they hold. */
  attachments?: Attachment[];
  risk: Risk;
  kind: string;
  deviceId?: string;
  deviceName?: string;
  detail?: string;
  changes?: { field: string; before?: string; after?: string }[];
  /** How long the script waited since its last write, which the plan does too. */
  waitMs?: number;
  /** In a rollout: the item that it belongs to, from 1. Absent once the approver has left the step out. */
  item?: number;
  /** Whether a device reports on it later. */
  isCommand?: boolean;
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
  stepCount: number;
  /** How many steps there are of each kind. */
  kinds: [kind: string, count: number][];
  /** That of its riskiest step. */
  risk: Risk;
  /** What tells it from other plans in a list. Absent from plans that an earlier version made. */
  headline?: string;
  /** The kinds of the writes that `sentBefore` counts. */
  sentKinds?: [kind: string, count: number][];
  /** The run that it takes back. */
  undoOf?: string;
  /** Whether it was made under `--two-person`. */
  twoPerson?: boolean;
  /** What the approver must know beside the steps, a sentence or two each. */
  warnings: string[];
  rollouts?: Rollout[];
  /** Its page in the console. */
  link?: string;
}

export type Plan = PlanState & Contents;

/** What a step takes back: that write's run, and the call as `planUndo` gave it. */
export interface Undone {
  runId: string;
  call: string;
}

/** What only the executor sees of a step. */
export interface StepSecret {
  request: ApiRequest;
  standIn: string;
  /** What the person was shown. `mayReachMore` is set when earlier steps can add to its reach. */
  impact: Impact & { mayReachMore?: boolean };
  undoes?: Undone;
  /** How long the script waited since its last write. */
  waitMs?: number;
  item?: number;
  /** The same for the same request of the script. */
  sameness?: string;
}

export interface StepOutcome {
  httpStatus: number;
  createdId: string;
  /** Why it is not done, or what the device said. */
  note: string;
  /** The platform's. */
  answer: unknown;
  /** The device's. */
  result: unknown;
  sentAt: number;
  /** For a rollout's command with no sure answer: the ids of those like it that were pending at the last look. */
  alike: string;
  /** When its device reported. */
  endedAt: number;
  /** In a rollout that halts on alarms: the platform's time from which one counts, and the one that has. */
  alarmsFrom: number;
  alarm: string;
  isLeftOut: boolean;
  /** A person has had it sent again. */
  isAgain: boolean;
  /** It could not be withdrawn. */
  isKept: boolean;
  /** A person has had it sent again after a try with no sure answer. */
  wasUnknown: boolean;
  ticket: JsonObject;
  place: WritePlace;
  /** The differences that made it a conflict. Once a person has seen them and said retry, they no longer do. */
  differences: string[];
}

export interface PlanSecret {
  /** The limits that it was made under, which still hold wherever it is applied. */
  layers: Layer[];
}

/** What a server keeps with a plan, to go on with it when the owner is not there. */
export interface Lent {
  principal: Principal;
  credential: Credential;
}

type Told = "httpStatus" | "createdId" | "answer" | "result" | "alarm" | "isKept" | "alike";

/** A step with what became of it, as people and agents are told. */
export interface Step extends ShownStep, Partial<Pick<StepOutcome, Told>> {
  number: number;
  status: Exclude<StepStatus, "waiting" | "passed">;
  outcome?: string;
  /** Whether it holds the plan up until a person retries or skips it. */
  isTrouble: boolean;
  /** Whether its device's report is still being waited for. */
  isWatched?: boolean;
}

export interface DecisionRecord {
  decision: string;
  by: string;
  at: number;
  /** The steps that it sent again or left out. */
  steps?: number[];
  /** It was a retry of a rollout's failed items alone. */
  failedOnly?: boolean;
}

export type PlanDetail = Plan & { steps: Step[]; decisions: DecisionRecord[] };

export const TROUBLE: readonly StepStatus[] = ["conflict", "failed", "unknown"];

/** Only the executor tells `waiting` from `sent`, and `passed` from `unknown`. */
export const toldAs = (status: StepStatus): Step["status"] =>
  status === "waiting" ? "sent" : status === "passed" ? "unknown" : status;

/** Whether it is a rollout's command that a halt or a stop has yet to take back. */
export const isToWithdraw = ({ item, isWatched, isKept }: Step): boolean => Boolean(item && isWatched && !isKept);

export async function withSteps(store: Store, plan: Plan): Promise<PlanDetail> {
  const steps = (await selectSteps<ShownStep, StepOutcome>(store, plan.id, "shown")).map((step): Step => {
    const { number, contents, outcome } = step;
    const { httpStatus, createdId, answer, result, note, alarm, alike, isKept, isLeftOut, wasUnknown } = outcome;
    const stored = step.status === "sending" && !plan.holder ? "unknown" : step.status;
    return {
      ...contents,
      number,
      status: toldAs(stored),
      item: isLeftOut ? undefined : contents.item,
      isTrouble: TROUBLE.includes(stored) || alarm !== undefined,
      isWatched: stored === "waiting" || undefined,
      isKept,
      alike,
      alarm,
      httpStatus,
      createdId,
      answer,
      result,
      outcome: [note, alarm, wasUnknown && "an earlier try may have happened"].filter(Boolean).join("; ") ||
        undefined,
    };
  });
  return { ...plan, steps, decisions: plan.revision ? await selectDecisions<DecisionRecord>(store, plan.id) : [] };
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
export function listPlans(store: Store, filter: PlanFilter = {}): Promise<Plan[]> {
  return selectPlans<Contents>(store, filter);
}
