import type { Tool } from "@modelcontextprotocol/server";
import { isObject, type JsonObject, type Risk } from "../../core/mod.ts";
import { type Catalog, type Operation, plainText, resolveReference } from "../../catalog/mod.ts";

const MAX_PROSE_CHARS = 400;

const RISK_WORDS: Record<Risk, string> = {
  low: "",
  medium: "A medium-risk write.",
  high: "A high-risk write: unless the operator has pre-approved it, it is held as a plan until a person approves.",
};

function descriptionOf({ key, summary, raw }: Operation, risk: Risk): string {
  const prose = typeof raw.description === "string" ? plainText(raw.description).replace(/\s+/g, " ").trim() : "";
  const short = prose.length > MAX_PROSE_CHARS ? `${prose.slice(0, MAX_PROSE_CHARS).toWellFormed()}…` : prose;
  return [`${key.slice(0, 400)}: ${summary}`, short !== summary && short, RISK_WORDS[risk]].filter(Boolean).join("\n");
}

/** Only those without which the operation cannot be called. */
function headersSchema({ parameters }: Operation): JsonObject | undefined {
  const names = parameters.filter((each) => (each.in === "header" || each.in === "cookie") && each.required)
    .map((each) => each.in === "cookie" ? "cookie" : each.name);
  const required = [...new Set(names)];
  const properties = Object.fromEntries(required.map((name) => [name, { type: "string" }]));
  return required.length ? { type: "object", properties, required } : undefined;
}

/** The tool that stands for an operation. `params` fills its path. */
export async function defineTool(catalog: Catalog, name: string, operation: Operation, risk: Risk): Promise<Tool> {
  const { method, summary, raw, document } = operation;
  const headers = headersSchema(operation);
  const properties = { ...await catalog.inputSchemas(operation), ...headers && { headers } };
  const required = Object.entries(properties).filter(([part, schema]) =>
    part === "body" ? resolveReference(document.spec, raw.requestBody).required === true : Boolean(schema.required)
  ).map(([part]) => part);
  const isRead = risk === "low";
  // A POST may as well be an update, so only one that is answered "Created" is known to add and no more.
  const onlyAdds = risk === "medium" && method === "POST" && isObject(raw.responses) && "201" in raw.responses;
  return {
    name,
    ...summary && { title: summary },
    description: descriptionOf(operation, risk),
    inputSchema: { type: "object", properties, ...required.length > 0 && { required } } as Tool["inputSchema"],
    annotations: {
      readOnlyHint: isRead,
      destructiveHint: !isRead && !onlyAdds,
      idempotentHint: isRead || method === "PUT" || method === "DELETE",
      openWorldHint: true,
    },
  };
}
