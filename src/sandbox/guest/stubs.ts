import type { Stub } from "../protocol.ts";
import { ask, parse } from "./host.ts";
import { callServer } from "./runtime.ts";
import { toJson } from "./values.ts";

const inputOf = (args: unknown[]): unknown =>
  parse(toJson(args.slice(0, args.findLastIndex((each) => each !== undefined) + 1), 2 ** 25)!);

export function defineStub({ name, at, isAsync }: Stub): void {
  // deno-lint-ignore no-explicit-any
  const holder = at.slice(0, -1).reduce<any>((object, key) => object[key] ??= {}, globalThis);
  holder[at.at(-1)!] = !isAsync ? (...args: unknown[]) => ask(name, inputOf(args)) : async (...args: unknown[]) => {
    const { value, content } = await callServer(name, inputOf(args));
    return content ? parse(content) : value;
  };
}
