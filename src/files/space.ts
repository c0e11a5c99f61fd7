import { counted, Failure, grouped, oneLine } from "../core/mod.ts";

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface FileInfo {
  name: string;
  bytes: number;
  modifiedAt: number;
  /** Of a file in a folder. */
  path?: string;
  /** Of a file in the store. */
  expiresAt?: number;
}

export interface FoundFile extends FileInfo {
  /** Its path, or its id in the store. */
  source: string;
  /** Of a table that is still as a script saved it. */
  savedFrom?: "rows" | "text";
  read(): AsyncIterable<Uint8Array>;
}

/** The files that one principal's scripts read and save. Every name is outside input. */
export interface FileSpace {
  /** Its absolute path, if it is a folder. */
  readonly folder?: string;
  /** For one file in a folder, and for all together in the store. */
  readonly maxBytes: number;
  /** Newest first. */
  list(): Promise<FileInfo[]>;
  /** Throws a `NoSuchFile`, or `INVALID` for a name that no file can have. */
  find(name: string): Promise<FoundFile>;
  /**
   * Replaces nothing, and leaves nothing when it fails. A name that is taken gets a number, or with `exactName` throws
   * a `FileConflict`. `bytes` is the size where it is known, for a quick refusal.
   */
  save(name: string, content: Chunks, options?: { exactName?: boolean; bytes?: number }): Promise<FileInfo>;
  remove(name: string): Promise<void>;
}

export class NoSuchFile extends Failure {
  constructor(name: string, files: FileInfo[], howToAdd: string) {
    const newest = files.slice(0, 10).map((file) => `"${file.name}"`).join(", ");
    const others = files.length ? `The newest are ${newest}. ` : "";
    super("INVALID", `There is no file "${oneLine(name)}". ${others}A person can ${howToAdd}`);
  }
}

export class FileConflict extends Failure {
  constructor(message: string) {
    super("INVALID", message);
  }
}

export const nameTaken = (name: string): Failure =>
  new FileConflict(`There is already a file "${name}": delete it first, or choose another name`);

/** Such as `512 bytes` or `1.5 MB`. */
export function sizeText(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  const [size, unit] = bytes < 2 ** 20 ? [bytes / 1024, "KB"] : [bytes / 2 ** 20, "MB"];
  return `${size < 10 ? Number(size.toFixed(1)) : grouped(Math.round(size))} ${unit}`;
}
