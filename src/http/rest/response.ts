/** What a REST caller is answered. */
import { type ApiResponse, type Failure, type FailureCode, PlatformError } from "../../core/mod.ts";
import { type Caller, InvalidRules } from "../../gate/mod.ts";
import type { PlanDetail } from "../../plans/mod.ts";
import { type Outcome, reportPlan } from "../../output/mod.ts";
import { refusalOf } from "../middleware/require_caller.ts";
import type { HttpDeps } from "../deps.ts";
import { UnreadableBody } from "./request.ts";

const PASSED_HEADERS = /^(content-(type|disposition|language|range)|accept-ranges|etag|last-modified|x-total-count)$/;
const LINKING_HEADERS = /^(location|link)$/;
const MAX_NOTICE_CHARS = 3000;

/** A tenant's file is data: it may not run as a page of this origin, or be loaded into another's. */
const INERT = {
  "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-store",
};

const STATUSES: Partial<Record<FailureCode, number>> = {
  INVALID: 400,
  POLICY_DENIED: 403,
  PLATFORM: 502,
  NETWORK: 502,
  LIMIT: 502,
  SCRIPT: 500,
};

/** With the headers that every answer has. Notices are a JSON array, in ASCII. */
export function finished(response: Response, outcome?: Pick<Outcome, "runId" | "notices">): Response {
  for (const [name, value] of Object.entries(INERT)) response.headers.set(name, value);
  if (outcome?.runId) response.headers.set("mc8yp-run", outcome.runId);
  if (outcome?.notices.length) {
    const notices = outcome.notices.map((notice) => notice.slice(0, MAX_NOTICE_CHARS / outcome.notices.length));
    const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
    response.headers.set("mc8yp-notices", JSON.stringify(notices).replace(/[^ -~]/g, escaped));
  }
  return response;
}

/** The platform's answer. Links in its headers lead back through `apiUrl`. */
export function passedOn(
  { status, headers, body }: ApiResponse,
  { principal: { url }, authorizer }: Caller,
  apiUrl: string,
): Response {
  const passed = [...headers].flatMap(([name, value]) => {
    if (!LINKING_HEADERS.test(name)) return PASSED_HEADERS.test(name) ? [[name, value]] : [];
    // A shorter secret is a password, which an address may hold by chance.
    if (authorizer.secrets().some((secret) => secret.length >= 16 && value.includes(secret))) return [];
    return [[name, value.replaceAll(`${url}/`, () => `${apiUrl}/`)]];
  });
  // The runtime would call a body without a type text, and a browser might guess worse.
  if (body.length && !headers.has("content-type")) passed.push(["content-type", "application/octet-stream"]);
  return new Response(body.length ? body : null, { status, headers: passed });
}

export function errorResponse(
  status: number,
  code: string,
  details: object,
  headers?: Record<string, string>,
): Response {
  return Response.json({ error: code, ...details }, { status, headers: { ...headers, "mc8yp-error": code } });
}

export function failed(deps: HttpDeps, request: Request, failure: Failure): Response {
  const { message } = failure;
  const refusal = refusalOf(deps, request, failure);
  if (refusal) return errorResponse(refusal.status, refusal.code, { message }, refusal.headers);
  if (failure instanceof PlatformError) {
    // A failure that the platform reports under a good status must not look like success.
    return errorResponse(failure.status >= 400 ? failure.status : 502, "platform", { message, body: failure.body });
  }
  const status = failure instanceof UnreadableBody ? failure.status : STATUSES[failure.code] ?? 503;
  const failedRules = failure instanceof InvalidRules ? failure.failedRules : undefined;
  return errorResponse(status, failure.code.toLowerCase(), { message, failedRules });
}

/** Where a plan stands, and the addresses for approving, asking and applying. */
export function planResponse(plan: PlanDetail, siteUrl: string, status: number): Response {
  const { id, runId, approver, ending, warnings, decisions, expiresAt } = plan;
  const steps = plan.steps.map(({ answer: _, result: __, ...step }) => step);
  const writes = plan.steps.map((step) => {
    const { method, target, risk, kind, deviceId, deviceName, status } = step;
    const { httpStatus, createdId, outcome: note, answer, result } = step;
    return { method, target, risk, kind, deviceId, deviceName, status, httpStatus, createdId, note, answer, result };
  });
  const url = `${siteUrl}/plans/${id}`;
  const approvalUrl = `${siteUrl}/approvals/${id}`;
  const message = plan.status === "pending"
    ? `NOT DONE: ${id} is held, and has sent nothing. A person can approve it at ${approvalUrl}`
    : reportPlan(plan, { linkTo: ({ id }) => `${siteUrl}/approvals/${id}` }).main;
  const shown = {
    id,
    status: plan.status,
    run: runId,
    expiresAt: new Date(expiresAt),
    approver,
    ending,
    warnings,
    decisions,
    steps,
  };
  return Response.json(
    { message, plan: shown, writes, approvalUrl, url, applyUrl: `${url}/apply`, stopUrl: `${url}/stop` },
    { status, headers: { "mc8yp-plan": id, ...status === 202 && { location: url } } },
  );
}
