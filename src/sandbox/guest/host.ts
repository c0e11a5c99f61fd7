import type { Bridge, Service } from "./types.ts";

/** The parameter of the function that the bundle is wrapped in. No other module may name it. */
declare const bridge: Bridge;

/** Taken before a script can replace them. */
export const { parse, stringify } = JSON;

export function host(service: Service, first?: string, second?: string): string {
  let answer, failure;
  try {
    answer = bridge(service, first, second);
    if (answer === undefined) failure = bridge("failure");
  } catch {
    // A stack overflow inside the bridge is an error of the Worker's realm, so it must not be passed on.
    throw new RangeError("Maximum call stack size exceeded");
  }
  if (answer === undefined) throw new TypeError(failure);
  return answer;
}

/** Asks the server and waits without yielding. */
export function ask<Value>(name: string, input: unknown): Value {
  const reply = parse(host("ask", name, stringify(input ?? null)));
  if (reply.error) throw Object.assign(new Error(), reply.error);
  return reply.value;
}
