import { basename, dirname, join } from "node:path";
import { Failure, messageOf, newId } from "../core/mod.ts";
import { checkedName, faultIn, numberedNames } from "./names.ts";
import {
  type Chunks,
  type FileInfo,
  type FileSpace,
  type FoundFile,
  nameTaken,
  NoSuchFile,
  sizeText,
} from "./space.ts";

const CHUNK_BYTES = 2 ** 20;

/** A second name, of either kind, may belong to a file elsewhere. */
const isPlain = (stat: Deno.FileInfo): boolean => stat.isFile && (stat.nlink ?? 1) === 1;

/** The plain files directly in one folder. Hidden files, links and subfolders are not part of it. */
export class Folder implements FileSpace {
  /** `folder` is absolute. */
  constructor(readonly folder: string, readonly maxBytes: number) {}

  async list(): Promise<FileInfo[]> {
    const files = await Promise.all((await this.#names()).map(async (name) => {
      const stat = await Deno.lstat(join(this.folder, name)).catch(() => undefined);
      return stat && isPlain(stat) ? [this.#infoOf(name, stat)] : [];
    }));
    return files.flat().sort((a, b) => b.modifiedAt - a.modifiedAt);
  }

  async find(given: string): Promise<FoundFile> {
    const wanted = this.#nameOf(given);
    const names = await this.#names();
    // A Mac may have saved "ü" as two characters.
    const name = names.includes(wanted) ? wanted : names.find((each) => each.trim().normalize() === wanted);
    const stat = name && await Deno.lstat(join(this.folder, name)).catch(() => undefined);
    if (!stat) throw new NoSuchFile(wanted, await this.list(), `put it in ${this.folder} (--files)`);
    if (!isPlain(stat)) {
      throw new Failure("INVALID", `Cannot read "${wanted}": it is a link or a folder. Put a copy in ${this.folder}`);
    }
    return { ...this.#infoOf(name, stat), source: join(this.folder, name), read: () => this.#read(name, stat) };
  }

  async save(given: string, content: Chunks, { exactName = false, bytes = 0 } = {}): Promise<FileInfo> {
    const wanted = this.#nameOf(given);
    const checkSize = (size: number): void => {
      if (size <= this.maxBytes) return;
      throw new Failure(
        "LIMIT",
        `Cannot save "${wanted}": a file may have ${sizeText(this.maxBytes)} (--max-files-mb)`,
      );
    };
    checkSize(bytes);
    const draft = join(this.folder, `.${newId("mc8yp")}`);
    try {
      await Deno.mkdir(this.folder, { recursive: true, mode: 0o700 });
      {
        using file = await Deno.open(draft, { write: true, createNew: true });
        let size = 0;
        for await (const chunk of content) {
          checkSize(size += chunk.length);
          for (let written = 0; written < chunk.length;) written += await file.write(chunk.subarray(written));
        }
      }
      const name = await this.#claim(wanted, exactName);
      await Deno.rename(draft, join(this.folder, name));
      return this.#infoOf(name, await Deno.lstat(join(this.folder, name)));
    } catch (error) {
      throw this.#failure(`save "${wanted}"`, error);
    } finally {
      await Deno.remove(draft).catch(() => {});
    }
  }

  async remove(name: string): Promise<void> {
    await Deno.remove((await this.find(name)).path!);
  }

  /** The path that a result gave also names its file. */
  #nameOf(given: string): string {
    return checkedName(dirname(given.trim()) === this.folder ? basename(given.trim()) : given);
  }

  async #names(): Promise<string[]> {
    try {
      return (await Array.fromAsync(Deno.readDir(this.folder), ({ name }) => name)).filter((name) => !faultIn(name));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return [];
      throw this.#failure("list the files", error);
    }
  }

  #infoOf(name: string, { size, mtime }: Deno.FileInfo): FileInfo {
    return { name: name.normalize(), bytes: size, modifiedAt: mtime?.getTime() ?? 0, path: join(this.folder, name) };
  }

  /** Makes an empty file under the first free name. That follows no link, and only one process can succeed. */
  async #claim(wanted: string, exactName: boolean): Promise<string> {
    const taken = new Set((await this.#names()).map((name) => name.normalize()));
    for (const names = numberedNames(wanted);;) {
      const name = names.next().value;
      if (exactName && name !== wanted) throw nameTaken(wanted);
      if (taken.has(name)) continue;
      try {
        (await Deno.open(join(this.folder, name), { write: true, createNew: true })).close();
        return name;
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      }
    }
  }

  async *#read(name: string, found: Deno.FileInfo): AsyncGenerator<Uint8Array> {
    try {
      using file = await Deno.open(join(this.folder, name));
      // A link may have taken its place since it was looked at.
      const { dev, ino } = await file.stat();
      if (dev !== found.dev || ino !== found.ino) throw new Error("it has just been replaced");
      for (let left = found.size; left > 0;) {
        const buffer = new Uint8Array(Math.min(left, CHUNK_BYTES));
        const count = await file.read(buffer);
        if (count === null) throw new Error("it has just been changed");
        left -= count;
        yield buffer.subarray(0, count);
      }
    } catch (error) {
      throw this.#failure(`read "${name}"`, error);
    }
  }

  #failure(attempt: string, cause: unknown): Failure {
    if (cause instanceof Failure) return cause;
    return new Failure("INVALID", `Cannot ${attempt} in ${this.folder}: ${messageOf(cause)}`, { cause });
  }
}
