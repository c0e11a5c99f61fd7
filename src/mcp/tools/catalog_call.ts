import { type ApiCall, type ApiResponse, Failure, jsonBody, outlineOf, responseJson } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { prepare } from "../../gate/mod.ts";
import { formatOf } from "../../run/mod.ts";
import { resultOfRun } from "../elicitation.ts";
import { resultUri } from "../resources.ts";
import type { ToolCall, ToolResult } from "./tool.ts";

/** A 64-bit id that was sent as a number has lost digits, and would name something else. */
function refuseRounded(key: string, value: unknown): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER || Math.abs(value) > 2 ** 64) {
    return value;
  }
  throw new Failure(
    "INVALID",
    `Nothing was sent: ${JSON.stringify(key)} is too large for a number, so give it as text`,
  );
}

function requestFor({ method, path }: Operation, input: Record<string, unknown>): ApiCall {
  JSON.stringify(input, refuseRounded);
  const { params, query, headers, body } = input as Omit<ApiCall, "body"> & { body?: unknown };
  const sent = typeof body === "string" ? { kind: "text" as const, text: body } : jsonBody(body);
  return {
    method,
    path: path.replace(/(?<=.)\/$/, ""),
    params,
    query,
    headers,
    body: body === undefined ? body : sent,
  };
}

function valueOf(response: ApiResponse): unknown {
  const { status, headers, body } = response;
  const [format, type] = [formatOf(response), headers.get("content-type")];
  if (format === "none" || body.length === 0) return { status };
  const json = format === "json" ? responseJson(response) : undefined;
  if (json !== undefined) return json;
  try {
    if (format === "json" || format === "text") return new TextDecoder("utf-8", { fatal: true }).decode(body);
  } catch {
    // Text in another encoding is given as the bytes that it is.
  }
  return { type, bytes: body.length, base64: body.toBase64() };
}

/** Sends the one request that a catalog tool stands for. */
export async function callOperation(
  catalog: Catalog,
  operation: Operation,
  input: Record<string, unknown>,
  call: ToolCall,
): Promise<ToolResult> {
  const { name, runner, connection, options } = call;
  const wanted = requestFor(operation, input);
  const tenantUrl = input.tenantUrl as string | undefined;
  const outcome = await runner.request(connection, name, wanted, { ...options, tenantUrl });
  const { response, plan, writes, notices, runId } = outcome;
  const value = response && valueOf(response);
  if (response && !plan && writes.length === 0) {
    const { platform } = runner;
    const { request } = prepare(platform, catalog, wanted);
    const remark = formatOf(response) === "json"
      ? platform.remarkOn({ request, headers: response.headers, outline: outlineOf(value) }, operation)?.text
      : platform.remarkOnExport?.(request, response)?.text;
    // A script is pointed to `paginate`, which this connection lacks.
    if (remark) {
      notices.push(remark.replace(/(?<=\. )[^.]*\.paginate\b.*$/, "Call the tool again for each further page."));
    }
  }
  const result = await resultOfRun(call, { ...outcome, json: JSON.stringify(value) }, { mayAsk: true });
  const cut = Array.isArray(result.content) &&
    result.content.slice(1).find((block) => block.text?.includes(`result("${runId}")`));
  if (cut) cut.text += `\nWithout scripts, ask for less, or read the resource ${resultUri(runId)}.`;
  return result;
}
