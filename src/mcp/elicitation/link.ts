/** For a client that shows no form but opens a link: the person decides on the plan's page, which checks who they are. */
import type { ElicitRequestURLParams } from "@modelcontextprotocol/server";
import { counted, isObject } from "../../core/mod.ts";
import { getPlan, kindsText, obstacleTo, type Plan, type PlanDetail, versionOf } from "../../plans/mod.ts";
import type { ToolCall } from "../tool_call.ts";
import { type Asked, deciderIn, modesOf } from "./question.ts";

const LOOK_MS = 250;

export const UNDECIDED = "Nobody has decided on the plan's page yet. It stays open: call apply again later.";

/** The request to open the plan's page, if this client can put it to a person. */
export function linkFor(call: ToolCall, plan: PlanDetail): { asked: Asked; form: ElicitRequestURLParams } | undefined {
  const kind = plan.status === "pending" ? "approve" : "retry";
  const { linkTo } = call.connection;
  if (!linkTo || !modesOf(call).includes("url") || obstacleTo(kind, deciderIn(call, plan), plan)) return undefined;
  const shown = versionOf(plan);
  const message = kind === "approve"
    ? `${counted(plan.stepCount, "write")} for you to approve or reject: ${kindsText(plan.kinds)}`
    : `A plan is ${plan.status}, and waits for you: ${kindsText(plan.kinds)}`;
  // Only the older revisions have an id.
  const form = { mode: "url", message, url: linkTo(plan), ...call.era === "legacy" && { elicitationId: shown } };
  return { asked: { plan: plan.id, shown, kind, linkRevision: plan.revision }, form: form as ElicitRequestURLParams };
}

/** Accepting only opens the page, and so decides nothing. Returns whether someone has decided there by `deadline`. */
export async function awaitDecision(
  { runner: { deps: { store, clock } }, options: { signal }, server, era }: ToolCall,
  { id }: Plan,
  asked: Asked,
  { answer, deadline }: { answer: unknown; deadline: number },
): Promise<boolean> {
  const isOpened = isObject(answer) && answer.action === "accept";
  while ((await getPlan(store, id)).revision === asked.linkRevision) {
    if (!isOpened || signal?.aborted || clock.now() >= deadline) return false;
    await clock.sleep(LOOK_MS, signal);
  }
  const done = { method: "notifications/elicitation/complete" as const, params: { elicitationId: asked.shown } };
  if (era === "legacy") await server.notification(done).catch(() => {});
  return true;
}
