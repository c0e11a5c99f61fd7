/** One request with no script, whose answer is given as a script's value would be. */
import { type ApiCall, type ApiResponse, outlineOf, responseJson } from "../core/mod.ts";
import { answerFormat } from "./reply.ts";
import type { Requests } from "./requests.ts";

function valueOf(response: ApiResponse, format: string): unknown {
  const { status, headers, body } = response;
  if (format === "none" || body.length === 0) return { status };
  const json = format === "json" ? responseJson(response) : undefined;
  if (json !== undefined) return json;
  try {
    if (format === "json" || format === "text") return new TextDecoder("utf-8", { fatal: true }).decode(body);
  } catch {
    // Text in another encoding is given as the bytes that it is.
  }
  return { type: headers.get("content-type"), bytes: body.length, base64: body.toBase64() };
}

/** The answer as JSON. */
export async function requestValue(requests: Requests, call: ApiCall): Promise<string> {
  const { deps: { platform }, notices } = requests.call;
  const admission = await requests.admit(call);
  const { request, operation, verdict } = admission;
  const response = await requests.pass(admission);
  const format = answerFormat(platform, request, response);
  const value = valueOf(response, format);
  const remark = verdict.risk !== "low"
    ? undefined
    : format === "json"
    ? platform.remarkOn({ request, headers: response.headers, outline: outlineOf(value) }, operation)?.text
    : platform.remarkOnExport?.(request, response)?.text;
  // A script is pointed to `paginate`, which this caller lacks.
  if (remark) notices.add(remark.replace(/(?<=\. )[^.]*\.paginate\b.*$/, "Call the tool again for each further page."));
  return JSON.stringify(value);
}
