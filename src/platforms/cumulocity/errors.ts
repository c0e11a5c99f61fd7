import { STATUS_CODES } from "node:http";
import { type ApiResponse, responseJson, responseText } from "../../api/mod.ts";
import { listAt, textAt } from "./routes.ts";

const MAX_MESSAGE_CHARS = 1000;

export function errorIn(response: ApiResponse): string | undefined {
  if (response.status < 400) return undefined;
  const body = responseJson(response);
  // DTM has a list of messages.
  const message = textAt(body, "message") ?? listAt(body, "messages")?.join(" ");
  const name = textAt(body, "error");
  const failedIndex = textAt(body, "bulkRequest", "failedIndex");
  const words = message && name ? `${message} (${name})` : message || name;
  if (words) return words.slice(0, MAX_MESSAGE_CHARS) + (failedIndex ? `, at item ${failedIndex}` : "");
  // A proxy answers with a page of HTML.
  const text = responseText(response).slice(0, 8 * MAX_MESSAGE_CHARS).replace(/<[^<>]*>/g, " ").replace(/\s+/g, " ");
  return text.trim().slice(0, MAX_MESSAGE_CHARS) || (STATUS_CODES[response.status] ?? "no message");
}
