import { basename } from "node:path";
import { isObject, type JsonObject, messageOf } from "../../../core/mod.ts";
import { isNeeded, keysOf, referenceTo, targetOfReference } from "../../../catalog/mod.ts";
import { EXTENSION } from "../document_files.ts";
import { objectAt } from "../values.ts";

export interface Parts {
  /** Where the part of a reference before its `#` leads. */
  locate(reference: string, from: string): Promise<string>;
  read(location: string): Promise<unknown>;
}

interface Position {
  /** The file that the node is in. */
  file: string;
  keys: string[];
  isSchema: boolean;
  /** What is being copied in, further up. */
  trail: string[];
}

const MAX_NODES = 2_000_000;

const startsSchema = (keys: string[]): boolean =>
  keys.at(-1) === "schema" || (keys.length === 2 && keys[0] === "definitions") ||
  (keys.length === 3 && keys[0] === "components" && keys[1] === "schemas");

/**
 * A copy of the document with all that it takes from other files. Schemas join its own, since they can form circles;
 * anything else takes the place of its reference. A reference that cannot be followed stays, and `remarks` says why.
 */
export async function bundle(tree: JsonObject, root: string, parts: Parts) {
  const home = tree.swagger ? ["definitions"] : ["components", "schemas"];
  const remarks = new Set<string>();
  const joined = new Map<string, { name: string; node: unknown; file: string }>();
  const names = new Set<string>();
  const locations = new Map<string, Promise<string>>();
  let nodes = 0;

  async function find(reference: string, from: string) {
    const [address = "", pointer = ""] = reference.split("#");
    try {
      const located = () => locations.getOrInsertComputed(`${from} ${address}`, () => parts.locate(address, from));
      const file = address ? await located() : from;
      const whole = file === root ? tree : await parts.read(file);
      return { file, pointer, node: pointer.length > 1 ? targetOfReference(objectAt(whole), `#${pointer}`) : whole };
    } catch (error) {
      remarks.add(`${address} was not read: ${messageOf(error)}`);
    }
  }

  async function follow(reference: string, beside: JsonObject, at: Position): Promise<unknown> {
    const found = await find(reference, at.file);
    if (found?.file === root) return { $ref: `#${found.pointer}`, ...beside };
    const id = `${found?.file}#${found?.pointer}`;
    if (found?.node === undefined || at.trail.includes(id)) {
      // By itself, another file's pointer could find something else in this document.
      return { $ref: reference.startsWith("#") ? basename(at.file) + reference : reference, ...beside };
    }
    const { file, pointer, node } = found;
    if (!at.isSchema) {
      const copied = await copy(node, { ...at, file, trail: [...at.trail, id] });
      return isObject(copied) ? { ...copied, ...beside } : copied;
    }
    const { name } = joined.getOrInsertComputed(id, () => {
      const stem = `${basename(file).replace(EXTENSION, "")}.${keysOf(`#${pointer}`).at(-1) ?? "schema"}`;
      let name = stem;
      for (let number = 2; names.has(name) || name in objectAt(tree, ...home); number++) name = `${stem}-${number}`;
      names.add(name);
      return { name, node, file };
    });
    return { $ref: referenceTo([...home, name]), ...beside };
  }

  async function copy(node: unknown, at: Position): Promise<unknown> {
    if (++nodes > MAX_NODES) throw new Error("its references make it too large");
    const entries: [string, unknown][] = [];
    for (const [key, value] of Object.entries(node ?? {})) {
      const keys = [...at.keys, key];
      if (typeof value !== "object" || value === null) entries.push([key, value]);
      else if (!isNeeded(key, at.keys.at(-1) ?? "")) entries.push([key, JSON.parse(JSON.stringify(value))]);
      else entries.push([key, await copy(value, { ...at, keys, isSchema: at.isSchema || startsSchema(keys) })]);
    }
    if (!isObject(node)) return Array.isArray(node) ? entries.map(([, value]) => value) : node;
    const { $ref, ...beside } = Object.fromEntries(entries);
    return typeof $ref === "string" ? follow($ref, beside, at) : Object.fromEntries(entries);
  }

  const spec = await copy(tree, { file: root, keys: [], isSchema: false, trail: [] }) as JsonObject;
  // The map grows while it is walked.
  for (const { name, node, file } of joined.values()) {
    const schemas = home.reduce((holder, key) => (holder[key] ??= {}) as JsonObject, spec);
    schemas[name] = await copy(node, { file, keys: [...home, name], isSchema: true, trail: [] });
  }
  return { spec, remarks: [...remarks] };
}
