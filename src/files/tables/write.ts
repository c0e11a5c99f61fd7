import { extensionOf } from "../names.ts";
import type { SavedTable } from "./grid.ts";

/** The table in the format that its name ends with. `onGuard` is called for each formula that is made text. */
export async function* tableBytes(name: string, table: SavedTable, onGuard: () => void): AsyncGenerator<Uint8Array> {
  const extension = extensionOf(name);
  if (extension === "xlsx") yield* (await import("./xlsx_write.ts")).xlsxBytes(table);
  else yield* (await import("./csv.ts")).csvBytes(table, extension === "tsv" ? "\t" : ",", onGuard);
}
