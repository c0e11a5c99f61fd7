import type { CatalogHints, Operation } from "../types.ts";

/** The source of a call to the operation. `options` are those besides method and path, such as `query: { a: 1 }`. */
export function callText(operation: Operation, hints: CatalogHints, options: string[]): string {
  const { method, path } = operation;
  const all = [...method === "GET" ? [] : [`method: "${method}"`], `path: ${JSON.stringify(path)}`, ...options].join(
    ", ",
  );
  return hints.isCollection?.(operation)
    ? `await ${hints.client}.paginate({ ${all}, limit: 100 }).toArray()`
    : `await ${hints.client}.request({ ${all} })`;
}
