/** An XLSX file is a ZIP of XML parts (ECMA-376). Each is unpacked and parsed as a stream. */
import { type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Parser } from "htmlparser2";
import { Failure, messageOf } from "../../core/mod.ts";
import { sizeText } from "../space.ts";
import { tooLarge, unreadable } from "../text.ts";
import type { Reading } from "./grid.ts";

/** Of parts, of links to them, of sheets and of number formats. Far more than people make, and quick to go through. */
export const MAX_ITEMS = 2000;
const MAX_DEPTH = 100;

export type Attributes = Record<string, string | undefined>;

/** Names come without their namespace's prefix. */
export interface XmlListener {
  open?(tag: string, attributes: Attributes): void;
  /** `text` is what came since the last tag opened. */
  close?(tag: string, text: string): void;
}

export class Parts {
  #unpackedBytes = 0;

  private constructor(readonly reading: Reading, readonly entries: Map<string, FileEntry>) {}

  static async of(reading: Reading, bytes: Uint8Array): Promise<Parts> {
    const entries = new Map<string, FileEntry>();
    const zip = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false, checkSignature: true });
    try {
      let count = 0;
      for await (const entry of zip.getEntriesGenerator()) {
        if (++count > MAX_ITEMS) throw new Error(`more than ${MAX_ITEMS} parts`);
        if (!entry.directory) entries.set(entry.filename.toLowerCase(), entry);
      }
    } catch (error) {
      throw unreadable(reading.name, `it is damaged or incomplete (${messageOf(error)})`);
    }
    return new Parts(reading, entries);
  }

  /** Yields after each piece, so that the caller can take what the listener has gathered, or stop. */
  async *walk(path: string, listener: XmlListener): AsyncGenerator<void> {
    const { name, maxBytes } = this.reading;
    const entry = this.entries.get(path.toLowerCase());
    if (!entry) throw unreadable(name, "it is not a whole XLSX workbook. Save it as .xlsx or .csv");
    // The library stops at a part that is larger than it claims.
    if ((this.#unpackedBytes += entry.uncompressedSize) > maxBytes) {
      throw tooLarge(name, `it unpacks to ${sizeText(this.#unpackedBytes)} or more`, maxBytes);
    }
    let [text, depth] = ["", 0];
    const local = (tag: string): string => tag.slice(tag.indexOf(":") + 1);
    const parser = new Parser({
      onopentag(tag, attributes) {
        if (++depth > MAX_DEPTH) throw new Error("its XML is nested too deeply");
        text = "";
        listener.open?.(local(tag), attributes);
      },
      ontext: (more) => text += more,
      onclosetag: (tag) => (depth--, listener.close?.(local(tag), text)),
    }, { xmlMode: true });
    const { readable, writable } = new TextDecoderStream("utf-8", { fatal: true });
    const unpacked = entry.getData(writable).then(() => undefined, (error) => error);
    try {
      for await (const piece of readable) yield parser.write(piece);
      const error = await unpacked;
      if (error) throw error;
    } catch (error) {
      throw error instanceof Failure ? error : unreadable(name, `it is damaged (${messageOf(error)})`);
    }
  }

  async read(path: string, listener: XmlListener): Promise<void> {
    for await (const _ of this.walk(path, listener));
  }

  /** Where a part's relationships lead. */
  async linksOf(path: string): Promise<{ id?: string; type: string; path: string }[]> {
    const links: { id?: string; type: string; path: string }[] = [];
    await this.read(path.replace(/[^/]*$/, "_rels/$&.rels"), {
      open(tag, { Id: id, Type = "", Target = "" }) {
        const target = URL.parse(Target, `zip:/${path}`)?.pathname.slice(1) ?? "";
        if (links.length > MAX_ITEMS) throw new Error(`more than ${MAX_ITEMS} links`);
        if (tag === "Relationship") links.push({ id, type: Type.split("/").at(-1)!, path: target });
      },
    });
    return links;
  }
}
