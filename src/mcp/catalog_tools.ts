/** One fixed tool for each operation of the documents, for hosts that do not want scripts. */
import type { Tool } from "@modelcontextprotocol/server";
import type { Catalog, Operation } from "../catalog/mod.ts";
import { type Court, parsePolicy } from "../gate/mod.ts";
import { standingOf } from "../run/mod.ts";
import { callOperation } from "./catalog_call.ts";
import { defineTool } from "./catalog_definition.ts";
import { TENANT_URL } from "./code_tools.ts";
import type { ServedTool, Session } from "./tool.ts";
import { nameOperations } from "./tool_names.ts";

const MAX_LISTINGS = 64;

/** Whether the operation's medium-risk writes run unasked. */
function isEnabled(court: Court, operation: Operation): boolean {
  const { allowWrites, enabling, preApproved } = court.policy;
  const allow = [...enabling, ...preApproved].map((rule) => rule.text);
  if (allowWrites || allow.length === 0) return allowWrites;
  const policy = { ...parsePolicy("", { allow }), secrets: court.policy.secrets };
  return standingOf({ ...court, policy }, operation).allowed;
}

/** Names, definitions and each policy's list are made once, since HTTP asks anew with every request. */
class CatalogTools {
  readonly #catalog: Catalog;
  readonly #operations: Map<string, Operation>;
  readonly #definitions = new Map<string, Promise<Tool>>();
  readonly #listings = new Map<string, Promise<Tool[]>>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#operations = nameOperations(catalog.operations);
  }

  list(session: Session): Promise<Tool[]> {
    const key = JSON.stringify([session.transport, session.connection.policy]);
    const listing = this.#listings.getOrInsertComputed(key, () => {
      const court = this.#courtOf(session);
      const listed = [...this.#operations].filter(([, operation]) => {
        const { risk, allowed } = standingOf(court, operation);
        return allowed && (risk !== "medium" || isEnabled(court, operation));
      });
      return Promise.all(listed.map(([name, operation]) => this.#define(session, name, operation)));
    });
    if (this.#listings.size > MAX_LISTINGS) this.#listings.delete(this.#listings.keys().next().value!);
    return listing;
  }

  /** Listed or not: the gate judges the request itself, and says why it holds or refuses it. */
  async find(session: Session, name: string): Promise<ServedTool | undefined> {
    const operation = this.#operations.get(name);
    return operation && {
      definition: await this.#define(session, name, operation),
      call: (input, call) => callOperation(this.#catalog, operation, input, call),
    };
  }

  #courtOf({ runner: { platform }, connection: { policy } }: Session): Court {
    return { platform, policy, catalog: this.#catalog };
  }

  #define(session: Session, name: string, operation: Operation): Promise<Tool> {
    return this.#definitions.getOrInsertComputed(`${session.transport} ${name}`, async () => {
      const tool = await defineTool(this.#catalog, name, operation, standingOf(this.#courtOf(session), operation).risk);
      if (session.transport === "stdio") tool.inputSchema.properties!.tenantUrl = TENANT_URL;
      return tool;
    });
  }
}

const made = new WeakMap<Catalog, CatalogTools>();

/** Without the tenant's own services, whose tools would come and go as they are discovered. */
export async function catalogTools({ runner }: Session): Promise<CatalogTools> {
  return made.getOrInsertComputed(await runner.catalogFor(), (catalog) => new CatalogTools(catalog));
}
