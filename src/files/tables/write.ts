import { extensionOf } from "../names.ts";
import { delimiterFor, type SavedTable } from "./grid.ts";
import { forSpreadsheets } from "./guards.ts";

/** The table in the format that its name ends with. `onGuard` is called for each formula that is made text. */
export async function* tableBytes(name: string, table: SavedTable, onGuard: () => void): AsyncGenerator<Uint8Array> {
  if (extensionOf(name) === "xlsx") return yield* (await import("./xlsx_write.ts")).xlsxBytes(table);
  const delimiter = delimiterFor(name);
  yield* forSpreadsheets((await import("./csv.ts")).csvBytes(table, delimiter), onGuard, delimiter);
}
