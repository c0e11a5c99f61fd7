import { isJsonType, type JsonObject } from "../../core/mod.ts";
import { exampleCall } from "./example_call.ts";
import { requestContent, responseContent } from "../parse/operations.ts";
import { cutToTokens, estimateTokens, gist } from "../plain_text.ts";
import { objectOf, textOf } from "../parse/references.ts";
import { flatten, parametersIn, parametersSchema, preferredMedia } from "./schemas.ts";
import { type TypeStyle, typeText } from "./type_text.ts";
import type { CatalogHints, Operation, OperationAccess } from "../types.ts";

const MAX_TOKENS = 1400;

/** From the fullest to the barest. What a caller must send is given up last. */
const DETAILS = [
  { proseChars: 600, commentChars: 200, inputDepth: 4, resultDepth: 3, width: 60 },
  { proseChars: 400, commentChars: 120, inputDepth: 3, resultDepth: 3, width: 60 },
  { proseChars: 300, commentChars: 90, inputDepth: 3, resultDepth: 2, width: 60 },
  { proseChars: 200, commentChars: 50, inputDepth: 2, resultDepth: 2, width: 60 },
  { proseChars: 200, commentChars: 0, inputDepth: 2, resultDepth: 2, width: 60 },
  { proseChars: 200, commentChars: 0, inputDepth: 2, resultDepth: 1, width: 60 },
  { proseChars: 100, commentChars: 0, inputDepth: 1, resultDepth: 1, width: 60 },
  { proseChars: 0, commentChars: 0, inputDepth: 1, resultDepth: 1, width: 20 },
];
type Detail = typeof DETAILS[number];

const PARAMETER_TYPES = [["Params", "path"], ["Query", "query"], ["Headers", "header"]] as const;

/** The fullest description of the operation that stays under 1,500 tokens. */
export function describe(operation: Operation, access: OperationAccess, hints: CatalogHints, withTypes = true): string {
  const roles = hints.roles?.(operation);
  const advice = [
    `Risk: ${access.risk}${access.allowed ? "" : ". Blocked by this connection's policy"}`,
    roles && `Roles (a hint): ${gist(roles, 300)}`,
    ...(hints.traps?.(operation) ?? []).map((trap) => `Trap: ${trap}`),
    `Call: ${hints.example?.(operation) ?? exampleCall(operation, hints)}`,
  ];
  const { key, summary, raw } = operation;
  const title = `${key}${summary && `: ${summary}`}${raw.deprecated === true ? " (deprecated)" : ""}`;
  let text = "";
  for (const detail of DETAILS) {
    const types = withTypes ? [...inputTypes(operation, detail), resultType(operation, detail, hints)] : [];
    text = [title, prose(operation, detail), ...advice, ...types].filter(Boolean).join("\n");
    if (estimateTokens(text) <= MAX_TOKENS) break;
  }
  return cutToTokens(text, MAX_TOKENS);
}

function prose({ raw, summary }: Operation, { proseChars }: Detail): string {
  // A <section> is an aside, such as a list of roles.
  const text = gist(textOf(raw.description).replace(/<section>[^]*?(<\/section>|$)/g, ""), proseChars);
  return text.replace(/\.$/, "") === summary.replace(/\.$/, "") ? "" : text;
}

function inputTypes(operation: Operation, { inputDepth, width, commentChars }: Detail): string[] {
  const { spec } = operation.document;
  const style: TypeStyle = { direction: "request", depth: inputDepth, width, commentChars };
  const parameters = PARAMETER_TYPES.flatMap(([name, place]) => {
    const found = parametersIn(operation, place);
    return found.length > 0 ? `type ${name} = ${typeText(spec, parametersSchema(found), style)}` : [];
  });
  const content = requestContent(operation);
  const first = preferredMedia(content)?.type;
  if (first === undefined) return parameters;
  const typesByShape = Map.groupBy(
    new Set([first, ...Object.keys(content)]),
    (type) => typeText(spec, schemaOf(content, type), { ...style, multipart: type.startsWith("multipart/") }),
  );
  const bodies = [...typesByShape].slice(0, 4).map(([shape, [type]], index) => {
    const isPlain = typesByShape.size === 1 && isJsonType(type);
    return `type Body${index === 0 ? "" : index + 1} = ${shape}${isPlain ? "" : ` // ${type}`}`;
  });
  return [...parameters, ...bodies];
}

function resultType(operation: Operation, { resultDepth, width }: Detail, hints: CatalogHints): string {
  const { spec } = operation.document;
  const content = responseContent(operation);
  const preferred = preferredMedia(content);
  if (!preferred) return "The document describes no response body.";
  const whole = schemaOf(content, preferred.type);
  const payload = hints.payloadField?.(operation);
  const schema = (payload && objectOf(flatten(spec, whole).properties)[payload]) || whole;
  const shape = typeText(spec, schema, { direction: "response", depth: resultDepth, width, commentChars: 0 });
  const others = Object.keys(content).filter((type) => !isJsonType(type) && type !== "*/*").slice(0, 5);
  const remarks = [
    hints.isCollection?.(operation) && "one page; paginate yields the elements of its list",
    others.length > 0 && `${isJsonType(preferred.type) ? "also " : ""}served as ${others.join(", ")}`,
  ].filter(Boolean).join("; ");
  return `type Result = ${shape}${remarks && ` // ${remarks}`}`;
}

function schemaOf(content: JsonObject, type: string): unknown {
  return objectOf(content[type]).schema;
}
