import { closeSync, constants, openSync, readSync } from "node:fs";
import { userInfo } from "node:os";
import process from "node:process";
import { createInterface } from "node:readline/promises";
import { counted, oneLine, pause } from "../core/mod.ts";
import { decide, type Decider, obstacleTo, type Plan, type PlanDetail, versionOf } from "../plans/mod.ts";
import { briefPlan, describeTrouble, reportApply } from "../output/mod.ts";
import { type CallOptions } from "../run/mod.ts";
import { exitCodeOf, log } from "../core/terminal.ts";
import { type App, interruption } from "../app/app.ts";

export const CLIENT = "mc8yp command line";

/** A pipe or a script cannot answer for a person. */
export const hasPerson = (): boolean => Deno.stdin.isTerminal() && Deno.stderr.isTerminal();

export const personAtTerminal = (): string => `${userInfo().username} at a terminal`;

/** Whoever can open the store and its key can do anything with it, so every plan there is theirs. */
export const deciderAtTerminal = ({ policy }: Pick<App, "policy">): Decider => ({
  name: personAtTerminal(),
  client: CLIENT,
  notAPerson: hasPerson() ? undefined : "only a person at a terminal can, and this is not a terminal",
  policy,
  isOwner: () => true,
});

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

function questionFor({ steps }: PlanDetail, kind: "approve" | "retry" | "skip", failedOnly?: boolean): string {
  if (kind === "approve") return "Approve these writes?";
  const { length } = steps.filter((step) => step.isTrouble);
  if (length === 0) return "Go on?";
  return `${kind === "skip" ? "Skip" : "Retry"} ${counted(length, "troubled step")} ${
    failedOnly ? "alone" : "and go on"
  }?`;
}

/** Empties the terminal's queue, which no pause is sure to do on a busy machine. */
function discardTypedInput(): void {
  Deno.stdin.setRaw(true);
  try {
    const file = openSync("/dev/tty", constants.O_RDONLY | constants.O_NONBLOCK);
    using _ = { [Symbol.dispose]: () => closeSync(file) };
    while (readSync(file, new Uint8Array(1024)) > 0);
  } catch {
    // The queue is empty, or this is Windows, which has only the pause.
  }
}

/** Shows the plan and asks y/N. Anything but yes leaves it as it is. */
export async function askToDecide(
  app: App,
  plan: PlanDetail,
  kind: "approve" | "retry" | "skip",
  failedOnly?: boolean,
): Promise<boolean> {
  const decider = deciderAtTerminal(app);
  const agree = (): Promise<void> =>
    decide(app.runner.deps, decider, plan.id, { kind, shown: versionOf(plan), failedOnly });
  // Refused and audited, without a question.
  if (obstacleTo(kind, decider, plan)) await agree();
  // What was typed before the plan could be seen is no answer to it.
  discardTypedInput();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  await pause(200);
  await Promise.try(() => terminal.write(null as never, { ctrl: true, name: "u" })).catch(() => {});
  log(`${briefPlan(plan)}\n${kind === "approve" ? "" : `\n${describeTrouble(plan)}\n`}`);
  const asked = Promise.try(() => terminal.question(`${questionFor(plan, kind, failedOnly)} [y/N] `)).catch(() => "");
  const answer = await Promise.race([asked, closed]);
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) {
    log(`Not approved. ${plan.id} stays ${plan.status}${plan.startedAt ? "" : ", and has sent nothing"}.`);
    return false;
  }
  await agree();
  return true;
}

/** Sends the plan from this process. Ctrl-C stops it between two steps. Returns the exit code. */
export async function applyHere(app: App, { id }: Plan): Promise<number> {
  const { runner } = app;
  const connection = app.localConnection(CLIENT, { isTerminal: true });
  const outcome = await attended(({ signal, onProgress }) => {
    // A stop that cannot be stored still ends the sending from here.
    const stop = (): unknown =>
      decide(runner.deps, deciderAtTerminal(app), id, { kind: "stop" }).catch((error) =>
        error.code === "STORE" ? (log(error.message), runner.deps.executor.close()) : undefined
      );
    signal?.addEventListener("abort", stop);
    return runner.apply(connection, id, { onProgress, deadline: Infinity });
  });
  const { main, more, isError } = reportApply(outcome, connection);
  log([main, ...more].join("\n\n"));
  return outcome.kind === "failed" ? exitCodeOf(outcome.failure) : Number(isError);
}
