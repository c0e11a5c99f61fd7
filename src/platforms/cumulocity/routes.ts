import { type ApiRequest, PathTable, segmentsOf } from "../../core/mod.ts";
import type { Reading } from "../platform.ts";

export { bodyOf, listAt, textAt, valueAt } from "../shared/values.ts";

/** Values filed under keys such as `PUT,DELETE /alarm/alarms/{id}`, found in any letter case. HEAD counts as GET. */
export class Routes<T> {
  readonly #entries: Record<string, T>;
  #table?: PathTable<T>;

  /** A key may offer alternatives for a segment, as in `/inventory/managedObjects/{id}/childAssets|childDevices`. */
  constructor(entries: Record<string, T>) {
    this.#entries = entries;
  }

  /** On first use, since most tables are never needed for a read. */
  #build(): PathTable<T> {
    const table = new PathTable<T>({ ignoreCase: true });
    for (const [key, value] of Object.entries(this.#entries)) {
      const [methods = "", path = ""] = key.split(" ");
      const templates = path.split("/").reduce(
        (heads, segment) => heads.flatMap((head) => segment.split("|").map((choice) => `${head}/${choice}`)),
        [""],
      );
      for (const method of methods.split(",")) {
        for (const template of templates) table.add(method, template, value);
      }
    }
    return table;
  }

  find({ method, path }: Pick<ApiRequest, "method" | "path">, reading: Reading = segmentsOf(path)): T | undefined {
    return (this.#table ??= this.#build()).find(method === "HEAD" ? "GET" : method, reading);
  }
}

export function routeSet(...keys: string[]): Routes<true> {
  return new Routes(Object.fromEntries(keys.map((key) => [key, true as const])));
}

export const OBJECTS = "/inventory/managedObjects";
export const CHILDREN = `${OBJECTS}/{id}/childAdditions|childAssets|childDevices`;
export const OPERATIONS = "/devicecontrol/operations";
export const DTM = "/service/dtm";

export function objectPath(id: string): string {
  return `${OBJECTS}/${encodeURIComponent(id)}`;
}
