import { sentSince } from "../../audit/mod.ts";
import { type Clock, counted, grouped, newId, oneLine, pinsIn, RISKS } from "../../core/mod.ts";
import { type Gate, samenessOf } from "../../gate/mod.ts";
import { insertPlan, insertSteps, type Loan, movePlan, needFiles, type Store } from "../../store/mod.ts";
import { getPlan, type Plan, type PlanDetail, type PlanSecret, type StepSecret } from "../plan.ts";
import { reachedBy } from "../review/reach.ts";
import { review } from "../review/review.ts";
import { showSteps } from "../review/show.ts";
import { headlineOf, kindsOf } from "../review/summary.ts";
import { rolloutWarnings } from "../rollout/warnings.ts";
import type { Draft } from "./draft.ts";

const DAY_MS = 86_400_000;
const HANDLES_FAILURES = /\bcatch\b|\.allSettled\b/;

export interface PlanOptions {
  fromTerminal: boolean;
  /** On a server, which goes on with a plan by itself. */
  loan?: Loan;
  linkTo?(plan: Pick<Plan, "id" | "owner">): string;
}

/** Looks at what the held writes would do, and stores them as a pending plan. */
export async function createPlan(
  { store, clock }: { store: Store; clock: Clock },
  gate: Gate,
  draft: Draft,
  { fromTerminal, loan, linkTo }: PlanOptions,
): Promise<PlanDetail> {
  const { caller: { principal, credential }, journal, policy, signal } = gate.context;
  const reviewed = await review(gate, draft.held, clock.now());
  const shown = await showSteps(gate, reviewed);
  for (const { deviceId, deviceName } of shown) if (deviceId) journal.deviceNames.set(deviceId, deviceName);
  for (const { id, name } of reachedBy(shown, "devices")) journal.deviceNames.set(id, name);
  // Each run has stand-ins of its own.
  const run = draft.held[0]!.standIn.replace(/\d+$/, "");
  const secrets = reviewed.map(({ admission, request, standIn, impact, undoes, waitMs, item }): StepSecret => {
    const sameness = samenessOf(admission.request).replaceAll(run, "");
    return { request, standIn, impact, undoes, waitMs, item, sameness };
  });

  const repeats = (await sentSince(store, principal, clock.now() - DAY_MS, secrets.map(({ sameness }) => sameness!)))
    .flatMap((isRepeat, index) => isRepeat && !reviewed[index]!.impact.sends ? index + 1 : []);
  const warnings = [
    ...draft.warnings.values(),
    repeats.length > 0 &&
    `${counted(repeats.length, "step")} (${repeats.slice(0, 5).join(", ")}${repeats.length > 5 ? ", …" : ""}) of ${
      grouped(shown.length)
    } ${repeats.length === 1 ? "was" : "were"} ALREADY SENT in the last day, and would be sent again.`,
    shown.filter(({ item }) => !item).length > 1 && HANDLES_FAILURES.test(journal.facts.script ?? "") &&
    "The script handles errors itself, but saw none, since its writes were held. The plan pauses at the first step that fails, until a person retries or skips it.",
    !store.isLasting && "This server has no database: if it restarts, the plan is lost, even half sent.",
    ...rolloutWarnings(draft.rollouts, shown, { credential, isLent: Boolean(loan), now: clock.now() }),
  ].filter((warning) => warning !== false);
  const id = newId("plan");
  const contents = {
    runId: journal.id,
    tenant: principal.tenantLabel,
    user: principal.user,
    client: oneLine(journal.facts.client, 100),
    fromTerminal,
    sentBefore: journal.writes.length,
    stepCount: shown.length,
    kinds: kindsOf(shown),
    risk: RISKS.findLast((risk) => shown.some((step) => step.risk === risk)),
    warnings,
    rollouts: draft.rollouts.length ? draft.rollouts : undefined,
    link: linkTo?.({ id, owner: principal }),
    headline: headlineOf(shown),
    sentKinds: kindsOf(journal.writes),
    undoOf: reviewed[0]!.undoes?.runId,
    twoPerson: policy.layers.some((layer) => layer.twoPerson),
  };
  await insertSteps(store, id, shown.map((step, index) => ({ shown: step, secret: secrets[index]! })));
  signal.throwIfAborted();
  await insertPlan(store, id, principal, contents, { layers: policy.layers } satisfies PlanSecret, loan);
  await needFiles(store, id, reviewed.flatMap(({ request }) => pinsIn(request.body).map(({ source }) => source)));
  const steps = shown.map((step, index) => ({
    ...step,
    number: index + 1,
    status: "not sent" as const,
    isTrouble: false,
  }));
  return { ...await getPlan(store, id), steps, decisions: [] };
}

/** Lets a plan begin with no approver. Its executor then sends only what the rules of that moment let through unasked. */
export const startUnasked = (store: Store, plan: Plan): Promise<boolean> =>
  movePlan(store, plan, { status: "approved" });
