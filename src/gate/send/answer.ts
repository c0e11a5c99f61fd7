/** What the platform's answer means. */
import {
  type ApiResponse,
  isJsonType,
  isSafeMethod,
  mediaTypeOf,
  oneLine,
  PlatformError,
  responseJson,
  responseText,
} from "../../core/mod.ts";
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

/** Why the answer is not one that the operation gives, as when a proxy has put its login page in its place. */
export function strangenessOf(
  { platform }: PolicyContext,
  { request, operation }: Prepared,
  response: ApiResponse,
): string | undefined {
  const type = mediaTypeOf(response.headers.get("content-type"));
  const declared = operation?.responseTypes ?? [];
  const isRead = isSafeMethod(request.method);
  const onlyJson = declared.length > 0 && declared.every(isJsonType);
  if (response.body.length === 0) {
    const isUndeclared = !isRead && onlyJson && response.status === 200 &&
      !("200" in (operation!.raw.responses as object));
    return isUndeclared ? "its answer is empty" : undefined;
  }
  // A script may ask for a form that the document leaves out, such as CSV.
  if (request.headers.accept?.includes(type || "/none") && !isJsonType(type)) return undefined;
  const wantsJson = onlyJson || (declared.length === 0 && (!isRead || request.headers.accept === "application/json"));
  if (type === "text/html") {
    const mayBePage = !wantsJson &&
      (declared.length === 0 || declared.some((each) => /html|\*|octet-stream/.test(each)));
    return mayBePage ? undefined : "its answer is a web page";
  }
  // The sandbox parses a read's JSON, and says so when it is broken.
  if (!onlyJson || (isRead && isJsonType(type)) || platform.answersJson?.(request) || type === "text/plain") {
    return undefined;
  }
  return responseJson(response) === undefined ? `its answer is not JSON (${oneLine(type, 60)})` : undefined;
}

/** The response as scripts see it. Throws a `PlatformError` when it is an error, or not the operation's. */
export function accepted(context: PolicyContext, prepared: Prepared, response: ApiResponse): ApiResponse {
  const words = isRedirect(response) ? "only a GET follows a redirect" : context.platform.errorIn(response);
  if (words !== undefined) throw errorFor(context, prepared, response, words);
  const strangeness = strangenessOf(context, prepared, response);
  if (strangeness) {
    const reason = `${strangeness}, which is not what the operation gives. A proxy or a login page may be in the way`;
    throw errorFor(context, prepared, response, reason);
  }
  return context.platform.unwrap?.(response, prepared.request) ?? response;
}

/** The failures inside a 207, in JSON or in WebDAV's XML. */
export function failuresIn(response: ApiResponse): string[] {
  const inside = /(?:"\w{0,40}(?:status|code)\w{0,40}"\s*:\s*"?|HTTP\/[\d.]+ )([45]\d\d)\b/gi;
  return response.status === 207 ? [...responseText(response).matchAll(inside)].map(([, status]) => status!) : [];
}
