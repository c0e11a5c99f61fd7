import { distance } from "fastest-levenshtein";
import { splitPath } from "../../core/mod.ts";
import type { Operation } from "../types.ts";

const MAX_SEGMENTS = 12;
const GAP_COST = 0.7;

/** The operations that share a recognisable segment with the path, the most alike first. */
export function nearestOperations(operations: readonly Operation[], method: string, path: string): Operation[] {
  const typed = foldedSegments(path.replace(/[?#].*/s, "").slice(0, 500));
  return operations
    .map((operation) => ({ operation, template: foldedSegments(operation.path) }))
    .filter(({ template }) => template.some((known) => typed.some((segment) => unlikeness(segment, known) < 0.35)))
    .map(({ operation, template }) => ({
      operation,
      cost: alignmentCost(typed, template) + (operation.method === method ? 0 : 0.45),
    }))
    .sort((a, b) => a.cost - b.cost)
    .map(({ operation }) => operation);
}

function foldedSegments(path: string): string[] {
  return splitPath(path.toLowerCase()).slice(0, MAX_SEGMENTS);
}

function unlikeness(segment: string, known: string): number {
  return known.includes("{") ? 1 : distance(segment, known) / Math.max(segment.length, known.length);
}

function replacementCost(segment: string, known: string): number {
  if (known.includes("{")) return /[\d{:]/.test(segment) ? 0 : 0.6;
  return Math.min(1.5 * unlikeness(segment, known), 1.2);
}

/** Edit distance with whole segments as the letters. */
function alignmentCost(typed: string[], template: string[]): number {
  let above = Array.from({ length: template.length + 1 }, (_, index) => index * GAP_COST);
  for (const segment of typed) {
    const row = [above[0]! + GAP_COST];
    for (const [index, known] of template.entries()) {
      const skipped = Math.min(row[index]!, above[index + 1]!) + GAP_COST;
      row.push(Math.min(skipped, above[index]! + replacementCost(segment, known)));
    }
    above = row;
  }
  return above.at(-1)!;
}
