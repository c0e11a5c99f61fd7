import { upgradeFromTwoToThree } from "@scalar/openapi-upgrader/2.0-to-3.0";
import { isObject, type JsonObject } from "../../core/mod.ts";

const STYLES: Record<string, string> = { ssv: "spaceDelimited", pipes: "pipeDelimited", tsv: "tabDelimited" };

function prepared(key: string, node: JsonObject | null): unknown {
  // The converter refuses a whole document for one parameter without a place. This way only its operation is lost.
  if (key === "parameters" && Array.isArray(node)) {
    return node.filter(isObject).map((each) => each.$ref ? each : { ...each, in: each.in || "?" });
  }
  // It drops the separators that OpenAPI 3 has no name for, and Swagger's default for a form's lists.
  if (node?.type !== "array" || typeof node.in !== "string") return node;
  if (node.in === "formData") return { collectionFormat: "csv", ...node };
  const style = STYLES[String(node.collectionFormat)];
  return style ? { ...node, style, explode: false } : node;
}

/** A Swagger 2 document as OpenAPI 3. */
export function fromSwagger(spec: JsonObject): JsonObject {
  // The converter works in place, so it must not meet one object twice, as it would through a YAML alias.
  const copy = JSON.parse(JSON.stringify(spec, prepared));
  return upgradeFromTwoToThree({ ...copy, swagger: "2.0" }) as JsonObject;
}
