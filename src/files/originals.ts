/** A table that a script has saved is known by its digest, so that scripts and platforms get what was put in. */
import { createHash } from "node:crypto";
import { savedTableAt, type Store } from "../store/mod.ts";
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
  if (!saved) return file;
  const digest = createHash("sha256");
  for await (const chunk of file.read()) {
    signal.throwIfAborted();
    digest.update(chunk);
  }
  if (digest.digest("hex") !== saved.sha256) return file;
  return { ...isCsvName(file.name) ? restored(file) : file, savedFrom: saved.made_from };
}
