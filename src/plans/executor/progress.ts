import { Failure, keysOfStandIn, newId, standInsIn, stepOfStandIn } from "../../core/mod.ts";
import { changeStep, selectStepPart, selectSteps, type StepStatus } from "../../store/mod.ts";
import { type StepOutcome, type StepSecret, TROUBLE } from "../plan.ts";
import { rolloutAt } from "../rollout/items.ts";
import { type Lease, OVERTAKEN } from "./lease.ts";

export interface LiveStep {
  readonly number: number;
  readonly contents: StepSecret;
  status: StepStatus;
  attempt?: string;
  outcome: Partial<StepOutcome>;
}

/** The statuses of a step whose result later steps can use. */
export const HAPPENED: readonly StepStatus[] = ["done", "unchanged", "sent", "waiting"];

export const isTroubled = ({ status, outcome }: LiveStep): boolean =>
  TROUBLE.includes(status) || Boolean(outcome.alarm);

/** Whatever becomes of a retry, the try before it may have happened. */
const withDoubt = (step: LiveStep, outcome: Partial<StepOutcome>): Partial<StepOutcome> =>
  step.outcome.wasUnknown ? { ...outcome, wasUnknown: true } : outcome;

/** A plan's steps as its executor knows them. Each change is in the store before it is here. */
export class Progress {
  /** The numbers of the steps whose answers a later step takes values from. */
  readonly answersNeeded: ReadonlySet<number>;

  constructor(readonly lease: Lease, readonly steps: LiveStep[]) {
    const standIns = steps.flatMap(({ contents }) => standInsIn(contents.request));
    this.answersNeeded = new Set(standIns.filter(keysOfStandIn).map(stepOfStandIn));
    for (const step of steps) step.outcome = this.#withoutBulk(step, step.outcome);
  }

  static async load(lease: Lease): Promise<Progress> {
    const steps = await selectSteps<StepSecret, StepOutcome>(lease.deps.store, lease.plan.id, "secret");
    const progress = new Progress(lease, steps);
    // Whoever marked these has gone. The attempt stays, so that a late answer can still be recorded.
    for (const step of progress.steps.filter(({ status }) => status === "sending")) {
      const note = "Its process stopped while it was on its way";
      await progress.set(step, "unknown", { note, sentAt: lease.deps.clock.now() }, step.attempt);
    }
    return progress;
  }

  /** Outside a rollout, which has its own rule for when to halt. */
  get trouble(): LiveStep | undefined {
    return this.steps.find((step) => isTroubled(step) && !step.contents.item);
  }

  creatorOf(standIn: string): LiveStep {
    return this.steps[stepOfStandIn(standIn) - 1]!;
  }

  /** Carries out what a person decided about single steps. Doing it twice changes nothing more. */
  async follow({ retry = [], skip = [] }: { retry?: number[]; skip?: number[] }): Promise<void> {
    const stepsAt = (numbers: number[]): LiveStep[] => numbers.flatMap((number) => this.steps[number - 1] ?? []);
    const [retried, skipped] = [stepsAt(retry), stepsAt(skip)];
    // What follows in an item rests on the step before.
    const itemOf = ({ number, contents: { item } }: LiveStep): string =>
      `${rolloutAt(this.lease.plan.rollouts, number)?.first} ${item}`;
    const givenUp = new Set(skipped.filter((step) => step.contents.item && isTroubled(step)).map(itemOf));
    for (const step of this.steps) {
      if (["not sent", "withdrawn"].includes(step.status) && givenUp.has(itemOf(step))) {
        await this.set(step, "skipped", { note: "its item has failed" });
      }
    }
    for (const step of [...retried, ...skipped]) {
      const { note, alarm } = step.outcome;
      if (alarm) await this.amend(step, { alarm: undefined, note: [note, alarm].filter(Boolean).join("; ") });
    }
    for (const step of retried) {
      const [{ differences }, wasUnknown] = [step.outcome, step.status === "unknown"];
      if (TROUBLE.includes(step.status)) await this.set(step, "not sent", { differences, wasUnknown, isAgain: true });
    }
    for (const step of skipped) {
      const { status, outcome } = step;
      if (status === "unknown") await this.set(step, "passed");
      else if (status === "not sent") {
        await this.set(step, "skipped", { note: "left out by the approver", isLeftOut: true });
      } else if (TROUBLE.includes(status)) {
        await this.set(step, "skipped", { ...outcome, note: `${status}: ${outcome.note}` });
      }
    }
  }

  /** Adds to what is stored about a step, of which only a part is in memory. */
  async amend(step: LiveStep, more: Partial<StepOutcome>): Promise<void> {
    const { deps: { store }, plan } = this.lease;
    const stored = await selectStepPart<StepOutcome>(store, plan.id, step.number, "outcome");
    await this.set(step, step.status, { ...stored, ...more }, step.attempt);
  }

  /** Changes a step, unless a decision has been made meanwhile. Throws `OVERTAKEN`. */
  async set(step: LiveStep, status: StepStatus, outcome?: Partial<StepOutcome>, attempt?: string): Promise<void> {
    const { deps: { store }, plan, holder } = this.lease;
    const guard = { plan, holder, status: step.status };
    outcome &&= withDoubt(step, outcome);
    if (!await changeStep(store, plan.id, step.number, guard, { status, outcome, attempt })) throw OVERTAKEN;
    Object.assign(step, { status, attempt, outcome: this.#withoutBulk(step, outcome ?? step.outcome) });
  }

  /** The last thing before a step leaves. The attempt is noted first, since a mark that fails may still be stored. */
  mark(step: LiveStep): Promise<void> {
    return this.set(step, "sending", undefined, step.attempt = newId("attempt"));
  }

  /** Records what became of a marked step, however long the store is away: nobody else knows. */
  async settle(step: LiveStep, status: StepStatus, outcome: Partial<StepOutcome>): Promise<void> {
    const { deps: { store }, plan } = this.lease;
    const attempt = step.attempt!;
    outcome = withDoubt(step, outcome);
    await this.persist(() => changeStep(store, plan.id, step.number, { attempt }, { status, outcome }));
    Object.assign(step, { status, attempt: undefined, outcome: this.#withoutBulk(step, outcome) });
  }

  async persist(save: () => Promise<unknown>): Promise<void> {
    const { deps: { clock }, ended } = this.lease;
    for (let waitMs = 100;; waitMs = Math.min(2 * waitMs, 2000)) {
      try {
        return void await save();
      } catch (error) {
        if (ended.aborted || !(error instanceof Failure && error.code === "STORE")) throw error;
        await clock.sleep(waitMs, ended);
      }
    }
  }

  /** Answers can be large. That of a waiting step is stored again, and that of a creation is compared with later. */
  #withoutBulk({ number }: LiveStep, outcome: Partial<StepOutcome>): Partial<StepOutcome> {
    const stays = outcome.ticket || outcome.createdId || this.answersNeeded.has(number);
    return stays ? outcome : { ...outcome, answer: undefined, result: undefined };
  }
}
