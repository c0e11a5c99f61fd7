/** What the checks of installed packages share. */
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client";

interface Block {
  text?: string;
  data?: string;
}

export interface Session extends AsyncDisposable {
  call(tool: string, code: string): Promise<{ text: string; blocks: Block[]; isError: boolean }>;
}

export async function openSession(transport: Parameters<Client["connect"]>[0]): Promise<Session> {
  const client = new Client({ name: "mc8yp-acceptance", version: "1" });
  await client.connect(transport);
  return {
    async call(name, code) {
      const { content, isError } = await client.callTool({ name, arguments: { code } });
      const blocks = content as Block[];
      return { text: blocks[0]?.text ?? "", blocks, isError: Boolean(isError) };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

export async function step(claim: string, check: () => Promise<unknown>): Promise<void> {
  await check();
  console.log(`  ok: ${claim}`);
}

export async function until(what: string, check: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!await check()) {
    assert.ok(Date.now() < deadline, `Waited in vain until ${what}`);
    await delay(50);
  }
}

export const answers = (url: string): Promise<boolean> =>
  fetch(url).then(async (response) => (await response.text(), response.ok), () => false);

/** Goes through each part that a package could have left out or broken. */
export async function useTools(session: Session): Promise<void> {
  const execute = (code: string) => session.call("execute", code);
  await step("query searches the documents", async () => {
    const { text } = await session.call("query", `search("list alarms").map((hit) => hit.operation)`);
    assert.match(text, /GET \/alarm\/alarms"/);
  });
  await step("execute reads from the tenant", async () => {
    const { text } = await execute(`(await cumulocity.request({ path: "/tenant/currentTenant" })).name`);
    assert.match(text, /^t\d+$/);
  });
  await step("a chart is drawn", async () => {
    const { blocks, text } = await execute(`chart({ title: "Heat", series: [{ points: [[1, 2], [2, 5]] }] })`);
    assert.ok(blocks.some(({ data }) => data && atob(data).startsWith("\x89PNG")), text);
  });
  await step("a script has no runtime and no code from strings", async () => {
    assert.equal((await execute("[typeof Deno, typeof fetch].join()")).text, "undefined,undefined");
    assert.match((await execute(`(() => {}).constructor("return 1")()`)).text, /EvalError/);
  });
  await step("garbage does not count against a run's memory, and what it keeps does", async () => {
    const rows = "Array.from({ length: 100_000 }, (_, id) => ({ id, name: `pump ${id}` }))";
    const churn = `const kept = []; for (let i = 0; i < 60; i++) kept[i % 8] = ${rows}; return "done"`;
    assert.equal((await execute(churn)).text, "done");
    assert.match((await execute("const kept = []; for (;;) kept.push(Array(1e6).fill(0.5))")).text, /MB of memory/);
  });
}
