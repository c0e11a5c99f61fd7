/** A file that a request will send, fixed as it was when the script named it. */
import { Buffer } from "node:buffer";
import { hash } from "node:crypto";
import { dirname } from "node:path";
import { redact } from "../audit/mod.ts";
import { counted, Failure, type FilePin, oneLine } from "../core/mod.ts";
import { fileWithId, planThatNeeds, type Store } from "../store/mod.ts";
import { digestOf, inPieces } from "./chunks.ts";
import { Folder } from "./folder.ts";
import { isCsvName, isTableName, restored } from "./originals.ts";
import { FileConflict, type FileSpace, type FoundFile, NoSuchFile } from "./space.ts";
import { storedFile } from "./stored.ts";
import type { Cell } from "./tables/grid.ts";
import { isGuarded } from "./tables/guards.ts";
import { readTable } from "./tables/read.ts";

const PIECE_BYTES = 2 ** 20;
/** What is looked for in a file can lie across two pieces. */
const OVERLAP_CHARS = 1000;
const SHOWN = { rows: 3, columns: 20, chars: 200 };

/** Only their start, and nothing that looks like a password. Under a title, the header is one of these rows. */
function shownRows(columns: string[], rows: Cell[][]): Record<string, unknown>[] {
  const cut = (cell?: Cell): string => String(cell ?? "").slice(0, SHOWN.chars);
  const shown = (index: number, at: number): unknown =>
    [columns, ...rows.slice(0, index)]
      .reduce<unknown>((value, above) => redact(value, cut(above[at])), cut(rows[index]![at]));
  return rows.map((_, index) =>
    Object.fromEntries(columns.slice(0, SHOWN.columns).map((name, at) => [cut(name), shown(index, at)]))
  );
}

async function outlineOf(
  file: FoundFile,
  maxBytes: number,
  onRow: (row: unknown[]) => void,
): Promise<FilePin["table"]> {
  if (!isTableName(file.name)) return undefined;
  try {
    // A platform takes a CSV's first line for its header, so nothing of it may be left out as a title.
    const isCsv = isCsvName(file.name);
    const { columns, count, rows } = await readTable(file, isCsv ? { header: 1, isExact: true } : {}, maxBytes);
    const first = [];
    let guarded = 0;
    onRow(columns);
    for (const row of rows) {
      onRow(row);
      if (first.length < SHOWN.rows) first.push(row);
      if (isCsv && !file.savedFrom) guarded += row.filter((cell) => isGuarded(String(cell))).length;
    }
    return { rows: count, first: shownRows(columns, first), ...guarded && { guarded } };
  } catch (error) {
    if (error instanceof Failure && error.code !== "STORE") return "unreadable";
    throw error;
  }
}

const changed = (name: string): Failure =>
  new Failure("INVALID", `The file "${name}" was not sent: it has changed since the script chose it`);

/** A table is outlined if it is within `maxTableBytes`. `check` is given all its text, in parts, and may throw. */
export async function pinFile(
  file: FoundFile,
  maxTableBytes: number,
  signal: AbortSignal,
  check?: (text: string) => void,
): Promise<FilePin> {
  const { name, source } = file;
  let [bytes, text] = [0, ""];
  const sha256 = await digestOf(inPieces(file.read(), PIECE_BYTES), signal, (piece) => {
    bytes += piece.length;
    check?.(text = text.slice(-OVERLAP_CHARS) + Buffer.from(piece).toString("latin1"));
  });
  // A workbook's bytes are compressed.
  const lines: string[] = [];
  const table = await outlineOf(file, maxTableBytes, (row) => isCsvName(name) || lines.push(row.join()));
  for (const line of lines) check?.(line);
  // The outline must be of the bytes that the digest is of.
  if (table && await digestOf(file.read(), signal) !== sha256) throw changed(name);
  return {
    name,
    bytes,
    sha256,
    source,
    ...file.savedFrom && isCsvName(name) && { isRestored: true },
    ...table && { table },
  };
}

async function find(store: Store, { name, source }: FilePin): Promise<FoundFile | undefined> {
  if (source.startsWith("file_")) return fileWithId(store, source).then((row) => row && storedFile(store, row));
  return await new Folder(dirname(source), 0).find(name).catch((error) => {
    if (!(error instanceof NoSuchFile)) throw error;
    return undefined;
  });
}

/**
 * Checks the whole file against its pin, and gives a way to read it. That checks each piece again before it hands it
 * on, so not one byte that differs is ever read. Throws `INVALID`.
 */
async function openPinned(store: Store, pin: FilePin, signal: AbortSignal): Promise<FoundFile["read"]> {
  const found = await find(store, pin);
  if (!found) throw new Failure("INVALID", `The file "${pin.name}" was not sent: it is no longer there`);
  const file = pin.isRestored ? restored(found) : found;
  const digests: string[] = [];
  const note = (piece: Uint8Array): number => digests.push(hash("sha256", piece));
  const hasOtherSize = !pin.isRestored && file.bytes !== pin.bytes;
  if (hasOtherSize || await digestOf(inPieces(file.read(), PIECE_BYTES), signal, note) !== pin.sha256) {
    throw changed(pin.name);
  }
  return async function* () {
    let index = 0;
    for await (const piece of inPieces(file.read(), PIECE_BYTES)) {
      if (hash("sha256", piece) !== digests[index++]) throw changed(pin.name);
      yield piece;
    }
  };
}

/** For the gate. */
export const fileOpener = (store: Store) => (pin: FilePin, signal: AbortSignal) => openPinned(store, pin, signal);

/** A table's outline for a plan's summary, a line each. */
export function describePin({ isRestored, table }: FilePin): string[] {
  const lines = isRestored
    ? ["It is sent as its script gave it, with no byte-order mark and no guards against formulas"]
    : [];
  if (table === "unreadable") {
    lines.push("Its rows are not shown, since it is too large or cannot be read as one table");
  } else if (table) {
    const rows = table.first.map((row) => oneLine(JSON.stringify(row), Infinity));
    lines.push(`${counted(table.rows, "row")}${rows.length ? `, beginning: ${rows[0]}` : ""}`, ...rows.slice(1));
    if (table.guarded) {
      const cells = counted(table.guarded, "cell");
      lines.push(`The platform will take the ' that guards ${cells} against formulas as part of the value`);
    }
  }
  return lines;
}

/** Throws a `FileConflict` while an open plan is to send it. */
export async function removeUnlessNeeded(store: Store, space: FileSpace, given: string): Promise<void> {
  const { name, source } = await space.find(given);
  const plan = await planThatNeeds(store, source);
  if (plan) throw new FileConflict(`"${name}" was not deleted: ${plan} sends it, and has not ended`);
  await space.remove(name);
}
