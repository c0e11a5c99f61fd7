import { basename } from "node:path";
import { counted, oneLine } from "../../core/mod.ts";
import type { ApiDocument } from "../../catalog/mod.ts";

/** A whole document: what it took from other files is in it, and its overlays are applied. */
export interface DocumentFile {
  /** The file's path or the URL, for messages. */
  source: string;
  bytes: Uint8Array;
  /** What the operator should know of how it was read. */
  remarks?: string[];
}

export const EXTENSION = /\.(json|ya?ml)$/i;
const SHOWN_FAULTS = 5;

/** What could not be read of the documents, which are in the order of their files. */
export function noticeOn(files: readonly DocumentFile[], documents: readonly ApiDocument[]): string | undefined {
  const lines = files.flatMap(({ source, remarks = [] }, index) => {
    const faults = documents[index]?.faults ?? [];
    const heading = `${counted(faults.length, "part")} of ${source} cannot be read, and the rest is used:`;
    return [...faults.length ? [heading, ...faults.slice(0, SHOWN_FAULTS)] : [], ...remarks.slice(0, SHOWN_FAULTS)];
  });
  return lines.map((line) => oneLine(line, 500)).join("\n") || undefined;
}

/** Each file's name as a family: lower case, without its extension, and numbered where an earlier one has it. */
export function familyNames(files: readonly DocumentFile[], taken: readonly string[] = []): string[] {
  const used = new Set(taken);
  return files.map(({ source }) => {
    const stem = basename(source.replace(/^(https?:[^?#]*).*/is, "$1")).replace(EXTENSION, "").toLowerCase();
    let name = stem;
    for (let number = 2; used.has(name); number++) name = `${stem}-${number}`;
    used.add(name);
    return name;
  });
}
