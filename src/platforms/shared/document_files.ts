import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { Failure, messageOf } from "../../core/mod.ts";

export interface DocumentFile {
  /** The file's path, for messages. */
  source: string;
  bytes: Uint8Array;
}

const EXTENSION = /\.(json|ya?ml)$/i;
const MAX_DOCUMENT_MB = 64;

/** Each path is a file, or a folder whose JSON and YAML files are taken in order of name. Throws `INVALID`. */
export async function readDocumentFiles(paths: readonly string[]): Promise<DocumentFile[]> {
  return (await Promise.all([...new Set(paths)].map(filesAt))).flat();
}

async function filesAt(path: string): Promise<DocumentFile[]> {
  try {
    if (/^https?:\/\//i.test(path)) throw new Error("documents are never fetched; save it and give the file");
    const found = await stat(path);
    if (found.size > MAX_DOCUMENT_MB * 2 ** 20) throw new Error(`it is larger than ${MAX_DOCUMENT_MB} MB`);
    if (!found.isDirectory()) return [{ source: path, bytes: await readFile(path) }];
    const names = (await readdir(path)).filter((name) => EXTENSION.test(name) && !name.startsWith(".")).sort();
    if (names.length === 0) throw new Error("the folder holds no .json, .yaml or .yml file");
    return await readDocumentFiles(names.map((name) => join(path, name)));
  } catch (cause) {
    if (cause instanceof Failure) throw cause;
    const reason = cause instanceof Error && "code" in cause && cause.code === "ENOENT"
      ? "there is no such file or folder"
      : messageOf(cause);
    throw new Failure("INVALID", `Cannot use the OpenAPI document ${path}: ${reason}`, { cause });
  }
}

/** Each file's name as a family: lower case, without its extension, and numbered where an earlier one has it. */
export function familyNames(files: readonly DocumentFile[], taken: readonly string[] = []): string[] {
  const used = new Set(taken);
  return files.map(({ source }) => {
    const stem = basename(source).replace(EXTENSION, "").toLowerCase();
    let name = stem;
    for (let number = 2; used.has(name); number++) name = `${stem}-${number}`;
    used.add(name);
    return name;
  });
}
