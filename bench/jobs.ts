/** Operators' jobs, solved through the tools by a real MCP client. The scripts are model-written and fixed. */
import { deepStrictEqual } from "node:assert";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { decode } from "@toon-format/toon";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { type SimulatedTenant, startTenant } from "../src/simulator/mod.ts";
import { FILE_JOBS } from "./jobs_files.ts";
import { fleetOf, type Job, NOW } from "./jobs_fleet.ts";
import { HISTORY_JOBS } from "./jobs_history.ts";
import { INVENTORY_JOBS } from "./jobs_inventory.ts";

export const JOBS: Job[] = [...INVENTORY_JOBS, ...HISTORY_JOBS, ...FILE_JOBS];

interface Agent extends AsyncDisposable {
  home: string;
  client: { listTools(): Promise<{ tools: { description?: string }[] }> };
  call(tool: string, input: object): Promise<
    { isError: boolean; text: string; all: string; plan?: string; content: { type: string }[] }
  >;
}

export interface Solution {
  calls: number;
  /** Of the calls' arguments, and of their results' text. */
  tokensSent: number;
  tokensRead: number;
  requests: number;
  /** All that the agent had read when it wrote the script. */
  taught: string;
  script: string;
}

/** A tenant, and a client for each account, whose person approves what they are asked to. */
export async function openWorkplace(
  devices: number,
): Promise<AsyncDisposable & { solve(job: Job): Promise<Solution> }> {
  // By address, because the tests' helpers have no types to check.
  const { connect, approve } = await import(import.meta.resolve("../tests/support/agent.ts"));
  await using stack = new AsyncDisposableStack();
  const tenant = stack.use(await startTenant({ devices, now: NOW, firmwareRepository: true }));
  const agentFor = async (account: object): Promise<Agent> =>
    stack.use(await connect({ tenant, account, elicit: approve }));
  const agents = { admin: await agentFor(tenant.accounts.admin), siteUser: await agentFor(tenant.accounts.siteUser) };
  return Object.assign(stack.move(), { solve: (job: Job) => solve(job, agents[job.account ?? "admin"], tenant) });
}

async function solve(job: Job, agent: Agent, tenant: SimulatedTenant): Promise<Solution> {
  const cost = { calls: 0, tokensSent: 0, tokensRead: 0 };
  async function call(tool: string, input: object) {
    const result = await agent.call(tool, input);
    if (result.isError) throw new Error(`The job "${job.task}" failed: ${result.all}`);
    cost.calls++;
    cost.tokensSent += encode(JSON.stringify(input)).length;
    cost.tokensRead += encode(result.all).length;
    return result;
  }

  const folder = join(agent.home, "files");
  mkdirSync(folder, { recursive: true });
  const fleet = fleetOf(tenant, folder);
  job.given?.(fleet);
  const truth = job.truth(fleet);
  const script = typeof job.script === "string" ? job.script : job.script(fleet);
  const taught = (await agent.client.listTools()).tools.map(({ description }) => description);
  for (const search of job.searches) taught.push((await call("query", { search })).all);
  if (job.recipe) taught.push((await call("query", { code: `docs("recipe ${job.recipe}")` })).all);
  const earlierRequests = tenant.requests.length;
  const execute = (code: string) => call("execute", { code: code.replace(/\n +/g, "\n") });
  const first = await execute(script);
  for (let { text } = first; /apply again/.test(text);) ({ text } = await call("apply", { plan: first.plan }));
  const { text, content } = job.afterPlan ? await execute(job.afterPlan(first.plan!)) : first;

  const isText = typeof truth === "string" || /\bplan_/.test(text);
  const value = isText ? text : decode(text);
  const images = content.filter(({ type }) => type === "image").length;
  try {
    deepStrictEqual(
      job.outcome ? job.outcome(fleetOf(tenant, folder), { value, images, all: first.all }) : value,
      truth,
    );
  } catch (cause) {
    throw new Error(`The job "${job.task}" gave a wrong answer`, { cause });
  }
  return { ...cost, script, requests: tenant.requests.length - earlierRequests, taught: taught.join("\n") };
}

/** Prints each job's cost as a Markdown table. Throws on a wrong answer. */
export async function reportJobs(): Promise<void> {
  const devices = 1000;
  await using workplace = await openWorkplace(devices);
  console.log("| Job | Tool calls | Tokens sent | Tokens read | Tenant requests |\n|---|--:|--:|--:|--:|");
  const totals: number[] = [];
  for (const job of JOBS) {
    const { calls, tokensSent, tokensRead, requests } = await workplace.solve(job);
    totals.push(tokensSent + tokensRead);
    console.log(`| ${job.task} | ${calls} | ${tokensSent} | ${tokensRead} | ${requests} |`);
  }
  const median = totals.sort((a, b) => a - b)[Math.floor(totals.length / 2)];
  console.log(
    `\nAll ${JOBS.length} answers match the state of a simulated fleet of ${devices} devices. ` +
      `The median job takes ${median} tokens (o200k), without the tool list and images.`,
  );
}
