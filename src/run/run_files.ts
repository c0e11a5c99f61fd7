import { createHash, type Hash } from "node:crypto";
import { counted, Failure } from "../core/mod.ts";
import type { Chunks, FileInfo, FileSpace, FoundFile } from "../files/mod.ts";
import { checkedName, FILE_LIFETIME_DAYS, isNumberedName, originalOf, sizeText } from "../files/mod.ts";
import { noteSavedTable } from "../store/mod.ts";
import type { CallContext } from "./call.ts";

const MAX_SAVED_FILES = 100;
const MAX_SAID_FILES = 20;

/** A file as scripts see it. */
export interface ShownFile {
  name: string;
  bytes: number;
  rows?: number;
  path?: string;
  url?: string;
}

/** What a table was made from, and how many of its texts got a guard against formulas. */
export interface TableTally {
  madeFrom?: FoundFile["savedFrom"];
  guarded: number;
}

/** The caller's files, as one run uses them. */
export class RunFiles {
  readonly space: FileSpace;
  /** Where a name was taken, what this run saved in its place. The script means that by the name from then on. */
  readonly #savedAs = new Map<string, string>();
  readonly #found = new Set<string>();
  /** The size and place of each file saved, in words. */
  readonly #places: string[] = [];
  #savedFiles = 0;
  #savedBytes = 0;

  /** `isHolding` tells whether the run has held a write. */
  constructor(readonly call: CallContext, readonly isHolding: () => boolean) {
    this.space = call.deps.filesOf(call.caller?.principal);
  }

  /** Ends the sentence "A person can". */
  get howToAdd(): string {
    return this.space.folder ? `put one in ${this.space.folder}` : `upload one at ${this.call.connection.filesUrl}`;
  }

  /** A table that a script has saved comes as that script gave it. */
  async find(given: string): Promise<FoundFile> {
    return originalOf(this.call.deps.store, await this.#named(given), this.call.signal);
  }

  /** Says so where a name may not mean the file that the script has in mind. */
  async #named(given: string): Promise<FoundFile> {
    const { connection: { filesUrl }, notices } = this.call;
    // The link that a result gave also names its file, as a path does.
    if (given.startsWith(`${filesUrl}/`)) {
      const file = (await this.space.list()).find((each) => this.show(each).url === given);
      if (file) return this.space.find(file.name);
    }
    const wanted = given.trim().normalize();
    const own = this.#savedAs.get(wanted);
    const file = await this.space.find(own ?? given);
    if (own && own !== wanted) {
      notices.add(
        `"${wanted}" was taken to mean "${own}", which this run saved. The older file goes by its path or url`,
      );
    } else if (!own && file.name === wanted && !this.#found.has(wanted)) {
      this.#found.add(wanted);
      const newer = (await this.space.list()).find((each) =>
        each.modifiedAt >= file.modifiedAt && isNumberedName(each.name, wanted)
      );
      if (newer) notices.add(`"${wanted}" was used, but "${newer.name}" is newer: saving never replaces a file`);
    }
    return file;
  }

  show({ name, bytes, path }: FileInfo): ShownFile {
    if (path) return { name, bytes, path };
    return { name, bytes, url: `${this.call.connection.filesUrl}/${encodeURIComponent(name)}` };
  }

  /** The outcome says where it is, whatever the script returns. `table` is read once the content has ended. */
  save(name: string, content: Chunks, table?: TableTally): Promise<ShownFile> {
    if (++this.#savedFiles > MAX_SAVED_FILES) {
      throw new Failure("LIMIT", `A run may save ${counted(MAX_SAVED_FILES, "file")}`);
    }
    const saving = this.#save(name, content, table);
    this.call.finishFirst(saving);
    return saving;
  }

  async #save(name: string, content: Chunks, table?: TableTally): Promise<ShownFile> {
    const { deps: { store }, notices } = this.call;
    const tally = { bytes: 0, digest: table && createHash("sha256") };
    const saved = this.show(
      await this.space.save(name, this.#counted(content, tally)).catch((error) => {
        // Nothing of it is left, and a download that broke is tried again.
        this.#savedBytes -= tally.bytes;
        throw error;
      }),
    );
    if (table?.madeFrom) {
      const { source } = await this.space.find(saved.name);
      await noteSavedTable(store, { source, sha256: tally.digest!.digest("hex"), made_from: table.madeFrom });
    }
    const wanted = checkedName(name.split(/[/\\]/).at(-1)!);
    this.#savedAs.set(wanted, saved.name);
    const renamed = wanted === saved.name ? "" : `, since "${wanted}" exists and is never replaced`;
    this.#places.push(`${sizeText(saved.bytes)} as ${saved.path ?? saved.url}${renamed}`);
    const unsaid = this.#places.length - MAX_SAID_FILES;
    const more = unsaid > 0 ? `; and ${counted(unsaid, "more file")}, which files.list() gives` : "";
    const lifetime = store.isLasting ? `for ${FILE_LIFETIME_DAYS} days` : "only until it restarts";
    const kept = saved.url ? ` (this server keeps files ${lifetime})` : "";
    // One notice for all, since a file for each site would crowd out those that warn.
    notices.remark({
      topic: "saved files",
      text: `Saved ${this.#places.slice(0, MAX_SAID_FILES).join("; ")}${more}${kept}`,
    });
    if (table?.guarded) {
      notices.add(
        `"${saved.name}" has a ' before ${counted(table.guarded, "text")} that would be run as a formula. ` +
          "Scripts and files.ref get the values without it, and other programs with it. An .xlsx needs none",
      );
    }
    if (this.isHolding()) {
      notices.add(
        `"${saved.name}" was saved while writes were held: it does not show what they will do, and any id from them is a stand-in`,
      );
    }
    return saved;
  }

  async *#counted(content: Chunks, tally: { bytes: number; digest?: Hash }): AsyncGenerator<Uint8Array> {
    const { filesBytes } = this.call.deps.limits;
    for await (const chunk of content) {
      tally.bytes += chunk.length;
      tally.digest?.update(chunk);
      if ((this.#savedBytes += chunk.length) > filesBytes) {
        throw new Failure("LIMIT", `A run may save ${sizeText(filesBytes)} of files (--max-files-mb)`);
      }
      yield chunk;
    }
    this.call.signal.throwIfAborted();
  }
}
