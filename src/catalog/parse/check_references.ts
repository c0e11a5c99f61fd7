import type { JsonObject } from "../../core/mod.ts";
import { faultIn } from "./operations.ts";
import { keysOf, targetOfReference } from "./references.ts";

interface Place {
  node: object;
  key: string;
  parent?: Place;
}

/** Keys whose values are data or side matter, where `$ref` is nothing that an operation needs. */
const UNNEEDED = /^(x-|(examples?|default|enum|const|links|callbacks)$)/;
/** Objects whose keys are names that the author chose. */
const NAMED = /^(properties|responses|headers)$/;

/** Whether an operation can need what is under this key of an object, which is itself under `parentKey`. */
export const isNeeded = (key: string, parentKey: string): boolean => !UNNEEDED.test(key) || NAMED.test(parentKey);

/** Every `$ref` node that an operation leads to, and a sentence for each part that cannot be read. */
export function checkReferences(spec: JsonObject): { references: Set<JsonObject>; faults: string[] } {
  const references = new Set<JsonObject>();
  const followed = new Set<string>();
  const faults: string[] = [];
  // A list, not recursion: chains of schemas can be thousands long.
  const pending: Place[] = [];
  const visit = (node: unknown, key: string, parent?: Place) => {
    if (typeof node === "object" && node !== null) pending.push({ node, key, parent });
  };
  visit(spec.paths, "paths");
  for (let place = pending.pop(); place; place = pending.pop()) {
    const node = place.node as JsonObject;
    for (const key in node) if (typeof node[key] === "object" && isNeeded(key, place.key)) visit(node[key], key, place);
    const reference = node.$ref;
    if (typeof reference === "string") {
      references.add(node);
      if (followed.has(reference)) continue;
      followed.add(reference);
      visit(targetOfReference(spec, reference), keysOf(reference).join(" > "));
    }
    const fault = faultIn(spec, node);
    if (fault) faults.push(`at ${keysTo(place).join(" > ")}, ${fault}`);
  }
  return { references, faults };
}

function keysTo(place: Place): string[] {
  const keys: string[] = [];
  for (let step: Place | undefined = place; step; step = step.parent) keys.unshift(step.key);
  return keys;
}
