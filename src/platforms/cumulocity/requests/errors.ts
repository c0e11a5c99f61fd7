import { type ApiResponse, responseJson } from "../../../core/mod.ts";
import { MAX_MESSAGE_CHARS, plainError } from "../../shared/errors.ts";
import { listAt, textAt } from "../../shared/values.ts";

export function errorIn(response: ApiResponse): string | undefined {
  if (response.status < 400) return undefined;
  const body = responseJson(response);
  // DTM has a list of messages.
  const message = textAt(body, "message") ?? listAt(body, "messages")?.join(" ");
  const name = textAt(body, "error");
  const failedIndex = textAt(body, "bulkRequest", "failedIndex");
  const words = message && name ? `${message} (${name})` : message || name;
  if (words) return words.slice(0, MAX_MESSAGE_CHARS) + (failedIndex ? `, at item ${failedIndex}` : "");
  return plainError(response);
}
