import { distance } from "fastest-levenshtein";
import { InvalidRules, parsePolicy, type Policy } from "../../gate/mod.ts";
import { TOOL_SETS, type ToolSet } from "../../mcp/mod.ts";

/** Each setting's header, without `mc8yp-`, and then its other query parameters. */
const SPELLINGS = {
  restrict: ["restriction", "restrict", "r"],
  allow: ["allow", "allowed", "a"],
  disable: ["openapi-disabled"],
  noMcp: ["no-mcp"],
  readOnly: ["read-only"],
  allowWrites: ["allow-writes"],
};
const OPERATOR_ONLY = ["pre-approve", "allow-secrets"];
const HEADER_PREFIX = "mc8yp-";

const bare = (name: string): string => name.toLowerCase().replace(/[-_]|\[\]$/g, "");
const SETTINGS = new Map(
  Object.entries(SPELLINGS).flatMap(([setting, names]) => names.map((name) => [bare(name), setting])),
);

/**
 * The policy that a connection asks for in its headers and, when given, its query parameters.
 * Throws `InvalidRules`, also for a misspelt setting: a limit that is dropped would leave the connection open.
 */
export function connectionPolicy(headers: Headers, parameters?: URLSearchParams): Policy {
  const given: [name: string, values: string[]][] = [...parameters ?? []].map(([name, value]) => [name, [value]]);
  for (const [name, value] of headers) {
    if (!name.startsWith(HEADER_PREFIX)) continue;
    const values = value.split(",").filter((part) => part.trim());
    given.push([name.slice(HEADER_PREFIX.length), values.length ? values : [""]]);
  }
  const values: Record<string, string[]> = {};
  for (const [name, parts] of given) {
    const setting = SETTINGS.get(bare(name));
    if (setting) (values[setting] ??= []).push(...parts);
    else refuseIfMeant(name);
  }
  const isOn = (setting: "readOnly" | "allowWrites"): boolean[] =>
    (values[setting] ?? []).map((value) => {
      if (/^\s*(|true|1|yes|on|false|0|no|off)\s*$/i.test(value)) return !/f|0|no/i.test(value);
      throw new InvalidRules([{
        rule: `${SPELLINGS[setting][0]}=${value}`,
        reason: "the value must be true or false",
      }]);
    });
  const allowWrites = isOn("allowWrites");
  return parsePolicy("this connection", {
    ...values,
    readOnly: isOn("readOnly").includes(true),
    allowWrites: allowWrites.length > 0 && !allowWrites.includes(false),
  });
}

/** The tools that a connection asks for, if it does. Throws `InvalidRules`. */
export function connectionTools(headers: Headers, parameters: URLSearchParams): ToolSet | undefined {
  const given = [...parameters].find(([name]) => bare(name) === "tools")?.[1] ?? headers.get(`${HEADER_PREFIX}tools`);
  if (given === null) return undefined;
  const tools = TOOL_SETS.find((each) => each === given.trim().toLowerCase());
  if (tools) return tools;
  throw new InvalidRules([{ rule: `tools=${given}`, reason: `the value must be ${TOOL_SETS.join(" or ")}` }]);
}

function refuseIfMeant(name: string): void {
  const typed = bare(name).slice(0, 40);
  if (OPERATOR_ONLY.some((each) => bare(each) === typed)) {
    throw new InvalidRules([{ rule: name, reason: "only the operator can set this, with a flag" }]);
  }
  const meant = typed === "disableopenapi"
    ? "openapi-disabled"
    : Object.values(SPELLINGS).flat().find((each) => each.length > 1 && distance(typed, bare(each)) <= 2);
  if (meant) throw new InvalidRules([{ rule: name, reason: `there is no such setting; the nearest is "${meant}"` }]);
}
