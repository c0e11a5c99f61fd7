import { counted, Failure, newId, type Owner } from "../core/mod.ts";
import { addChunk, addDraft, chunkOf, deleteFile, type FileRow, filesOf, finishDraft } from "../store/mod.ts";
import { forgetLapsedFiles, roomTaken, type Store } from "../store/mod.ts";
import { inPieces } from "./chunks.ts";
import { checkedName, numberedNames } from "./names.ts";
import {
  type Chunks,
  type FileInfo,
  type FileSpace,
  type FoundFile,
  nameTaken,
  NoSuchFile,
  sizeText,
} from "./space.ts";

export const FILE_LIFETIME_DAYS = 7;
const MAX_FILES = 500;
const CHUNK_BYTES = 2 ** 19;

const infoOf = ({ name, bytes, created_at, expires_at }: FileRow): FileInfo => ({
  name: name!,
  bytes,
  modifiedAt: created_at,
  expiresAt: expires_at,
});

export const storedFile = (store: Store, row: FileRow): FoundFile => ({
  ...infoOf(row),
  source: row.id,
  async *read() {
    for (let seq = 0; seq * CHUNK_BYTES < row.bytes; seq++) {
      const chunk = await chunkOf(store, row.id, seq);
      if (!chunk) throw new Failure("INVALID", `Cannot read "${row.name}": it has just been deleted`);
      yield chunk;
    }
  },
});

/** One principal's files in the store, sealed, where every replica finds them. A file never changes. */
export class StoredFiles implements FileSpace {
  constructor(readonly store: Store, readonly owner: Owner, readonly quotaBytes: number) {}

  /** A store in memory has little room, which no one user may fill. */
  get maxBytes(): number {
    return Math.min(this.quotaBytes, this.store.maxFileBytes / 2);
  }

  async list(): Promise<FileInfo[]> {
    return (await filesOf(this.store, this.owner)).map(infoOf);
  }

  async find(name: string): Promise<FoundFile> {
    return storedFile(this.store, await this.#rowOf(name));
  }

  async save(given: string, content: Chunks, { exactName = false, bytes = 0 } = {}): Promise<FileInfo> {
    const { store, owner } = this;
    const wanted = checkedName(given);
    await forgetLapsedFiles(store);
    const taken = new Set((await this.list()).map(({ name }) => name));
    if (exactName && taken.has(wanted)) throw nameTaken(wanted);
    const id = newId("file");
    await addDraft(store, owner, id);
    try {
      await this.#checkRoom(wanted, bytes);
      let seq = 0;
      for await (const piece of inPieces(content, CHUNK_BYTES)) {
        // Counted first and checked afterwards, so that uploads on two replicas cannot both take the last room.
        await addChunk(store, id, seq++, piece);
        await this.#checkRoom(wanted, 0);
      }
      for (const names = numberedNames(wanted);;) {
        const name = names.next().value;
        if (exactName && name !== wanted) throw nameTaken(wanted);
        const row = !taken.has(name) && await finishDraft(store, id, name, FILE_LIFETIME_DAYS * 86_400_000);
        if (row) return infoOf(row);
      }
    } catch (error) {
      await deleteFile(store, id).catch(() => {});
      throw error;
    }
  }

  async remove(name: string): Promise<void> {
    await deleteFile(this.store, (await this.#rowOf(name)).id);
  }

  async #rowOf(given: string): Promise<FileRow> {
    const name = checkedName(given);
    const rows = await filesOf(this.store, this.owner);
    const row = rows.find((each) => each.name === name);
    if (!row) throw new NoSuchFile(name, rows.map(infoOf), "upload it on this server's page /files");
    return row;
  }

  async #checkRoom(name: string, moreBytes: number): Promise<void> {
    const { store, maxBytes } = this;
    const refuse = (reason: string): Failure => new Failure("LIMIT", `Cannot save "${name}": ${reason}`);
    const remedy = store.isLasting ? "--max-files-mb" : "more with --database";
    const own = await roomTaken(store, this.owner);
    if (own.files > MAX_FILES) throw refuse(`a user may have ${counted(MAX_FILES, "file")}. Delete some on /files`);
    if (own.bytes + moreBytes > maxBytes) {
      throw refuse(`a user's files may have ${sizeText(maxBytes)} together (${remedy}). They can be deleted on /files`);
    }
    if (!store.isLasting && (await roomTaken(store)).bytes + moreBytes > store.maxFileBytes) {
      throw refuse(`this server has no more room for files (${remedy})`);
    }
  }
}
