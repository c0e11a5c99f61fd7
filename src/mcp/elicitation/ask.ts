/** Carries a question to the client and its answer back, in both protocol eras, and makes the call's result. */
import { inputRequired, type Server } from "@modelcontextprotocol/server";
import { Failure, messageOf, replaceStandIns, stableJson, stepOfStandIn, within } from "../../core/mod.ts";
import { type Outcome, PROVISIONAL, type Report, reportApply, reportPlan, reportRun } from "../../output/mod.ts";
import { decide, getPlan, listPlans, type Plan, type PlanDetail, realValue, withSteps } from "../../plans/mod.ts";
import { ownerTest } from "../../run/mod.ts";
import { deleteQuestion, findQuestion, saveQuestion } from "../../store/mod.ts";
import { resultOf, type ToolCall, type ToolResult } from "../tool_call.ts";
import { awaitDecision, linkFor, UNDECIDED } from "./link.ts";
import { type Asked, decideBy, deciderIn, modesOf, questionFor } from "./question.ts";

/** The rest of a run's result, which a question puts off. Images are in base64. */
interface PutOff {
  plan: string;
  texts: string[];
  images: string[];
  /** Set once the client has repeated the call from the start: how often it may yet do so after answering. */
  repeats?: number;
}

/** For applying and answering, after a question has had its time. */
const ANSWER_MS = 3000;
/** As long as the other plans of a turn can wait for their answers. */
const REPEATS_MS = 3_600_000;
const NO_YES = "The client's answer was not a yes, and some clients answer without asking anyone.";
const HOW_TO_END = " If the person does not want it, end the plan with apply({ plan, stop: true }).";

/** The questions that a client of the older revisions still has open, by what they show. */
const openQuestions = new WeakMap<Server, Map<string, Promise<string | undefined>>>();

/** Only the grant that was asked can answer, and only by repeating the same tool. */
const stateContext = ({ grant, name }: ToolCall): string => JSON.stringify(["request state", grant?.id, name]);

/** Some clients answer any question under a key with the answer that they once got for that key. */
const keyOf = ({ shown }: Asked): string => `approval_${shown}`;

async function samenessOf({ connection, grant, name, input }: ToolCall): Promise<string> {
  const callers = (await connection.callers()).map(({ principal, fingerprint }) =>
    connection.confirm ? fingerprint : principal.id
  );
  return stableJson([callers, grant?.id, connection.client, name, input]);
}

/** The result of a run. When it left a plan and the client can ask, the same call goes on to apply it. */
export function resultOfRun(
  call: ToolCall,
  outcome: Outcome<"value" | "held">,
  { mayAsk }: { mayAsk: boolean },
): ToolResult | Promise<ToolResult> {
  const report = reportRun(outcome);
  if (outcome.kind !== "held") return resultOf(report, outcome.images);
  const { plan, images } = outcome;
  const putOff = { plan: plan.id, texts: [report.main, ...report.more], images: images.map((png) => png.toBase64()) };
  return (mayAsk && plan.status === "pending" && ask(call, plan, putOff)) ||
    resultWith(plan, { ...reportPlan(plan, call.connection), more: [] }, putOff);
}

export async function applyOrAsk(call: ToolCall, planId: string, { stop = false }): Promise<ToolResult> {
  const { runner, connection } = call;
  const plan = await getPlan(runner.deps.store, planId, ownerTest(connection));
  if (stop) {
    // A stop that could not be stored must not go on to apply the plan.
    const note = await decide(runner.deps, deciderIn(call, plan), plan.id, { kind: "stop" })
      .then(() => undefined, (error) => error.code === "POLICY_DENIED" ? messageOf(error) : Promise.reject(error));
    return conclude(call, plan.id, note);
  }
  // Trouble that this very call runs into is reported first, so that the agent can look into it.
  const mayWait = ["pending", "paused", "stopped"].includes(plan.status) && modesOf(call).length > 0;
  return (mayWait && ask(call, await withSteps(runner.deps.store, plan))) || conclude(call, plan.id);
}

/** `undefined` when there is nothing that this client can be asked. */
function ask(call: ToolCall, plan: PlanDetail, putOff?: PutOff): Promise<ToolResult> | undefined {
  const question = questionFor(call, plan) ?? linkFor(call, plan);
  return question && (call.era === "modern" ? askInResult : askAndWait)(call, plan, question, putOff);
}

type Ask = (
  call: ToolCall,
  plan: PlanDetail,
  question: NonNullable<ReturnType<typeof questionFor | typeof linkFor>>,
  putOff?: PutOff,
) => Promise<ToolResult>;

const askInResult: Ask = async (call, plan, { asked, form }, putOff) => {
  const { store } = call.runner.deps;
  if (putOff) await saveQuestion(store, await samenessOf(call), putOff, plan.expiresAt);
  const requestState = await store.use(({ seal }) => seal.close(JSON.stringify({ asked, putOff }), stateContext(call)));
  const request = "url" in form ? inputRequired.elicitUrl(form) : inputRequired.elicit(form);
  return inputRequired({ inputRequests: { [keyOf(asked)]: request }, requestState });
};

/** The question stays open after the call has had to answer, so that a late yes still counts. */
const askAndWait: Ask = async (call, plan, { asked, form }, putOff) => {
  const { server, runner, connection, options: { signal, deadline }, context, approvalTimeoutMs = 0 } = call;
  const now = runner.deps.clock.now();
  const open = openQuestions.getOrInsert(server, new Map());
  const answered = open.getOrInsertComputed(asked.shown, () => {
    const options = { timeout: plan.expiresAt - now, signal, relatedRequestId: context.mcpReq.id };
    return server.request({ method: "elicitation/create", params: form }, options)
      .then((answer) => noteOn(call, plan, asked, answer), () => undefined).finally(() => open.delete(asked.shown));
  });
  const inTime = await within(
    Math.min(approvalTimeoutMs, Math.max(deadline - now - ANSWER_MS, (deadline - now) / 2)),
    answered.then((note) => ({ note })),
  );
  if (!inTime) answered.then(() => runner.apply(connection, plan.id, { deadline: 0 }));
  return conclude(
    call,
    plan.id,
    inTime
      ? inTime.note
      : "url" in form
      ? UNDECIDED
      : "The question is still open in the client, and a yes there still counts.",
    putOff,
  );
};

/** Makes the decision, and returns what the agent should know when there is none. */
function noteOn(call: ToolCall, plan: Plan, asked: Asked, answer: unknown): Promise<string | undefined> {
  if (asked.linkRevision !== undefined) {
    return awaitDecision(call, plan, asked, { answer, deadline: call.options.deadline - ANSWER_MS })
      .then((isDecided) => isDecided ? undefined : UNDECIDED, messageOf);
  }
  const noYes = NO_YES + (asked.kind === "approve" ? HOW_TO_END : "");
  return decideBy(call, plan, asked, answer).then((isYes) => isYes ? undefined : noYes, messageOf);
}

/**
 * Goes on with a call that the client has repeated: with the person's answer, or from the start while its question is
 * open, when running the script again would repeat its unasked writes. `undefined` for any other call.
 */
export async function resume(call: ToolCall): Promise<ToolResult | undefined> {
  const { runner: { deps: { store } }, connection, context: { mcpReq: { requestState, inputResponses } } } = call;
  const state = requestState();
  if (state === undefined) {
    if (call.era !== "modern" || !modesOf(call).length || ["query", "apply"].includes(call.name)) return undefined;
    // Reads go on without the store.
    const putOff = await findQuestion<PutOff>(store, await samenessOf(call)).catch(() => undefined);
    if (!putOff) return undefined;
    const plan = await getPlan(store, putOff.plan, ownerTest(connection));
    const asking = plan.status === "pending" && ask(call, await withSteps(store, plan), { ...putOff, repeats: 0 });
    if (asking) return asking;
    await expectRepeats(call, putOff, (putOff.repeats ?? 0) - 1);
    return conclude(call, plan.id, "The script was not run again: this is what came of the same call before.", putOff);
  }
  const { asked, putOff } = await store.use(({ seal }): { asked: Asked; putOff?: PutOff } => {
    try {
      return JSON.parse(seal.open(String(state), stateContext(call)));
    } catch {
      const reason = "this server did not ask this connection that question, or has lost its plans in a restart";
      throw new Failure("INVALID", `Nothing was sent: ${reason}`);
    }
  });
  const plan = await getPlan(store, asked.plan, ownerTest(connection));
  // A client that repeats a call to answer it repeats the others of that turn too, once for each of their questions.
  const open = putOff?.repeats === undefined ? [] : await listPlans(store, { owner: plan.owner, open: true });
  const others = open.filter(({ id, status, client }) =>
    id !== plan.id && status === "pending" && client === plan.client
  );
  const note = await noteOn(call, plan, asked, inputResponses?.[keyOf(asked)]);
  if (putOff) await expectRepeats(call, putOff, others.length);
  return conclude(call, plan.id, note, putOff);
}

/** After so many more repeats, the same call is a new one, and runs its script. */
async function expectRepeats(call: ToolCall, putOff: PutOff, repeats: number): Promise<void> {
  const { store, clock } = call.runner.deps;
  const sameness = await samenessOf(call);
  if (repeats > 0) await saveQuestion(store, sameness, { ...putOff, repeats }, clock.now() + REPEATS_MS);
  else await deleteQuestion(store, sameness);
}

async function conclude(call: ToolCall, planId: string, note?: string, putOff?: PutOff): Promise<ToolResult> {
  const outcome = await call.runner.apply(call.connection, planId, call.options);
  const report = reportApply(outcome, call.connection);
  const more = [...note ? [`Notice: ${note}`] : [], ...report.more];
  return resultWith(outcome.kind === "plan" ? outcome.plan : undefined, { ...report, more }, putOff);
}

function resultWith(plan: PlanDetail | undefined, report: Report, putOff?: PutOff): ToolResult {
  if (!putOff) return resultOf(report);
  const [value = "", ...rest] = putOff.texts;
  const isSent = plan?.steps.every(({ status }) => ["done", "unchanged", "sent"].includes(status));
  function real(standIn: string): string {
    const found = realValue(standIn, () => plan!.steps[stepOfStandIn(standIn) - 1] ?? {}) ?? "(no value in the answer)";
    // The value is laid out in rows already, which a real text must not break.
    return /[,"\p{Cc}]/u.test(String(found)) ? JSON.stringify(found) : String(found);
  }
  const final = (): string =>
    `The script's value, from before its writes were sent:\n${replaceStandIns(value.slice(PROVISIONAL.length), real)}`;
  // A run that only waits for approval has not failed.
  const isHeld = plan?.status === "pending";
  const more = [isSent ? final() : value, ...rest, ...report.more];
  const result = resultOf(
    { main: report.main, more, isError: report.isError && !isHeld },
    putOff.images.map((png) => Uint8Array.fromBase64(png)),
  );
  // Programs need not read the text to learn that nothing has happened yet.
  return isHeld ? { ...result, _meta: { "mc8yp/held": plan.id } } : result;
}
