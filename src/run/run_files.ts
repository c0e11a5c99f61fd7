import { counted, Failure } from "../core/mod.ts";
import { checkedName, type Chunks, type FileInfo, type FileSpace, type FoundFile, sizeText } from "../files/mod.ts";
import type { CallContext } from "./call.ts";

const MAX_SAVED_FILES = 100;

/** A file as scripts see it. */
export interface ShownFile {
  name: string;
  bytes: number;
  rows?: number;
  path?: string;
  url?: string;
}

/** The caller's files, as one run uses them. */
export class RunFiles {
  readonly space: FileSpace;
  /** Where a name was taken, what this run saved in its place. The script means that by the name from then on. */
  readonly #savedAs = new Map<string, string>();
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

  find(name: string): Promise<FoundFile> {
    return this.space.find(this.#savedAs.get(name.trim().normalize()) ?? name);
  }

  show({ name, bytes, path }: FileInfo): ShownFile {
    if (path) return { name, bytes, path };
    return { name, bytes, url: `${this.call.connection.filesUrl}/${encodeURIComponent(name)}` };
  }

  /** The outcome says where it is, whatever the script returns. */
  save(name: string, content: Chunks): Promise<ShownFile> {
    if (++this.#savedFiles > MAX_SAVED_FILES) {
      throw new Failure("LIMIT", `A run may save ${counted(MAX_SAVED_FILES, "file")}`);
    }
    const saving = this.#save(name, content);
    this.call.finishFirst(saving);
    return saving;
  }

  async #save(name: string, content: Chunks): Promise<ShownFile> {
    const saved = this.show(await this.space.save(name, this.#counted(content)));
    const wanted = checkedName(name.split(/[/\\]/).at(-1)!);
    this.#savedAs.set(wanted, saved.name);
    const renamed = wanted === saved.name ? "" : `, since "${wanted}" exists and is never replaced`;
    this.call.notices.add(`Saved ${sizeText(saved.bytes)} as ${saved.path ?? saved.url}${renamed}`);
    if (this.isHolding()) {
      this.call.notices.add(
        `"${saved.name}" was saved while writes were held: it does not show what they will do, and any id from them is a stand-in`,
      );
    }
    return saved;
  }

  async *#counted(content: Chunks): AsyncGenerator<Uint8Array> {
    const { filesBytes } = this.call.deps.limits;
    for await (const chunk of content) {
      if ((this.#savedBytes += chunk.length) > filesBytes) {
        throw new Failure("LIMIT", `A run may save ${sizeText(filesBytes)} of files (--max-files-mb)`);
      }
      yield chunk;
    }
    this.call.signal.throwIfAborted();
  }
}
