import { Failure } from "../../core/mod.ts";
import { isReadOnly } from "../../gate/mod.ts";
import { reportRun } from "../../output/mod.ts";
import { applyOrAsk, resultOfRun } from "../elicitation/ask.ts";
import { type McpContext, resultOf, type ServedTool } from "../tool_call.ts";

const text = { type: "string" };

export const TENANT_URL = { ...text, description: "Needed when list-credentials shows several" };

export function queryTool({ runner: { deps: { platform } } }: McpContext): ServedTool {
  const specs = [...Object.values(platform.specGlobals), "serviceSpecs"].join(", ");
  return {
    definition: {
      name: "query",
      description:
        `Find out how to call the ${platform.title} API; reaches no tenant. Start here with \`search\` in plain words, ` +
        `e.g. "${platform.agentGuide.search}": it gives the best operations and how to call the first. ` +
        `Or give JavaScript \`code\` using search(words), describe("GET /path"), docs(words) (docs("guide") is the full ` +
        `reference) and the OpenAPI documents ${specs}.`,
      inputSchema: { type: "object", properties: { search: text, code: text } },
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    },
    async call(input, { runner, connection, options }) {
      const [code, search] = [input.code, input.search].map((value) => String(value ?? "").trim() && String(value));
      if (!code === !search) throw new Failure("INVALID", "Nothing ran: give either search (plain words) or code");
      const outcome = await runner.query(connection, code ? { code } : { search: search! }, options);
      return resultOf(reportRun(outcome), outcome.images);
    },
  };
}

export function executeTool({ runner: { deps: { platform } }, connection, transport }: McpContext): ServedTool {
  const readOnly = isReadOnly(connection.policy);
  return {
    definition: {
      name: "execute",
      description: `Run JavaScript against the live ${platform.title} API; use await, and return only the answer, ` +
        `filtered and counted in the script. ${platform.agentGuide.execute} ` +
        "Also there: describe(), console.log, chart({title, series: [{name, unit, points: [[x, y]]}]}), " +
        `files.list/rows/text/ref(name), files.save("a.xlsx", rows), history({since: "7d", writes: true}), ${platform.client}.undo(runId). Writes that need approval are held as one plan and get stand-in answers, ` +
        `so put a job's writes in one script. For many devices, or a few first: ${platform.client}.rollout(items, async (item) => {…}, ` +
        '{waves: [5, "25%"], maxFailures: 0}) waits for them and halts by itself; see docs("rollout").',
      inputSchema: {
        type: "object",
        properties: {
          code: text,
          dryRun: { type: "boolean", description: "Hold every write" },
          ...transport === "stdio" && { tenantUrl: TENANT_URL },
        },
        required: ["code"],
      },
      annotations: { readOnlyHint: readOnly, destructiveHint: !readOnly, openWorldHint: true },
    },
    async call(input, call) {
      const { code, dryRun, tenantUrl } = input as { code: string; dryRun?: boolean; tenantUrl?: string };
      const outcome = await call.runner.execute(call.connection, code, { ...call.options, dryRun, tenantUrl });
      return resultOfRun(call, outcome, { mayAsk: !dryRun });
    },
  };
}

export const APPLY_TOOL: ServedTool = {
  definition: {
    name: "apply",
    description:
      "Send a plan's held writes, at most once, after a person has approved it. Call again for its outcome or to go on.",
    inputSchema: {
      type: "object",
      properties: { plan: { ...text, description: "plan_…" }, stop: { type: "boolean" } },
      required: ["plan"],
    },
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: true },
  },
  call: (input, call) => applyOrAsk(call, input.plan as string, { stop: input.stop as boolean | undefined }),
};

export const CREDENTIALS_TOOL: ServedTool = {
  definition: {
    name: "list-credentials",
    description: "List the tenants that execute can work on.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  },
  async call(_input, { runner, connection }) {
    const tenants = (await connection.callers()).map(({ principal: { url, tenantId } }) => ({
      tenantUrl: url,
      tenantId: tenantId || undefined,
    }));
    const { notices } = await runner.record(connection, "list-credentials");
    const help = tenants.length === 0 && connection.credentialHelp?.();
    return resultOf({ main: JSON.stringify(tenants), more: [...help ? [help] : [], ...notices], isError: false });
  },
};
