/** A table that a script has saved is known by its digest, so that scripts and platforms get what was put in. */
import { savedTableAt, type Store } from "../store/mod.ts";
import { digestOf } from "./chunks.ts";
import { extensionOf } from "./names.ts";
import type { FoundFile } from "./space.ts";
import { forPrograms } from "./tables/guards.ts";

export const isCsvName = (name: string): boolean => /^[ct]sv$/.test(extensionOf(name));
export const isTableName = (name: string): boolean => isCsvName(name) || extensionOf(name) === "xlsx";

/** A CSV without what was added for spreadsheet programs. `bytes` is then only an upper bound. */
export const restored = (file: FoundFile): FoundFile => ({ ...file, read: () => forPrograms(file.read()) });

/** A file that came from elsewhere, or that anyone has changed since, stays exactly as it is. */
export async function originalOf(store: Store, file: FoundFile, signal: AbortSignal): Promise<FoundFile> {
  const saved = isTableName(file.name) && await savedTableAt(store, file.source);
  if (!saved || await digestOf(file.read(), signal) !== saved.sha256) return file;
  return { ...isCsvName(file.name) ? restored(file) : file, savedFrom: saved.made_from };
}
