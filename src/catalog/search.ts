import MiniSearch from "minisearch";
import type { Lore, Operation } from "./types.ts";
import { termsOf } from "./words.ts";

export function indexOperations(operations: readonly Operation[], lore: Lore): (words: string) => Operation[] {
  const index = new MiniSearch({ fields: ["text"], tokenize: termsOf });
  index.addAll(operations.map((operation, id) => ({
    id,
    text: `${operation.key} ${operation.summary} ${lore.purposes?.(operation) ?? ""}`,
  })));
  return (words) => index.search(words.slice(0, 500)).map(({ id }) => operations[id]!);
}
