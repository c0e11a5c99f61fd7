import { hash } from "node:crypto";
import { splitPath } from "../../core/mod.ts";
import type { Operation } from "../../catalog/mod.ts";

/** Cursor allows 60 characters for the server's name and the tool's together. */
const MAX_NAME_CHARS = 52;
const DIGEST_CHARS = 8;

/** The method, the path's fixed segments, and the placeholders that end it. Operation ids are too often missing or `list_15`. */
function wordsOf({ method, path }: Operation): string[] {
  const segments = splitPath(path);
  const isFixed = (segment: string): boolean => !/^\{[^}]*\}$/.test(segment);
  const last = segments.slice(segments.findLastIndex(isFixed) + 1);
  return [method.toLowerCase(), ...segments.filter(isFixed), ...last.length ? ["by", ...last] : []]
    .flatMap((word) => word.match(/[A-Za-z\d]+/g) ?? []);
}

/** Drops words from the front of the path, whose end says most. */
function withDigest(operation: Operation): string {
  const [method, ...words] = wordsOf(operation);
  const room = MAX_NAME_CHARS - DIGEST_CHARS - 1;
  const joined = (): string => [method, ...words].join("_");
  while (words.length > 1 && joined().length > room) words.shift();
  return `${joined().slice(0, room)}_${hash("sha256", operation.key).slice(0, DIGEST_CHARS)}`;
}

/**
 * Each operation by its tool's name, such as `get_alarm_alarms_by_id`. A name that would be shared belongs to nobody,
 * so that no name comes to mean another operation when the documents are reordered.
 */
export function nameOperations(operations: readonly Operation[]): Map<string, Operation> {
  const plainName = (operation: Operation): string => wordsOf(operation).join("_");
  const alike = Map.groupBy(operations, (operation) => plainName(operation).toLowerCase());
  return new Map(operations.map((operation) => {
    const name = plainName(operation);
    const isUsable = name.length <= MAX_NAME_CHARS && alike.get(name.toLowerCase())!.length === 1;
    return [isUsable ? name : withDigest(operation), operation];
  }));
}
