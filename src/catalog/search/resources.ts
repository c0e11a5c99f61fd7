import { isSafeMethod, splitPath } from "../../core/mod.ts";
import type { Operation, Resource } from "../types.ts";

/** A prefix such as `/api/v1` leads to one word only, and a service has a large share of the API and no ids. */
function isPrefix(operations: readonly Operation[], depth: number, total: number): boolean {
  const next = new Set(operations.map(({ path }) => splitPath(path)[depth]));
  const areWords = [...next].every((segment) => segment && !segment.includes("{"));
  return operations.length > 1 && (areWords && (next.size === 1 || operations.length > total / 6));
}

/** The operations by the first part of their paths that names something. */
export function resourcesOf(all: readonly Operation[]): Resource[] {
  function split(operations: readonly Operation[], depth: number): Resource[] {
    const start = ({ path }: Operation) => `/${splitPath(path).slice(0, depth + 1).join("/")}`;
    return [...Map.groupBy(operations, start)].flatMap(([path, own]) =>
      isPrefix(own, depth + 1, all.length) ? split(own, depth + 1) : [{ path, operations: own.sort(plainestFirst) }]
    );
  }
  return split(all, 0).sort((a, b) => b.operations.length - a.operations.length);
}

function plainestFirst(a: Operation, b: Operation): number {
  const isRead = ({ method, summary }: Operation) => isSafeMethod(method) || /^list\b/i.test(summary);
  return Number(isRead(b)) - Number(isRead(a)) || a.path.length - b.path.length;
}
