import { userInfo } from "node:os";
import process from "node:process";
import { createInterface } from "node:readline/promises";
import { Failure, oneLine, pause } from "../core/mod.ts";
import { approvePlan, type Plan, renderPlan } from "../plans/mod.ts";
import { type CallOptions, reportApply } from "../run/mod.ts";
import type { Store } from "../store/mod.ts";
import { exitCodeOf, log } from "../core/terminal.ts";
import { type App, interruption } from "../app/app.ts";

export const CLIENT = "mc8yp command line";

/** A pipe or a script cannot answer for a person. */
export const hasPerson = (): boolean => Deno.stdin.isTerminal() && Deno.stderr.isTerminal();

export const personAtTerminal = (): string => `${userInfo().username} at a terminal`;

/** Does `work` with a progress line on a terminal, and lets Ctrl-C end it in good order. */
export async function attended<Result>(work: (options: CallOptions) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  interruption().then(() => controller.abort());
  const isShown = Deno.stderr.isTerminal();
  const show = (text: string): void => void process.stderr.write(`\r\x1b[K${text}`);
  let seconds = 0;
  try {
    return await work({
      signal: controller.signal,
      onProgress: isShown ? (message) => show(`${oneLine(message, 70)} (${++seconds} s)`) : undefined,
    });
  } finally {
    if (seconds) show("");
  }
}

/** Shows the plan and asks y/N. Anything but yes leaves it pending. */
export async function askToApprove(store: Store, plan: Plan): Promise<boolean> {
  if (!hasPerson()) {
    throw new Failure("INVALID", "Only a person at a terminal can approve a plan, and this is not a terminal");
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  // What was typed before the plan could be seen is no answer to it.
  await pause(200);
  await Promise.try(() => terminal.write(null as never, { ctrl: true, name: "u" })).catch(() => {});
  log(`${renderPlan(plan)}\n`);
  const asked = Promise.try(() => terminal.question("Approve these writes? [y/N] ")).catch(() => "");
  const answer = await Promise.race([asked, closed]);
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) {
    log(`Not approved. ${plan.id} stays pending, and has sent nothing.`);
    return false;
  }
  if (await approvePlan(store, plan.id, personAtTerminal())) return true;
  throw new Failure("INVALID", `${plan.id} is no longer pending`);
}

/** Returns the exit code. */
export async function applyHere({ runner, localConnection }: App, plan: Plan): Promise<number> {
  const connection = localConnection(CLIENT, { isTerminal: true });
  const outcome = await attended((options) => runner.apply(connection, plan.id, { ...options, waitMs: Infinity }));
  const { main, more, isError } = reportApply(outcome, connection);
  log([main, ...more].join("\n\n"));
  return isError ? exitCodeOf(outcome.failure) : 0;
}
