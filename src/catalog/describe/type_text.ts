import { isObject, type JsonObject } from "../../core/mod.ts";
import { gist } from "../plain_text.ts";
import { listOf, textOf } from "../parse/references.ts";
import { alternativesOf, type Direction, type Field, fieldsOf, flatten, isBase64, isFile, typesOf } from "./schemas.ts";

export interface TypeStyle {
  direction: Direction;
  /** Levels of objects to spell out. */
  depth: number;
  /** The most fields, or values of an enum, to list. */
  width: number;
  /** The length of the comments on top-level fields; 0 for none. */
  commentChars: number;
  multipart?: boolean;
}

/** Past this no description fits anyway, and shared schemas would multiply without end. */
const MAX_NODES = 1000;

export function propertyName(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
}

/** A schema as a TypeScript type, with its references resolved. */
export function typeText(spec: JsonObject, root: unknown, style: TypeStyle): string {
  const ancestors = new Set<JsonObject>();
  let nodes = 0;

  function write(node: unknown, level: number): string {
    const schema = flatten(spec, node);
    if (ancestors.has(schema) || ancestors.size > 16 || ++nodes > MAX_NODES) {
      return typesOf(schema)[0] === "object" ? "object" : "unknown";
    }
    ancestors.add(schema);
    const text = [...new Set([...members(schema, level), ...schema.nullable === true ? ["null"] : []])].join(" | ");
    ancestors.delete(schema);
    return text || "unknown";
  }

  function members(schema: JsonObject, level: number): string[] {
    const values = "const" in schema ? [schema.const] : listOf(schema.enum);
    if (values.length > 0) return limited(values, (value) => JSON.stringify(value));
    const alternatives = limited(alternativesOf(schema), (alternative) => write(alternative, level))
      .filter((text) => text !== "unknown");
    if (alternatives.length === 0) return typesOf(schema).map((type) => writeType(type, schema, level));
    return schema.properties ? [`${writeObject(schema, level)} & (${alternatives.join(" | ")})`] : alternatives;
  }

  function limited<T>(items: T[], text: (item: T) => string): string[] {
    const more = items.length > style.width ? [`/* ${items.length - style.width} more */`] : [];
    return [...items.slice(0, style.width).map(text), ...more];
  }

  function writeType(type: string, schema: JsonObject, level: number): string {
    if (type === "object") return writeObject(schema, level);
    if (type === "array") {
      const item = write(schema.items, level);
      return /^\w+(\[\])*$/.test(item) || !/[|&]/.test(item) ? `${item}[]` : `Array<${item}>`;
    }
    if (isFile(schema)) {
      return style.multipart
        ? "{ filename: string; type: string; data: string | Uint8Array } | ReturnType<typeof files.ref>"
        : "string | Uint8Array";
    }
    if (isBase64(schema)) return "string /* base64 */";
    // An integer too large for a number reaches scripts as its digits.
    if (type === "integer") return schema.format === "int64" ? "number | string" : "number";
    return ["string", "number", "boolean", "null"].includes(type) ? type : "unknown";
  }

  function writeObject(schema: JsonObject, level: number): string {
    if (level >= style.depth) return "object";
    const fields = fieldsOf(spec, schema, style.direction);
    const others = schema.additionalProperties;
    const otherType = isObject(others) && fields.length === 0 ? write(others, level + 1) : "unknown";
    if (fields.length === 0) return otherType === "unknown" ? "object" : `Record<string, ${otherType}>`;
    const commented = level === 0 && style.commentChars > 0;
    const lines = limited(fields, (field) => {
      const text = `${propertyName(field.name)}${field.required ? "" : "?"}: ${write(field.schema, level + 1)}`;
      return commented ? text + comment(field) : text;
    });
    // A base with a discriminator stands for any of its kinds, which have further fields.
    const isBase = schema.discriminator && alternativesOf(schema).length === 0;
    if (others || (isBase && style.direction === "request")) lines.push("[other: string]: unknown");
    return commented ? `{\n${lines.map((line) => `  ${line}\n`).join("")}}` : `{ ${lines.join("; ")} }`;
  }

  function comment({ schema }: Field): string {
    const facts = [
      schema.deprecated === true && "deprecated",
      /^date/.test(textOf(schema.format)) && schema.format,
      schema.default !== undefined && `default ${JSON.stringify(schema.default).slice(0, 40)}`,
      typeof schema.maximum === "number" && `max ${schema.maximum}`,
    ].filter(Boolean).join(", ");
    const text = `${gist(textOf(schema.description), style.commentChars)} ${facts && `(${facts})`}`.trim();
    return text && ` // ${text}`;
  }

  return write(root, 0);
}
