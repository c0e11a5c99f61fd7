import process from "node:process";
import { type ApiResponse, responseText } from "../../core/mod.ts";

export const MAX_MESSAGE_CHARS = 1000;

/** The words of an error in no known form, such as a proxy's page of HTML. */
export function plainError(response: ApiResponse): string {
  const text = responseText(response).slice(0, 8 * MAX_MESSAGE_CHARS).replace(/<[^<>]*>/g, " ").replace(/\s+/g, " ");
  if (text.trim()) return text.trim().slice(0, MAX_MESSAGE_CHARS);
  // Loaded here, since it would add 10 ms to every start.
  return process.getBuiltinModule("node:http").STATUS_CODES[response.status] ?? "no message";
}
