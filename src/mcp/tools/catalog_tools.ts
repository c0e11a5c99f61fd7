/** One fixed tool for each operation of the documents, for hosts that do not want scripts. */
import type { Tool } from "@modelcontextprotocol/server";
import QuickLRU from "quick-lru";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { splitPath } from "../../core/mod.ts";
import { log } from "../../core/terminal.ts";
import { parsePolicy, type PolicyContext } from "../../gate/mod.ts";
import { accessTo } from "../../run/mod.ts";
import { callOperation } from "./catalog_call.ts";
import { defineTool } from "./catalog_definition.ts";
import { TENANT_URL } from "./code_tools.ts";
import type { McpContext, ServedTool } from "../tool_call.ts";
import { nameOperations } from "./tool_names.ts";

/** OpenAI's API, and so every host that is built on it, takes no more. */
const HOSTS_TAKE = 128;

/** One that gives only the addresses of other operations, which are tools themselves. */
function isEntryPoint({ method, path, parameters, summary }: Operation): boolean {
  const isBare = method === "GET" && splitPath(path).length === 1 && parameters.every((each) => each.in === "header");
  return isBare && /\b(URIs?|URLs?|links|routes)\b/i.test(summary);
}

/** Whether the operation's medium-risk writes run unasked. */
function isEnabled(policyContext: PolicyContext, operation: Operation): boolean {
  const { allowWrites, enabling, preApproved } = policyContext.policy;
  const allow = [...enabling, ...preApproved].map((rule) => rule.text);
  if (allowWrites || allow.length === 0) return allowWrites;
  const policy = { ...parsePolicy("", { allow }), secrets: policyContext.policy.secrets };
  return accessTo({ ...policyContext, policy }, operation).allowed;
}

/** Names, definitions and each policy's list are made once, since HTTP asks anew with every request. */
class CatalogTools {
  readonly #catalog: Catalog;
  readonly #operations: Map<string, Operation>;
  readonly #definitions = new Map<string, Promise<Tool>>();
  readonly #listings = new QuickLRU<string, Promise<Tool[]>>({ maxSize: 32 });

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#operations = nameOperations(catalog.operations);
  }

  /** `others` counts the tools that are listed beside these. */
  list(mcp: McpContext, others: number): Promise<Tool[]> {
    const key = JSON.stringify([mcp.transport, mcp.connection.policy]);
    const known = this.#listings.get(key);
    if (known) return known;
    const policyContext = this.#policyContextOf(mcp);
    const allowed = [...this.#operations].filter(([, operation]) => {
      const { risk, allowed } = accessTo(policyContext, operation);
      return allowed && (risk !== "medium" || isEnabled(policyContext, operation));
    });
    const fits = (tools: unknown[]): boolean => tools.length + others <= HOSTS_TAKE;
    const needed = allowed.filter(([, operation]) => !isEntryPoint(operation));
    const listed = !fits(allowed) && fits(needed) ? needed : allowed;
    if (!fits(listed)) {
      const advice = "narrow it with --read-only, --allow or --disable-openapi, or use --tools code";
      log(`The catalog lists ${listed.length + others} tools, and some hosts take only ${HOSTS_TAKE}: ${advice}.`);
    }
    const listing = Promise.all(listed.map(([name, operation]) => this.#define(mcp, name, operation)));
    this.#listings.set(key, listing);
    return listing;
  }

  /** Listed or not: the gate judges the request itself, and says why it holds or refuses it. */
  async find(mcp: McpContext, name: string): Promise<ServedTool | undefined> {
    const operation = this.#operations.get(name);
    return operation && {
      definition: await this.#define(mcp, name, operation),
      call: (input, call) => callOperation(operation, input, call),
    };
  }

  #policyContextOf({ runner: { deps: { platform } }, connection: { policy } }: McpContext): PolicyContext {
    return { platform, policy, catalog: this.#catalog };
  }

  #define(mcp: McpContext, name: string, operation: Operation): Promise<Tool> {
    return this.#definitions.getOrInsertComputed(`${mcp.transport} ${name}`, async () => {
      const { risk } = accessTo(this.#policyContextOf(mcp), operation);
      const tool = await defineTool(this.#catalog, name, operation, risk);
      if (mcp.transport === "stdio") tool.inputSchema.properties!.tenantUrl = TENANT_URL;
      return tool;
    });
  }
}

const made = new WeakMap<Catalog, CatalogTools>();

/** Without the tenant's own services, whose tools would come and go as they are discovered. */
export async function catalogTools({ runner }: McpContext): Promise<CatalogTools> {
  const { catalog } = await runner.deps.platform.catalog();
  return made.getOrInsertComputed(catalog, () => new CatalogTools(catalog));
}
