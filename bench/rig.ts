/** The processes that benchmarks run against. */
import { parseEnv } from "node:util";
import runtimeEnv from "../runtime.env" with { type: "text" };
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
addEventListener("unload", () => Deno.removeSync(cache, { recursive: true }));

/** As the npm launcher, the image and the binaries set it. */
export const RUNTIME = { ...parseEnv(runtimeEnv), DENO_DIR: cache };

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
  options: { devices: number; latencyMs?: number; replay?: boolean; port?: number },
): Promise<BenchTenant> {
  const args = ["run", "-A", `${import.meta.dirname}/tenant.ts`, JSON.stringify(options)];
  const child = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
  const facts = JSON.parse((await linesOf(child.stdout).next()).value);
  const authorization = (await support("program")).basic(facts.accounts.admin, facts.tenantId);
  return {
    ...facts,
    headers: { authorization },
    [Symbol.asyncDispose]: () => child.stdin.close().then(() => child.status),
  };
}

export async function serverFor(tenant: Tenant, args: string[] = []): Promise<Program> {
  return (await support("program")).startServer({ tenant, args, env: RUNTIME });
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
    for (const [index, work] of works.entries()) {
      const elapsedMs = await timed(work);
      if (round >= 0) times[index]!.push(elapsedMs);
    }
  }
  return times.map(median);
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

export function printTable(title: string, [heading, ...rows]: string[][]): void {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(heading!), line(heading!.map(() => "---")), ...rows.map(line)].join("\n"));
}
