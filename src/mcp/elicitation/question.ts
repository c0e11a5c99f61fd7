/** What a person is asked through the client, and what their answer decides. See https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation. */
import type { ElicitRequestFormParams } from "@modelcontextprotocol/server";
import { counted, isObject } from "../../core/mod.ts";
import { briefPlan, describeTrouble } from "../../output/mod.ts";
import { decide, type Decider, obstacleTo, type Plan, type PlanDetail, versionOf } from "../../plans/mod.ts";
import { ownerTest } from "../../run/mod.ts";
import type { ToolCall } from "../tool_call.ts";

/** What an answer is bound to. */
export interface Asked {
  plan: string;
  shown: string;
  /** What a yes decides, unless it says whether to skip. */
  kind: "approve" | "retry" | "skip";
  /** Set when the person was asked to open the plan's page: the plan's revision at that time. */
  linkRevision?: number;
}

// False by default, so that a client which fills in defaults by itself approves nothing.
const yes = (title: string) => ({ type: "boolean" as const, title, default: false });

export function deciderIn({ connection, grant }: ToolCall, plan: Plan): Decider {
  const { client, policy } = connection;
  const notAPerson = grant?.isUnattended ? "no person is at this client" : undefined;
  return { name: `${plan.user} in ${client}`, client, policy, notAPerson, isOwner: ownerTest(connection) };
}

/** The ways in which the client can put something to a person. */
export function modesOf({ server, context, era, transport }: ToolCall): ("form" | "url")[] {
  // The older revisions need a session to carry a question, and HTTP has none here.
  if (era === "legacy" && transport === "http") return [];
  const envelope = context.mcpReq.envelope as Record<string, unknown> | undefined;
  const capabilities = envelope?.["io.modelcontextprotocol/clientCapabilities"] ?? server.getClientCapabilities();
  const elicitation = isObject(capabilities) ? capabilities.elicitation : undefined;
  if (!isObject(elicitation)) return [];
  return !("url" in elicitation) ? ["form"] : "form" in elicitation ? ["form", "url"] : ["url"];
}

const takesForms = (call: ToolCall): boolean => modesOf(call).includes("form");

/** The question that the plan waits for, if this client can put it to a person whose answer counts. */
export function questionFor(
  call: ToolCall,
  plan: PlanDetail,
): { asked: Asked; form: ElicitRequestFormParams } | undefined {
  const troubled = plan.steps.filter((step) => step.isTrouble);
  // Where nobody has chosen, nothing is sent twice and no edit is overwritten.
  const kind = plan.status === "pending"
    ? "approve"
    : troubled.some(({ status }) => status !== "failed")
    ? "skip"
    : "retry";
  if (!takesForms(call) || obstacleTo(kind, deciderIn(call, plan), plan)) return undefined;
  const skip = {
    type: "boolean" as const,
    title: "Skip the troubled steps, instead of sending them again",
    default: kind === "skip",
  };
  const [message, properties] = kind === "approve"
    ? [`Approve ${counted(plan.stepCount, "write")}?\n\n${briefPlan(plan, call.connection)}`, {
      approve: yes("Send these writes"),
    }]
    : [`Go on with this plan?\n\n${describeTrouble(plan)}\n\n${briefPlan(plan, call.connection)}`, {
      approve: yes("Go on"),
      ...troubled.length > 0 && { skip },
    }];
  const form = { message, requestedSchema: { type: "object" as const, properties, required: ["approve"] } };
  return { asked: { plan: plan.id, shown: versionOf(plan), kind }, form };
}

/**
 * Only a yes decides anything: hosts decline questions that nobody saw, and a box left unticked is no rejection.
 * Throws a `Failure` when the yes no longer counts.
 */
export async function decideBy(call: ToolCall, plan: Plan, asked: Asked, answer: unknown): Promise<boolean> {
  const content = isObject(answer) && answer.action === "accept" && isObject(answer.content) ? answer.content : {};
  if (content.approve !== true || !takesForms(call)) return false;
  const kind = asked.kind === "approve" || typeof content.skip !== "boolean"
    ? asked.kind
    : content.skip
    ? "skip"
    : "retry";
  await decide(call.runner.deps, deciderIn(call, plan), plan.id, { kind, shown: asked.shown });
  return true;
}
