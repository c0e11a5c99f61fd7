import type { Operation } from "../../catalog/mod.ts";
import { type ApiCall, Failure, jsonBody } from "../../core/mod.ts";
import { resultOfRun } from "../elicitation/ask.ts";
import { resultUri } from "../resources.ts";
import type { ToolCall, ToolResult } from "../tool_call.ts";

/** A 64-bit id that was sent as a number has lost digits, and would name something else. */
function refuseRounded(key: string, value: unknown): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER || Math.abs(value) > 2 ** 64) {
    return value;
  }
  const message = `Nothing was sent: ${JSON.stringify(key)} is too large for a number, so give it as text`;
  throw new Failure("INVALID", message);
}

function requestFor({ method, path }: Operation, input: Record<string, unknown>): ApiCall {
  JSON.stringify(input, refuseRounded);
  const { params, query, headers, body } = input as Omit<ApiCall, "body"> & { body?: unknown };
  const sent = typeof body === "string" ? { kind: "text" as const, text: body } : jsonBody(body);
  const plainPath = path.replace(/(?<=.)\/$/, "");
  return { method, path: plainPath, params, query, headers, body: body === undefined ? body : sent };
}

/** Sends the one request that a catalog tool stands for. */
export async function callOperation(
  operation: Operation,
  input: Record<string, unknown>,
  call: ToolCall,
): Promise<ToolResult> {
  const { name, runner, connection, options } = call;
  const tenantUrl = input.tenantUrl as string | undefined;
  const outcome = await runner.requestValue(connection, name, requestFor(operation, input), { ...options, tenantUrl });
  if (outcome.kind !== "failed" && outcome.value?.cut) {
    outcome.value.cut += `\nWithout scripts, ask for less, or read the resource ${resultUri(outcome.runId)}.`;
  }
  return resultOfRun(call, outcome, { mayAsk: true });
}
