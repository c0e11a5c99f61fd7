/** One step: check, mark, send, record. */
import { hash } from "node:crypto";
import {
  type ApiResponse,
  Failure,
  isObject,
  isStandIn,
  messageOf,
  oneLine,
  responseJson,
  responseText,
  segmentsOf,
  standInsIn,
} from "../../core/mod.ts";
import { type Gate, type Inspection, retryAfterMs, type Written } from "../../gate/mod.ts";
import type { StepStatus } from "../../store/mod.ts";
import type { StepOutcome, Undone } from "../plan.ts";
import { rolloutAt } from "../rollout/items.ts";
import { RunWrites } from "../undo.ts";
import { clashDifference, type Difference, differencesOf, plainDifference, renamesOf, whyUnchanged } from "./check.ts";
import { HAPPENED, type LiveStep, type Progress } from "./progress.ts";
import { valueWithRealIds, withRealIds } from "./real_ids.ts";

const MAX_ANSWER_BYTES = 2 ** 20;
const MAX_LISTED_DIFFERENCES = 5;

/** The platform has turned a step away for now, so that it is certain not to have happened. */
export class TurnedAway extends Failure {
  constructor(message: string, readonly retryAfterMs?: number) {
    super("BUSY", message);
  }
}

/** Ends a step that is not to be sent. */
class Settled {
  constructor(readonly status: StepStatus, readonly outcome: Partial<StepOutcome>) {}
}

function answerOf(response?: ApiResponse): unknown {
  if (!response?.body.length) return undefined;
  if (response.body.length > MAX_ANSWER_BYTES) return `(${response.body.length} bytes, which is too large to keep)`;
  const json = responseJson(response);
  return json === undefined ? responseText(response) : json ?? undefined;
}

export class StepSender {
  readonly #undone = new Map<string, Promise<RunWrites>>();
  #login?: Promise<unknown>;

  constructor(readonly progress: Progress, readonly gate: Gate) {}

  /** Leaves the step in its next status. Throws when it is still not sent, for a reason that may pass. */
  async send(step: LiveStep): Promise<void> {
    const { progress } = this;
    let written: Written;
    try {
      written = await this.#write(step);
    } catch (error) {
      if (step.attempt) await progress.settle(step, "not sent", step.outcome);
      if (error instanceof Settled) return progress.set(step, error.status, error.outcome);
      if (!(error instanceof Failure)) throw error;
      if (error.code === "AUTHENTICATION") await this.#checkLogin();
      else if (!["INVALID", "POLICY_DENIED", "LIMIT"].includes(error.code)) throw error;
      return progress.set(step, "failed", { note: oneLine(error.message, 1000) });
    }
    await progress.persist(written.save);
    const { record, answer, failure, result, ticket, place } = written;
    const { httpStatus, createdId, note } = record;
    const isLoginGood = httpStatus !== 401 || await this.#checkLogin().then(() => true, () => false);
    if (record.status === "not sent" || !isLoginGood || httpStatus === 429) {
      await progress.settle(step, "not sent", step.outcome);
      throw httpStatus === 429 ? new TurnedAway(messageOf(failure), retryAfterMs(answer!.headers)) : failure;
    }
    // A rollout cannot go on as though it had succeeded.
    const isUnreported = record.status === "sent" && !ticket && step.contents.item &&
      this.gate.context.platform.writes.isCommand?.(step.contents.request);
    const status = record.status === "sent" && ticket ? "waiting" : record.status as StepStatus;
    const { deps: { clock }, plan } = progress.lease;
    const sentAt = clock.now();
    const isWatched = rolloutAt(plan.rollouts, step.number)?.haltOnAlarm && !failure;
    await progress.settle(step, isUnreported ? "unknown" : status, {
      httpStatus,
      createdId,
      note: isUnreported ? "it was accepted, but no report on it can be had" : note,
      answer: answerOf(written.response ?? answer),
      result,
      ticket,
      place,
      sentAt,
      alarmsFrom: isWatched ? this.gate.context.platform.alarms!.timeOf(answer!) ?? sentAt : undefined,
    });
  }

  /** One service can answer 401 to a login that is good, and that is its step's failure. */
  #checkLogin(): Promise<unknown> {
    const { platform, caller: { credential, authorizer } } = this.gate.context;
    // A refusal is kept, since each further try is a failed login.
    return this.#login ??= platform.accounts.identify(credential, authorizer).then(() => this.#login = undefined);
  }

  async #write(step: LiveStep): Promise<Written> {
    const { progress, gate } = this;
    const { request: approved, undoes, sameness, item } = step.contents;
    const { id: plan, approver, rollouts } = progress.lease.plan;
    const missing = standInsIn(approved).map((id) => progress.creatorOf(id)).find(({ status }) =>
      !HAPPENED.includes(status)
    );
    if (missing) throw new Settled("skipped", { note: `it needs the result of step ${missing.number}` });
    const outcomeOf = (standIn: string) => progress.creatorOf(standIn).outcome;
    const request = withRealIds(approved, outcomeOf);
    const seen = valueWithRealIds(step.contents.impact, outcomeOf);
    // What the plan itself has created was shown only as the steps that make it, so it counts as they left it.
    const targetId = segmentsOf(approved.path).at(-1)!;
    const isOwn = isStandIn(targetId);
    const { answer, createdId } = isOwn ? progress.creatorOf(targetId).outcome : {};
    const created = isObject(answer) && String(answer.id) === createdId ? answer : undefined;
    const basis = (isOwn ? created : seen.sends) && seen.changes
      ? Object.fromEntries(seen.changes.map(({ field, before = created?.[field] ?? null }) => [field, before]))
      : undefined;

    const check = async (found: Inspection): Promise<void> => {
      const unchanged = whyUnchanged(request, found);
      if (unchanged) {
        // With no answer of its own, it gives later steps the object as it is.
        const path = gate.context.platform.writes.targetOf?.(request) ?? request.path;
        const answer = progress.answersNeeded.has(step.number) ? await found.read({ path, query: [] }) : undefined;
        throw new Settled("unchanged", { note: unchanged, answer });
      }
      const meant = Object.keys(created ? found.impact.subject ?? {} : {})
        .map((field) => [field, seen.subject?.[field] ?? created![field] ?? null]);
      const differences = isOwn
        ? [...found.clashes, ...renamesOf(Object.fromEntries(meant), found.impact.subject)].map(clashDifference)
        : differencesOf(seen, found, () => this.#idsBefore(step));
      this.#refuse(step, [...differences, ...undoes ? await this.#undoDifferences(undoes, found) : []]);
      await progress.mark(step);
    };
    return await gate.write(await gate.admit(request), {
      approver,
      item: item ? { plan, rollout: rollouts!.indexOf(rolloutAt(rollouts, step.number)!), number: item } : undefined,
      basis,
      sameness,
      check,
    });
  }

  #refuse({ outcome }: LiveStep, differences: Difference[]): void {
    const keys = differences.map(({ key }) => hash("sha256", key, "base64url").slice(0, 12));
    const accepted = new Set(outcome.differences);
    if (keys.every((key) => accepted.has(key))) return;
    const more = differences.length - MAX_LISTED_DIFFERENCES;
    const texts = [
      ...differences.slice(0, MAX_LISTED_DIFFERENCES).map(({ text }) => text),
      ...more > 0 ? [`and ${more} more`] : [],
    ];
    throw new Settled("conflict", { note: texts.join("; "), differences: keys });
  }

  async #undoDifferences({ runId, call }: Undone, { read }: Inspection): Promise<Difference[]> {
    const { deps: { store }, plan } = this.progress.lease;
    const run = await this.#undone.getOrInsertComputed(runId, () => RunWrites.of(store, plan.owner, runId));
    const obstacle = await run.obstacleToStep(call, read, this.gate.context.platform.writes);
    return obstacle ? [plainDifference(obstacle)] : [];
  }

  #idsBefore({ number }: LiveStep): Set<string> {
    const { platform } = this.gate.context;
    return new Set(
      this.progress.steps.slice(0, number - 1).flatMap(({ contents: { request }, outcome: { createdId } }) => {
        const updated = platform.writes.targetOf?.(request) ? segmentsOf(request.path).at(-1) : undefined;
        return [createdId ?? [], updated ?? [], platform.devicesIn?.(request) ?? []].flat();
      }),
    );
  }
}
