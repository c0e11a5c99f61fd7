import type { JsonObject } from "../../core/mod.ts";
import { PARAMETER_PLACES } from "./operations.ts";
import { keysOf, targetOfReference } from "./references.ts";

interface Place {
  node: object;
  key: string;
  parent?: Place;
}

/** Keys whose values are data or side matter, where `$ref` is nothing that an operation needs. */
const UNNEEDED = /^(x-|(examples?|default|enum|const|links|callbacks)$)/;
/** Objects whose keys are names that the author chose. */
const NAMED = /^(properties|responses)$/;

/**
 * Returns every `$ref` node that an operation leads to.
 * Throws a `SyntaxError` for one that leaves the document or points to nothing, and for a parameter that
 * would go unnoticed because its `in` is unknown.
 */
export function checkReferences(spec: JsonObject): Set<JsonObject> {
  const references = new Set<JsonObject>();
  const followed = new Set<string>();
  // A list, not recursion: chains of schemas can be thousands long.
  const pending: Place[] = [];
  const visit = (node: unknown, key: string, parent?: Place) => {
    if (typeof node === "object" && node !== null) pending.push({ node, key, parent });
  };
  visit(spec.paths, "paths");
  for (let place = pending.pop(); place; place = pending.pop()) {
    const node = place.node as JsonObject;
    for (const key in node) {
      if (typeof node[key] !== "object") continue;
      if (!UNNEEDED.test(key) || NAMED.test(place.key)) visit(node[key], key, place);
    }
    if (typeof node.in === "string" && !PARAMETER_PLACES.some((known) => known === node.in)) {
      throw refusal(place, `"in": ${JSON.stringify(node.in)}`, `is none of ${PARAMETER_PLACES.join(", ")}`);
    }
    const reference = node.$ref;
    if (typeof reference !== "string") continue;
    references.add(node);
    if (followed.has(reference)) continue;
    followed.add(reference);
    const subject = `the reference ${JSON.stringify(reference)}`;
    const target = targetOfReference(spec, reference);
    if (!reference.startsWith("#")) {
      throw refusal(place, subject, "leads to another file or URL, which is never read; bundle the document");
    }
    if (reference.startsWith("#/") && target === undefined) throw refusal(place, subject, "points to nothing");
    visit(target, keysOf(reference).join(" > "));
  }
  return references;
}

function refusal(place: Place, subject: string, reason: string): SyntaxError {
  const keys: string[] = [];
  for (let step: Place | undefined = place; step; step = step.parent) keys.unshift(step.key);
  return new SyntaxError(`${subject} at ${keys.join(" > ")} ${reason}`);
}
