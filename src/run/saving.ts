import { Failure, oneLine } from "../core/mod.ts";
import { forSpreadsheets, isCsvName, isTableName, type SavedCell, tableBytes } from "../files/mod.ts";
import type { Draft } from "../plans/mod.ts";
import type { RunFiles, ShownFile, TableTally } from "./run_files.ts";

export type Batch = { text: string } | { base64: string } | { columns: string[]; rows: SavedCell[][] };

/** Excel takes it for a number, which has no zeros in front and 15 digits. */
const losesDigits = (cell: unknown): cell is string => typeof cell === "string" && /^(0\d+|\d{16,})$/.test(cell);

/** One file that a script is saving. A batch is taken only once the one before it is written. */
export class Saving {
  readonly #input: WritableStreamDefaultWriter<Batch>;
  readonly #saved: Promise<ShownFile>;
  /** The columns that no row has filled so far, by place. A misspelt field makes one. */
  #empty?: [number, string][];
  readonly #table: TableTally = { guarded: 0 };
  /** The first of a CSV's cells that Excel would damage. */
  #digits?: string;

  constructor(files: RunFiles, readonly name: string, readonly numbers?: Draft["numbers"]) {
    const { signal, notices } = files.call;
    let queue: TransformStreamDefaultController<Batch>;
    const { readable, writable } = new TransformStream<Batch, Batch>({ start: (own) => void (queue = own) });
    this.#input = writable.getWriter();
    const stop = (): void => queue.error(signal.reason);
    signal.addEventListener("abort", stop);
    const content = bytesOf(name.trim(), readable, () => this.#table.guarded++);
    this.#saved = files.save(name, content, isTableName(name.trim()) ? this.#table : undefined).then((saved) => {
      if (this.#empty?.length) {
        const names = oneLine(this.#empty.map(([, name]) => JSON.stringify(name)).join(", "));
        notices.add(`In "${saved.name}" no row has a value under ${names}. A column is a row's own key, not a path`);
      }
      if (this.#digits) {
        notices.add(
          `Excel would open "${saved.name}" with digits lost from ${oneLine(this.#digits, 40)}. For people, save .xlsx`,
        );
      }
      return saved;
    });
    this.#saved.catch((error) => queue.error(error)).finally(() => signal.removeEventListener("abort", stop));
  }

  async add(batch: Batch): Promise<void> {
    if (!("base64" in batch)) this.#table.madeFrom ??= "rows" in batch ? "rows" : "text";
    if ("rows" in batch && batch.rows.length > 0) {
      this.#empty = (this.#empty ?? [...batch.columns.entries()])
        .filter(([at]) => batch.rows.every((row) => (row[at] ?? null) === null));
      if (isCsvName(this.name.trim())) this.#digits ??= batch.rows.flat().find(losesDigits);
    }
    await this.#input.write(this.#withoutMadeUpNumbers(batch)).catch(() => this.#saved);
  }

  /** Outside its run, nobody could tell such a number from a real one. */
  #withoutMadeUpNumbers(batch: Batch): Batch {
    const { numbers, name } = this;
    if (!numbers?.hasGiven || "base64" in batch) return batch;
    if ("rows" in batch) return JSON.parse(numbers.inJson(JSON.stringify(batch)));
    return { text: /\.json\s*$/i.test(name) ? numbers.inJson(batch.text) : numbers.inText(batch.text) };
  }

  async end(): Promise<ShownFile> {
    await this.#input.close().catch(() => {});
    return this.#saved;
  }

  /** Settles once nothing of it is left. */
  async drop(): Promise<void> {
    await Promise.allSettled([this.#input.abort(new Failure("CANCELLED", "The file was given up")), this.#saved]);
  }
}

async function* bytesOf(name: string, stream: ReadableStream<Batch>, onGuard: () => void): AsyncGenerator<Uint8Array> {
  const batches = stream.values({ preventCancel: true });
  async function* rowsFrom(first: SavedCell[][]): AsyncGenerator<SavedCell[][]> {
    yield first;
    for await (const batch of batches) if ("rows" in batch) yield batch.rows;
  }
  async function* textFrom(first: string): AsyncGenerator<Uint8Array> {
    yield new TextEncoder().encode(first);
    for await (const batch of batches) if ("text" in batch) yield new TextEncoder().encode(batch.text);
  }
  for await (const batch of batches) {
    if ("text" in batch) yield* isCsvName(name) ? forSpreadsheets(textFrom(batch.text), onGuard) : textFrom(batch.text);
    else if ("base64" in batch) yield Uint8Array.fromBase64(batch.base64);
    else yield* tableBytes(name, { columns: batch.columns, batches: rowsFrom(batch.rows) }, onGuard);
  }
}
