// Not the `yaml` package, which takes nine times as long on a large document, nor js-yaml 5, which refuses a closing
// bracket under its key, as formatters write it.
// @ts-types="@types/js-yaml"
import { CORE_SCHEMA, load, Type, YAMLException } from "js-yaml";

const MAX_GROWTH_CHARS = 16_000_000;
const NODE_CHARS = 4;

// The default schema has merge keys too, but it turns dates into objects.
const MERGE_KEY = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });
const OPTIONS = { schema: CORE_SCHEMA.extend({ implicit: [MERGE_KEY] }), maxTotalMergeKeys: 1_000_000 };

/** Returns a tree that `JSON.stringify` accepts, or throws a `SyntaxError` that names the place. */
export function parseYaml(text: string): unknown {
  try {
    const value = load(text, OPTIONS);
    checkAliases(value, 2 * text.length + MAX_GROWTH_CHARS);
    return value;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const place = error.mark ? ` at line ${error.mark.line + 1}, column ${error.mark.column + 1}` : "";
    throw new SyntaxError(`invalid YAML${place}: ${error.reason}`);
  }
}

/** An alias loads as a shared object. This weighs what they would all expand to, without expanding them. */
function checkAliases(root: unknown, maxChars: number): void {
  /** `undefined` for one that is still being weighed. */
  const weights = new Map<object, number | undefined>();
  const keys: string[] = [];
  function weigh(node: unknown): number {
    if (typeof node !== "object" || node === null) return NODE_CHARS + String(node).length;
    if (weights.has(node)) {
      const known = weights.get(node);
      if (known !== undefined) return known;
      throw new SyntaxError(`the alias at ${keys.join(" > ")} is inside its own anchor; use $ref for a cycle`);
    }
    weights.set(node, undefined);
    let chars = NODE_CHARS;
    for (const [key, value] of Object.entries(node)) {
      keys.push(key);
      chars += key.length + weigh(value);
      if (chars > maxChars) {
        throw new SyntaxError(`the aliases at ${keys.join(" > ")} make it grow by over ${MAX_GROWTH_CHARS / 1e6} MB`);
      }
      keys.pop();
    }
    weights.set(node, chars);
    return chars;
  }
  weigh(root);
}
