import process from "node:process";
import { createInterface } from "node:readline";
import { Failure } from "../core/mod.ts";

export type Ask = (question: string, options?: { masked?: boolean }) => Promise<string>;

/** Asks on a terminal. In a pipe, each answer is the next line, so that no secret need stand in a command. */
export async function openPrompts(): Promise<Ask> {
  if (!Deno.stdin.isTerminal()) {
    const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
    return async (question) => {
      const { value, done } = await lines.next();
      if (done) throw new Failure("INVALID", `Standard input ended before the answer to "${question}"`);
      return value.replace(/^\uFEFF/, "");
    };
  }
  const { password, text } = await import("@clack/prompts");
  return async (message, { masked } = {}) => {
    const answer = await (masked ? password : text)({
      message,
      validate: (value) => value ? undefined : "This is needed",
    });
    if (typeof answer !== "string") throw new Failure("CANCELLED", "Cancelled, and nothing was changed");
    return answer;
  };
}
