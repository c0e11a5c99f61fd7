import { Failure, messageOf, oneLine } from "../../core/mod.ts";
import { runNamedBy } from "../../plans/mod.ts";
import { briefPlan, type Outcome, reportPlan, reportRun } from "../../output/mod.ts";
import { ownerOfRun } from "../../audit/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { exitCodeOf, log, print } from "../../core/terminal.ts";
import { applyHere, askToDecide, attended, CLIENT, hasPerson } from "../terminal.ts";
import { type App, openApp } from "../../app/app.ts";

interface RunFlags {
  eval?: string;
  arg?: string[];
  json?: boolean;
  dryRun?: boolean;
}

async function readScript({ flags, args: [file] }: Invocation<RunFlags>): Promise<string> {
  if (flags.eval !== undefined && file) throw new Failure("INVALID", "Give either a file or -e, not both");
  if (flags.eval !== undefined) return flags.eval;
  if (!file && Deno.stdin.isTerminal()) {
    throw new Failure("INVALID", "Give a file, -e CODE, or a script on standard input");
  }
  try {
    const bytes = !file || file === "-" ? await new Response(Deno.stdin.readable).bytes() : await Deno.readFile(file);
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const reason = error instanceof TypeError ? "it is not UTF-8 text" : messageOf(error);
    throw new Failure("INVALID", `Cannot read the script ${oneLine(file ?? "on standard input")}: ${reason}`);
  }
}

function argsFrom(pairs: string[]): Record<string, string> {
  const args = new Map<string, string>();
  for (const pair of pairs) {
    const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new Failure("INVALID", `Cannot use --arg "${oneLine(pair)}": write name=value`);
    if (args.has(name)) throw new Failure("INVALID", `Cannot use --arg ${oneLine(name)} twice`);
    args.set(name, value!);
  }
  return Object.fromEntries(args);
}

export async function runScript(invocation: Invocation<RunFlags>): Promise<number> {
  const { json, dryRun } = invocation.flags;
  const args = invocation.flags.arg && argsFrom(invocation.flags.arg);
  const code = await readScript(invocation);
  await using app = await openApp(invocation);
  const { runner, target, localConnection } = app;
  runner.deps.pool.warmUp();
  const connection = localConnection(CLIENT, { isTerminal: true });
  // The limit is for a model's context: a file or a pipe gets the whole value.
  const outcome = await attended((options) =>
    runner.execute(connection, code, { ...options, args, dryRun, tenantUrl: target.url, maxChars: Infinity })
  );
  const { main, more } = reportRun(outcome);
  if (outcome.kind === "value") print(json ? outcome.value.json || "null" : main);
  else log(main);
  for (const block of more) log(block);
  for (const [index, png] of outcome.images.entries()) {
    const file = `chart-${outcome.runId}${index ? `-${index + 1}` : ""}.png`;
    await Deno.writeFile(file, png);
    log(`Chart: ${file}`);
  }
  const exitCode = await conclude(app, outcome, !dryRun);
  if (outcome.kind === "held" && outcome.holdsOnceApplied && !dryRun && exitCode === 0) {
    print(json ? outcome.value?.json || "null" : main.slice(main.indexOf("\n") + 1));
  }
  return exitCode;
}

export async function undo(invocation: Invocation): Promise<number> {
  await using app = await openApp(invocation);
  const { runner, localConnection } = app;
  const connection = localConnection(CLIENT, { isTerminal: true });
  const runId = await runNamedBy(runner.deps.store, invocation.args[0]!);
  const tenantUrl = (await ownerOfRun(runner.deps.store, runId))?.url || app.target.url;
  const outcome = await attended((options) => runner.undo(connection, runId, { ...options, tenantUrl }));
  if (outcome.kind === "failed") log(outcome.failure.message);
  outcome.notices.forEach((line) => log(line));
  if (outcome.kind === "value") throw new Failure("INVALID", `Nothing of ${runId} can be undone`);
  return await conclude(app, outcome, true);
}

/** Offers the plan to the person at the terminal, if there is one of each. Returns the exit code. */
async function conclude(app: App, outcome: Outcome, mayAsk: boolean): Promise<number> {
  if (outcome.kind !== "held") return outcome.kind === "failed" ? exitCodeOf(outcome.failure) : 0;
  const { plan } = outcome;
  if (plan.status !== "pending") return await applyHere(app, plan);
  if (mayAsk && hasPerson()) return await askToDecide(app, plan, "approve") ? applyHere(app, plan) : 1;
  if (app.target.simulator) {
    log(`NOT DONE: its writes are held.\n\n${briefPlan(plan)}`);
    log("\nThe simulated tenant ends with this command. To be asked, run it at a terminal and without --dry-run.");
  } else {
    log(reportPlan(plan, app.localConnection(CLIENT, { isTerminal: true })).main);
    if (app.target.platform.name !== "cumulocity") log("\nGive plans approve the same platform flags as this command.");
  }
  // Held writes have not happened, which a calling script must not take for success.
  return mayAsk ? 1 : 0;
}
