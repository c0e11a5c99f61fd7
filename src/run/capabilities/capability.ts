import * as z from "zod/mini";
import type { Platform } from "../../platforms/mod.ts";
import type { Served } from "../../sandbox/mod.ts";
import type { CallContext } from "../call.ts";
import type { Requests } from "../requests.ts";

/** What a running script's calls are served with. `requests` is there in `execute` only. */
export interface ScriptContext extends CallContext {
  readonly requests: Requests;
  /** The guide, as this connection gets it. */
  guide(): string;
}

/** One thing that a script can ask of the server. */
export interface Capability<Input = never> {
  name: string;
  /** The one tool that has it. Absent for both. */
  tool?: "query" | "execute";
  /** Absent when every platform has it. */
  isFor?(platform: Platform): boolean;
  /**
   * Where scripts find it: as a global, or on the platform's client, where it returns a promise. Its input is then the
   * list of its arguments. Absent where code in `sandbox/guest` makes the call.
   */
  stub?: "global" | "client";
  input: z.ZodMiniType<Input>;
  /** How to call it, for when `input` does not fit. */
  form?: string;
  /** Its entry in the script reference, as Markdown. */
  guide?(platform: Platform): string;
  handle(input: Input, script: ScriptContext): Served | Promise<Served>;
}

/** Infers the handler's input from the schema. */
export const capability = <Input>(entry: Capability<Input>): Capability => entry as Capability;

/** State that lasts as long as one script. */
export function perScript<State>(make: (script: ScriptContext) => State): (script: ScriptContext) => State {
  const states = new WeakMap<ScriptContext, State>();
  return (script) => states.getOrInsertComputed(script, make);
}

export const jsonPayload = (json: string): Served => ({ payload: new TextEncoder().encode(json) });

/** A function's options, of which one that is `undefined` arrives as `null`. An unknown one is refused. */
export const optionsOf = <Shape extends z.core.$ZodShape>(shape: Shape) =>
  z.optional(z.pipe(
    z.transform((given) =>
      Object(given) === given ? Object.fromEntries(Object.entries(given!).filter(([, value]) => value !== null)) : given
    ),
    z.partial(z.strictObject(shape)),
  ));
