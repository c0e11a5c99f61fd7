/** What an executor does with a plan that it holds. */
import { type AuditDeps, Journal } from "../../audit/mod.ts";
import { counted, Failure, messageOf, oneLine } from "../../core/mod.ts";
import { fileOpener } from "../../files/mod.ts";
import { type Caller, fingerprintOf, Gate, type Limits, type Policy, type TenantServices } from "../../gate/mod.ts";
import type { Platform } from "../../platforms/mod.ts";
import { HELD_UP, lendToPlan, planSecrets, type PlanStatus, RUNNING, type StepStatus } from "../../store/mod.ts";
import { type Lent, type PlanSecret, TROUBLE } from "../plan.ts";
import { confirm } from "./confirm.ts";
import { type Lease, OVERTAKEN } from "./lease.ts";
import { isTroubled, Progress } from "./progress.ts";
import { StepSender, TurnedAway } from "./step.ts";
import { noteAlikeCommands } from "./unanswered.ts";
import { turnsOf, withDueTimes } from "./waits.ts";
import { Waves } from "./waves.ts";
import { withdrawPending } from "./withdraw.ts";

const DAY_MS = 86_400_000;
const MAX_RETRY_MS = 60_000;
/** A try that has lasted so long had not been failing, even if it only waited, as a rollout may for days. */
const WELL_MS = 10 * 60_000;
const MAX_READ_MS = 30_000;
/** Between two looks at the devices: at first, at most, and while steps are being sent. */
const POLL_MS = { first: 100, most: 30_000, whileSending: 1000 };

export interface ExecutorDeps extends AuditDeps {
  readonly platform: Platform;
  readonly limits: Limits;
  readonly services: TenantServices;
}

/** With whose credential a plan is sent, and under which rules beside its own. */
export interface Authority {
  readonly caller: Caller;
  /** As they are at this moment. */
  policy(): Policy | Promise<Policy>;
  /** For the audit. */
  readonly client: string;
}

/** Why a plan that has sent what it may needs a person, if it does. */
function whyPaused({ trouble, steps }: Progress): string | undefined {
  if (trouble) return `Step ${trouble.number}: ${trouble.status}`;
  const failed = steps.filter(isTroubled).length;
  if (steps.some(({ status }) => status === "not sent" || status === "withdrawn")) {
    return "The failed items have been sent again, and the rest waits";
  }
  return failed ? `It has run to its end, but ${counted(failed, "step")} failed` : undefined;
}

export class Work {
  /** When a step last got anywhere. */
  #progressAt = -1;
  readonly #wasLent: boolean;

  constructor(
    readonly deps: ExecutorDeps,
    readonly lease: Lease,
    readonly authority: Authority,
    readonly onChange: () => void,
  ) {
    this.#wasLent = lease.plan.hasCredential;
  }

  /** Goes on until there is nothing to do without a person. Throws what keeps this executor from going on at all. */
  async run(): Promise<void> {
    const { lease, deps: { clock, store } } = this;
    for (let retryMs = 200, failingSince = clock.now(); !lease.ended.aborted;) {
      const start = clock.now();
      try {
        return await this.#advance();
      } catch (error) {
        if (lease.ended.aborted) break;
        if (error === OVERTAKEN) continue;
        if (error instanceof Failure && error.code === "POLICY_DENIED") throw error;
        if (error instanceof Failure && error.code === "AUTHENTICATION") {
          const { lent } = await planSecrets<never, Lent>(store, lease.plan.id);
          if (lent && fingerprintOf(lent.credential) !== fingerprintOf(this.authority.caller.credential)) {
            return await this.#interrupt("The owner's earlier credential has ended, and it goes on with their newest");
          }
          // Trying it again could lock the account.
          await lendToPlan(store, lease.plan.id, undefined);
          if (lease.plan.status === "applying") this.#tell("interrupted");
          return await this.#interrupt(
            "The platform no longer accepts the owner's credential. It goes on when the owner signs in again and applies it",
          );
        }
        await this.#interrupt(messageOf(error));
        if (this.#progressAt >= start || clock.now() - start > WELL_MS) [retryMs, failingSince] = [200, clock.now()];
        else retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
        if (clock.now() - failingSince > DAY_MS && lease.plan.status === "interrupted") {
          await lease.move({ status: "paused", ending: `It could not go on for a day: ${lease.plan.ending}` }).catch(
            () => {},
          );
          this.#tell("paused");
          continue;
        }
        await clock.sleep(Math.max(retryMs, error instanceof TurnedAway ? error.retryAfterMs ?? 0 : 0), lease.turn);
      }
    }
    await this.#interrupt("The process that was sending it has stopped");
  }

  #tell(status: PlanStatus): void {
    for (const sink of this.deps.sinks) sink.onPlan?.(this.lease.plan.id, status);
  }

  async #interrupt(reason: string): Promise<void> {
    if (this.lease.plan.status !== "applying") return;
    // Where the store cannot be told, the lease runs out and says the same.
    await this.lease.move({ status: "interrupted", ending: oneLine(reason, 400) }).catch(() => {});
    this.onChange();
  }

  async #advance(): Promise<void> {
    const { lease, onChange } = this;
    const plan = await lease.reload();
    const progress = await Progress.load(lease);
    const has = (wanted: StepStatus): boolean => progress.steps.some(({ status }) => status === wanted);
    const isWaiting = (): boolean => has("waiting");
    let halt: string | undefined;
    const rest = async (): Promise<void> => {
      if (!RUNNING.includes(lease.plan.status)) return onChange();
      const ending = halt ?? whyPaused(progress);
      const status = ending ? "paused" : isWaiting() ? "confirming" : "applied";
      if (status !== lease.plan.status) {
        await lease.move({ status, ending });
        this.#tell(status);
      }
      onChange();
    };
    // With a credential that has been revoked it only takes back what is pending.
    const isRevoked = this.#wasLent && !plan.hasCredential;
    if (isRevoked && !HELD_UP.includes(plan.status)) return;
    if (RUNNING.includes(plan.status) && plan.status !== "confirming") {
      await this.#audited("send", progress, async (gate) => {
        halt = await this.#send(progress, gate);
        if (halt || progress.trouble) await withdrawPending(progress, gate);
        await noteAlikeCommands(progress, gate);
      });
    } else if (HELD_UP.includes(plan.status) && plan.rollouts && (isWaiting() || has("unknown"))) {
      await this.#audited("withdraw", undefined, async (gate) => {
        await withdrawPending(progress, gate);
        await noteAlikeCommands(progress, gate);
      });
    }
    await rest();
    if (isRevoked) return this.#tell(plan.status);
    if (!isWaiting()) return;
    await this.#audited("confirm", undefined, async (gate) => {
      for (let waitMs = POLL_MS.first; isWaiting(); waitMs = Math.min(1.5 * waitMs, POLL_MS.most)) {
        if ((await confirm(progress, gate)).length && isWaiting()) {
          waitMs = Math.max(POLL_MS.first, waitMs / 2);
          await rest();
        }
        if (isWaiting()) await this.deps.clock.sleep(waitMs, lease.turn);
        lease.turn.throwIfAborted();
      }
    });
    await rest();
  }

  /** Sends the steps in order, up to the first trouble. Returns why a rollout has halted, if one has. */
  async #send(progress: Progress, gate: Gate): Promise<string | undefined> {
    const { lease, deps: { clock } } = this;
    const { directive = {} } = lease.plan;
    // Rules that would refuse a late step must not leave the plan half sent.
    const leftOut = new Set(directive.skip);
    for (const { status, number, contents } of progress.steps) {
      if (!leftOut.has(number) && (status === "not sent" || status === "withdrawn" || TROUBLE.includes(status))) {
        await gate.admit(contents.request).catch((error) => {
          // A check can have become stricter since the plan was made, and trying again would not help.
          throw error.code === "INVALID" ? new Failure("POLICY_DENIED", `Step ${number}: ${error.message}`) : error;
        });
      }
    }
    await progress.follow(directive);
    await lease.move({ status: "applying" });
    this.onChange();
    if (progress.trouble) return;

    const sender = new StepSender(progress, gate);
    let pollAt = clock.now() + POLL_MS.whileSending;
    const announce = async (ending?: string): Promise<void> => {
      if (ending !== lease.plan.ending) await lease.move({ status: "applying", ending });
    };
    const settled = (): number => progress.steps.filter(({ status }) => status !== "not sent").length;
    for (const [{ rollout, steps: [step] }, dueAt] of withDueTimes(turnsOf(progress))) {
      if (!rollout && (step!.status !== "not sent" || directive.only)) continue;
      if (dueAt > clock.now()) await clock.sleep(dueAt - clock.now(), lease.turn);
      if (rollout) {
        const before = settled();
        const halt = await new Waves(rollout, progress, gate, sender, announce).run(directive.only)
          .finally(() => settled() > before && (this.#progressAt = clock.now()));
        if (halt || progress.trouble) return halt;
        await announce();
        continue;
      }
      if (clock.now() >= pollAt) {
        const start = clock.now();
        if ((await confirm(progress, gate)).some(({ status }) => TROUBLE.includes(status))) return;
        pollAt = clock.now() + Math.max(POLL_MS.whileSending, 10 * (clock.now() - start));
      }
      await sender.send(step!);
      this.#progressAt = clock.now();
      if (TROUBLE.includes(step!.status)) return;
    }
  }

  /** Does `task` with a gate of its own, and has its audit record stored before the plan is seen to rest. */
  async #audited(tool: string, progress: Progress | undefined, task: (gate: Gate) => Promise<void>): Promise<void> {
    const { deps, lease: { plan, turn: signal }, authority: { caller, client } } = this;
    const { platform, limits, services, store } = deps;
    const [{ catalog }, own, { secret }] = await Promise.all([
      platform.catalog(),
      this.authority.policy(),
      planSecrets<PlanSecret, never>(store, plan.id),
    ]);
    if (!secret) throw OVERTAKEN;
    const journal = new Journal(deps, { tool, client, plan: plan.id, run: plan.runId }, caller);
    // The allowance of unasked writes was kept when the plan was made.
    const asker = {
      platform,
      limits: { ...limits, unaskedWrites: Infinity },
      caller,
      journal,
      policy: { ...own, layers: [...own.layers, ...secret.layers] },
    };
    const catalogs = services.sourceFor({ ...asker, policy: own }, catalog, () => {});
    try {
      await task(
        new Gate({
          ...asker,
          catalogs,
          signal,
          openFile: fileOpener(store),
          readTimeoutMs: Math.min(limits.timeoutMs, MAX_READ_MS),
        }),
      );
      const trouble = progress?.steps.find(isTroubled);
      await journal.finish(trouble ? "failed" : "ok", {
        error: trouble && `Step ${trouble.number}: ${trouble.outcome.alarm ?? trouble.outcome.note}`,
      });
    } catch (error) {
      const isRefusal = error instanceof Failure && error.code === "POLICY_DENIED";
      if (error === OVERTAKEN) await journal.finish("ok");
      else await journal.finish(isRefusal ? "refused" : "failed", { error: messageOf(error) });
      throw error;
    }
  }
}
