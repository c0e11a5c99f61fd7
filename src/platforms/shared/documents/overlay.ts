/** See https://spec.openapis.org/overlay/v1.1.0. */
import { basename } from "node:path";
import { exec, type JsonValue } from "jsonpath-rfc9535";
import { decodeLoosely, isObject, type JsonObject, messageOf, METHODS } from "../../../core/mod.ts";
import { objectAt } from "../values.ts";

interface Target {
  source: string;
  spec: JsonObject;
}

interface Match {
  holder: JsonObject;
  key: string;
}

const ACTION_KEYS = ["target", "description", "update", "copy", "remove"];

/** Objects are merged, lists are added to, and anything else is replaced. */
function merged(present: unknown, update: unknown): unknown {
  if (Array.isArray(present)) present.push(...[structuredClone(update)].flat());
  else if (isObject(present) && isObject(update)) {
    for (const [key, value] of Object.entries(update)) {
      present[key] = merged(Object.hasOwn(present, key) ? present[key] : undefined, value);
    }
  } else return structuredClone(update);
  return present;
}

function select(spec: JsonObject, expression: unknown): Match[] {
  const found = new Map<string, Match>();
  try {
    exec(spec as JsonValue, String(expression).trim(), (_value, path) => {
      // The library escapes names as in a normalized path, which is JSON's way but for quotes.
      const names = path.map((name) => JSON.parse(`"${String(name).replaceAll("\\'", "'").replaceAll('"', '\\"')}"`));
      const keys = ["spec", ...names];
      const holder = keys.slice(0, -1).reduce((node, key) => node[key], { spec });
      found.set(JSON.stringify(keys), { holder, key: keys.at(-1) });
    });
  } catch (error) {
    const example = "such as $.paths['/orders'].get";
    throw new Error(`${JSON.stringify(expression)} is not a JSONPath ${example} (${messageOf(error).slice(0, 200)})`);
  }
  return [...found.values()];
}

/** Returns whether the target selected anything. */
function act({ target, update, copy, remove }: JsonObject, spec: JsonObject): boolean {
  const matches = select(spec, target);
  if (remove) {
    // From the end, so that the earlier items of a list keep their places.
    for (const { holder, key } of matches.toSorted((a, b) => (Number(b.key) || 0) - (Number(a.key) || 0))) {
      if (Array.isArray(holder)) holder.splice(Number(key), 1);
      else delete holder[key];
    }
  } else if (matches.length > 0) {
    const sources = copy === undefined ? [update] : select(spec, copy).map(({ holder, key }) => holder[key]);
    if (sources.length !== 1) throw new Error(`"copy" selects ${sources.length} nodes, and must select one`);
    const value = structuredClone(sources[0]);
    for (const { holder, key } of matches) {
      if (isObject(holder[key]) && !isObject(value)) throw new Error("an object can only be updated with an object");
      holder[key] = merged(holder[key], value);
    }
  }
  return matches.length > 0;
}

function checkAction(action: unknown): asserts action is JsonObject {
  if (!isObject(action) || typeof action.target !== "string") throw new Error('it has no "target"');
  const stray = Object.keys(action).find((key) => !ACTION_KEYS.includes(key) && !/^x-(?!mc8yp)/i.test(key));
  if (stray) throw new Error(`"${stray}" is none of ${ACTION_KEYS.join(", ")}; is it meant to be under "update"?`);
  if (typeof (action.remove ?? false) !== "boolean") throw new Error('"remove" must be true or false');
  if (!action.remove && (action.update ?? action.copy ?? null) === null) {
    throw new Error('it has no "update" or "remove"');
  }
}

/** Changes the documents in place: the one that the overlay extends, or else all. Returns remarks, and throws reasons. */
export function applyOverlay(overlay: unknown, documents: readonly Target[]): string[] {
  if (!isObject(overlay) || !/^1(\.|$)/.test(String(overlay.overlay).trim()) || !Array.isArray(overlay.actions)) {
    throw new Error('it needs "overlay": "1.0.0" and a list of "actions" at the top');
  }
  const extended = documents.filter(({ source }) => basename(source) === basename(decodeLoosely(`${overlay.extends}`)));
  if (overlay.extends && documents.length > 1 && extended.length === 0) {
    throw new Error(`it extends ${overlay.extends}, which is none of the documents`);
  }
  return overlay.actions.flatMap((action: unknown, index) => {
    try {
      checkAction(action);
      if ((extended.length ? extended : documents).map(({ spec }) => act(action, spec)).includes(true)) return [];
      const problem = `the target ${action.target} selects nothing`;
      // The standard lets that pass, but here an operation would be left without its guard.
      if (action.remove || /"x-mc8yp-/i.test(JSON.stringify(action))) throw new Error(problem);
      return `in action ${index + 1}, ${problem}`;
    } catch (error) {
      throw new Error(`in action ${index + 1}, ${messageOf(error)}`);
    }
  });
}

const operationsIn = (spec: JsonObject): [path: string, method: string][] =>
  Object.entries(objectAt(spec, "paths")).flatMap(([path, item]) =>
    METHODS.map((method) => method.toLowerCase()).filter((method) => method in objectAt(item))
      .map((method): [string, string] => [path, method])
  );

/**
 * Call the result after the overlays. An operation that they have removed would run as an undocumented one, without the
 * guards that its description gave it, so it comes back as excluded.
 */
export function watchRemovals(spec: JsonObject): () => void {
  const published = operationsIn(spec);
  const routeOf = (operation: string[]) => String(operation).replace(/\{[^}]*\}/g, "{}");
  return () => {
    const kept = new Set(operationsIn(spec).map(routeOf));
    for (const [path, method] of published.filter((operation) => !kept.has(routeOf(operation)))) {
      merged(spec, { paths: { [path]: { [method]: { "x-mc8yp-exclude": true } } } });
    }
  };
}
