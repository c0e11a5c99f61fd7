/** The processes that benchmarks run against. */
import { dirname, join, resolve } from "node:path";
import type { Account } from "../src/simulator/mod.ts";

// By address, because the tests' helpers have no types to check.
export const support = (name: string) => import(import.meta.resolve(`../tests/support/${name}.ts`));

export interface Tenant extends AsyncDisposable {
  url: string;
  tenantId: string;
  accounts: { admin: Account };
}

export interface BenchTenant extends Tenant {
  deviceIds: string[];
  /** The headers of as many accounts as were asked for. */
  people: Record<string, string>[];
  /** The administrator's. */
  headers: Record<string, string>;
}

export interface Program extends AsyncDisposable {
  url: string;
  home: string;
  process: Deno.ChildProcess;
  stop(signal: string): Promise<number>;
}

// Deno never replaces compiled code that it cached under other V8 flags, and then compiles at every start.
const cache = Deno.makeTempDirSync({ prefix: "mc8yp-bench-" });
const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
Deno.symlinkSync(JSON.parse(new TextDecoder().decode(stdout)).npmCache, join(cache, "npm"), { type: "junction" });
addEventListener("unload", () => Deno.removeSync(cache, { recursive: true }));

/** One way to start the program. */
export interface Way {
  name: string;
  /** Options for the tests' helpers that start it. */
  options: { wrap(line: string[]): string[]; env: Record<string, string> };
}

export function wayOf(name: string, denoArguments: string[], env: Record<string, string> = {}): Way {
  const own = (line: string[]) => line.slice(line.findIndex((word) => /(mc8yp\.js|main\.ts)$/.test(word)) + 1);
  return { name, options: { wrap: (line) => [Deno.execPath(), ...denoArguments, ...own(line)], env } };
}

/** As the npm launcher and the image start it. */
export function bundleAt(name: string, main: string): Way {
  const beside = (file: string): string => join(dirname(resolve(main)), file);
  const settings = ["--config", beside("deno.json"), `--env-file=${beside("runtime.env")}`];
  return wayOf(name, ["run", "-A", ...settings, resolve(main)], { DENO_DIR: cache });
}

export const ROOT = join(import.meta.dirname!, "..");
export const BUNDLE = bundleAt("Bundle", Deno.env.get("MC8YP_TEST_MAIN") ?? join(ROOT, "dist", "mc8yp.js"));

export async function* linesOf(stream: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of stream) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop()!;
    yield* lines;
  }
}

export async function tenantProcess(
  options: {
    devices: number;
    latencyMs?: number;
    replay?: boolean;
    people?: number;
    port?: number;
    operationDelayMs?: number;
  },
): Promise<BenchTenant> {
  const args = ["run", "-A", `${import.meta.dirname}/tenant.ts`, JSON.stringify(options)];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
  const facts = JSON.parse((await linesOf(child.stdout).next()).value);
  const { basic } = await support("program");
  const headersOf = (account: Account) => ({ authorization: basic(account, facts.tenantId) });
  return {
    ...facts,
    headers: headersOf(facts.accounts.admin),
    people: facts.people.map(headersOf),
    [Symbol.asyncDispose]: () => child.stdin.close().then(() => child.status),
  };
}

export async function serverFor(tenant: Tenant, args: string[] = [], way = BUNDLE): Promise<Program> {
  return (await support("program")).startServer({ tenant, args, ...way.options });
}

/** The runtime analyses and compiles a program at its very first start, which takes time and memory only then. */
export async function fillCaches(ways: Way[]): Promise<void> {
  const { cli } = await support("program");
  for (const way of ways) await cli(["run", "--demo", "-e", "1"], way.options);
}

/** Stops the benchmark: a fast wrong answer is no result. */
export function expect(isRight: boolean, what: string): void {
  if (!isRight) throw new Error(`Wrong: ${what.slice(0, 1000)}`);
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each work's median in milliseconds. They take turns, so that the machine's moods fall on all alike. */
export async function medians(rounds: number, ...works: (() => Promise<unknown>)[]): Promise<number[]> {
  const times = works.map((): number[] => []);
  for (let round = -rounds; round < rounds; round++) {
    // In a new order each time, since what one leaves to be done falls on the next.
    for (const [index, work] of [...works.entries()].sort(() => Math.random() - 0.5)) {
      const elapsedMs = await timed(work);
      if (round >= 0) times[index]!.push(elapsedMs);
    }
  }
  return times.map(median);
}

/** Starts something for each way, one after another. */
export async function startEach<Started extends AsyncDisposable>(
  stack: AsyncDisposableStack,
  ways: Way[],
  start: (way: Way) => Promise<Started>,
): Promise<Started[]> {
  const started = [];
  for (const way of ways) started.push(stack.use(await start(way)));
  return started;
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

export function printTable(title: string, [heading, ...rows]: string[][]): void {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(heading!), line(heading!.map(() => "---")), ...rows.map(line)].join("\n"));
}
