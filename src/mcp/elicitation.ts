/** Asking the person through the client. See https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation. */
import { inputRequired } from "@modelcontextprotocol/server";
import { counted, Failure, isObject } from "../core/mod.ts";
import { type Outcome, reportApply, reportPlan, reportRun } from "../output/mod.ts";
import { decide, type Decider, getPlan, obstacleTo, type Plan, renderPlan } from "../plans/mod.ts";
import { ownerTest } from "../run/mod.ts";
import { resultOf, type ToolCall, type ToolResult } from "./tools/tool.ts";

const FORM = {
  type: "object" as const,
  // False by default, so that a client which fills in defaults by itself approves nothing.
  properties: { approve: { type: "boolean" as const, title: "Send these writes", default: false } },
  required: ["approve"],
};

/** What a question must remember: its plan, and the rest of the result that it put off. */
interface Question {
  plan: string;
  more: string[];
}

/** Only the grant that was asked can answer, and only by repeating the same tool. */
const stateContext = ({ grant, name }: ToolCall): string => JSON.stringify(["request state", grant?.id, name]);

function deciderIn({ connection, grant }: ToolCall, plan: Plan): Decider {
  const { client, policy } = connection;
  const notAPerson = grant?.isUnattended ? "no person is at this client" : undefined;
  return { name: `${plan.user} in ${client}`, client, policy, notAPerson, isOwner: ownerTest(connection) };
}

/** Whether this client can put the plan to a person, so that its answer counts. */
function canAsk(call: ToolCall, plan: Plan): boolean {
  const { server, context, era, transport } = call;
  if (obstacleTo("approve", deciderIn(call, plan), plan)) return false;
  // The older revisions need a session to carry a question, and HTTP has none here.
  if (era === "legacy" && transport === "http") return false;
  const envelope = context.mcpReq.envelope as Record<string, unknown> | undefined;
  const capabilities = envelope?.["io.modelcontextprotocol/clientCapabilities"] ?? server.getClientCapabilities();
  const elicitation = isObject(capabilities) ? capabilities.elicitation : undefined;
  return isObject(elicitation) && ("form" in elicitation || !("url" in elicitation));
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
  const more = [report.main, ...report.more];
  if (mayAsk && canAsk(call, plan)) return ask(call, plan, more, images);
  const { main } = reportPlan(plan, [], call.connection);
  // Programs need not read the text to learn that nothing has happened yet.
  return { ...resultOf({ main, more, isError: false }, images), _meta: { "mc8yp/held": plan.id } };
}

export async function applyOrAsk(call: ToolCall, planId: string): Promise<ToolResult> {
  const outcome = await call.runner.apply(call.connection, planId, call.options);
  if (outcome.kind === "plan" && canAsk(call, outcome.plan)) return ask(call, outcome.plan, [], []);
  return resultOf(reportApply(outcome, call.connection));
}

async function ask(call: ToolCall, plan: Plan, more: string[], images: Uint8Array[]): Promise<ToolResult> {
  const question = {
    message: `Approve ${counted(plan.steps.length, "write")}?\n\n${renderPlan(plan)}`,
    requestedSchema: FORM,
  };
  if (call.era === "modern") {
    const state = JSON.stringify({ plan: plan.id, more, images: images.map((png) => png.toBase64()) });
    const requestState = await call.runner.deps.store.use(({ seal }) => seal.close(state, stateContext(call)));
    return inputRequired({ inputRequests: { approval: inputRequired.elicit(question) }, requestState });
  }
  const options = {
    timeout: call.approvalTimeoutMs,
    signal: call.options.signal,
    relatedRequestId: call.context.mcpReq.id,
  };
  const answer = await call.server.request({ method: "elicitation/create", params: question }, options).catch(() =>
    undefined
  );
  return conclude(call, { plan: plan.id, more }, answer, images);
}

/** Goes on with a call that the client has repeated with the person's answer; `undefined` for any other call. */
export function resume(call: ToolCall): Promise<ToolResult> | undefined {
  const { requestState, inputResponses } = call.context.mcpReq;
  const state = requestState();
  if (state === undefined) return undefined;
  return call.runner.deps.store.use(({ seal }) => {
    try {
      return JSON.parse(seal.open(String(state), stateContext(call))) as Question & { images: string[] };
    } catch {
      throw new Failure(
        "INVALID",
        "Nothing was sent: this server did not ask this connection that question, or has lost its plans in a restart",
      );
    }
  }).then((question) =>
    conclude(call, question, inputResponses?.approval, question.images.map((png) => Uint8Array.fromBase64(png)))
  );
}

async function conclude(
  call: ToolCall,
  question: Question,
  answer: unknown,
  images: Uint8Array[],
): Promise<ToolResult> {
  const { runner, connection } = call;
  const plan = await getPlan(runner.deps.store, question.plan, ownerTest(connection));
  const { action, content } = isObject(answer) && canAsk(call, plan) ? answer : {} as Record<string, unknown>;
  const approve = action === "accept" && isObject(content) ? content.approve : undefined;
  if (typeof approve === "boolean" || action === "decline") {
    // Whatever came of it, the outcome below says where the plan stands.
    await decide(runner.deps, deciderIn(call, plan), plan.id, approve ? "approve" : "reject").catch(() => {});
  }
  const outcome = await runner.apply(connection, plan.id, call.options);
  const report = reportApply(outcome, connection);
  // An unanswered question leaves the run's result as it would be without one.
  const isError = report.isError &&
    !(outcome.kind === "plan" && outcome.plan.status === "pending" && question.more.length > 0);
  return resultOf({ main: report.main, more: [...report.more, ...question.more], isError }, images);
}
