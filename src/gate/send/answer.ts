/** What the platform's answer means. */
import { type ApiResponse, oneLine, PlatformError, responseJson, responseText } from "../../core/mod.ts";
import type { Prepared } from "../request/canonical.ts";
import type { PolicyContext } from "../policy/verdict.ts";

const MAX_ERROR_BODY_CHARS = 4000;

export function isRedirect({ status, headers }: ApiResponse): boolean {
  return [301, 302, 303, 307, 308].includes(status) && headers.has("location");
}

export function errorFor(
  { platform, catalog }: PolicyContext,
  { request, operation }: Prepared,
  response: ApiResponse,
  words: string,
): PlatformError {
  const { status, headers } = response;
  const what = `${request.method} ${oneLine(request.path)}`;
  let message = `${platform.title} request failed with ${status}${words && `: ${oneLine(words, 1000)}`} (${what})`;
  if (!operation && (status === 404 || status === 405)) {
    const nearest = catalog.nearest(request.method, request.path, 3).map(({ key }) => key);
    if (nearest.length) message += `\nThe documents have no such operation. The nearest are ${nearest.join(", ")}`;
  }
  const retryAfter = headers.get("retry-after");
  if (retryAfter) message += `\nIt asks for a retry after: ${oneLine(retryAfter, 40)}`;
  const text = responseText({ ...response, body: response.body.subarray(0, MAX_ERROR_BODY_CHARS) });
  const body = (response.body.length <= MAX_ERROR_BODY_CHARS && responseJson(response)) || text || undefined;
  return new PlatformError(message, status, body);
}

/** The response as scripts see it. Throws a `PlatformError` when it is an error. */
export function accepted(policyContext: PolicyContext, prepared: Prepared, response: ApiResponse): ApiResponse {
  const words = isRedirect(response) ? "only a GET follows a redirect" : policyContext.platform.errorIn(response);
  if (words !== undefined) throw errorFor(policyContext, prepared, response, words);
  return policyContext.platform.unwrap?.(response, prepared.request) ?? response;
}
