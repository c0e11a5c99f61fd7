import { exchange } from "./http.ts";

export type FetchOptions = Pick<RequestInit, "method" | "headers" | "signal"> & { body?: unknown };

/**
 * A `fetch` for the libraries that follows no redirect and never sends a POST twice, which for a refresh token would
 * count as reuse. Throws `NETWORK`.
 */
export async function fetchOnce(
  url: string | URL,
  { method, headers, body, signal }: FetchOptions = {},
): Promise<Response> {
  const answer = await exchange(String(url), {
    method,
    headers: Object.fromEntries(new Headers(headers)),
    body: (body ?? undefined) as BodyInit | undefined,
    signal: signal ?? undefined,
    // The gateway has its own limit.
    maxResponseBytes: Infinity,
  });
  return new Response(answer.body.length ? answer.body : null, answer);
}
