/** `files.save`. It hands the server one batch at a time, so that neither side ever holds the whole file. */
import { stringify } from "./host.ts";
import { callServer } from "./runtime.ts";
import { bytesOf, toJson } from "./values.ts";

const BATCH_CHARS = 2 ** 17;
/** The columns of rows that come one by one are those of the first so many. */
const ROWS_FOR_COLUMNS = 5000;

type Row = Record<string, unknown>;
type Rows = Iterable<unknown> | AsyncIterable<unknown>;
/** The first may name the columns. */
type Batch = { text: string } | { base64: string } | { columns?: string[]; rows: string };

const jsonOf = (value: unknown): string => toJson(value, 2 ** 25) ?? "null";
const isRows = (data: unknown): data is Rows =>
  Object(data) === data && !(data instanceof Map) &&
  (Symbol.asyncIterator in Object(data) || Symbol.iterator in Object(data));

function* textBatches(whole: string): Generator<Batch> {
  for (let start = 0, end; start < whole.length; start = end) {
    end = start + BATCH_CHARS;
    if (whole.codePointAt(end - 1)! > 0xffff) end++;
    yield { text: whole.slice(start, end) };
  }
}

function* byteBatches(bytes: Uint8Array): Generator<Batch> {
  for (let start = 0; start < bytes.length; start += BATCH_CHARS) {
    yield { base64: bytes.subarray(start, start + BATCH_CHARS).toBase64() };
  }
}

async function* jsonBatches(items: Rows, tally: { rows: number }): AsyncGenerator<Batch> {
  let text = "[";
  for await (const item of items) {
    text += `${tally.rows++ ? "," : ""}\n${jsonOf(item)}`;
    if (text.length < BATCH_CHARS) continue;
    yield* textBatches(text);
    text = "";
  }
  yield { text: `${text}\n]\n` };
}

function cellOf(value: unknown): unknown {
  if (typeof value === "string" || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? String(value) : [value.getTime()];
  if (value instanceof Promise) throw new TypeError("a cell is a promise: is an await missing?");
  return value === undefined || value === null ? null : typeof value === "object" ? jsonOf(value) : String(value);
}

/** A generator may hand over the same object again, changed, or the same Date or object in it. */
const copyOf = (row: Row): Row =>
  Object.fromEntries(
    Object.entries(row).map(([name, cell]) => [name, cell instanceof Date ? new Date(cell) : cellOf(cell)]),
  );

async function* tableBatches(rows: Rows, chosen: string[] | undefined, tally: { rows: number }): AsyncGenerator<Batch> {
  const known = new Set(chosen);
  const waiting: Row[] = [];
  let columns = chosen;
  const lines: string[] = [];
  let chars = 0;
  function* flush(isLast: boolean): Generator<Batch> {
    columns ??= [...known];
    const take = (): Batch => ({ columns, rows: `[${lines.splice(chars = 0).join()}]` });
    for (const row of waiting.splice(0)) {
      const cells = Array.isArray(row) ? row : columns.map((name) => Object.hasOwn(row, name) ? row[name] : null);
      lines.push(stringify(Array.from(cells, cellOf)));
      if ((chars += lines.at(-1)!.length) > BATCH_CHARS) yield take();
    }
    if (isLast) yield take();
  }
  for await (const row of rows as AsyncIterable<Row>) {
    if (Object(row) !== row || row instanceof Map || row instanceof Set || row instanceof Date) {
      throw new TypeError(`row ${tally.rows + 1} is not an object such as { name: "Pump 7" }`);
    }
    if (Array.isArray(row) && !columns && tally.rows === 0) {
      columns = row.map(String);
      continue;
    }
    tally.rows++;
    if (Array.isArray(row)) {
      if (row.length > (columns?.length ?? 0)) throw new TypeError(`row ${tally.rows} has more cells than the header`);
    } else if (!chosen) {
      for (const name of Object.keys(row)) {
        if (!columns) known.add(name);
        else if (!known.has(name)) {
          throw new TypeError(`the column "${name}" first appears in row ${tally.rows}. Name all: { columns: [...] }`);
        }
      }
    }
    waiting.push(Array.isArray(rows) || columns ? row : copyOf(row));
    if (columns || (waiting.length >= ROWS_FOR_COLUMNS && !Array.isArray(rows))) {
      for (const each of flush(false)) yield each;
    }
  }
  yield* flush(true);
}

function batchesOf(
  name: string,
  data: unknown,
  columns: string[] | undefined,
  tally: { rows: number },
): AsyncIterable<Batch> | Iterable<Batch> {
  const extension = /\.(\w+)\s*$/.exec(name)?.[1]?.toLowerCase() ?? "";
  const bytes = bytesOf(data);
  if (!bytes && isRows(data) && /^(csv|tsv|xlsx)$/.test(extension)) return tableBatches(data, columns, tally);
  if (columns) throw new TypeError("columns are only for rows that are saved as .csv, .tsv or .xlsx");
  if (bytes) return byteBatches(bytes);
  if (typeof data === "string" && !extension.startsWith("xls")) return textBatches(data);
  if (extension === "json" && data !== undefined) {
    return isRows(data) ? jsonBatches(data, tally) : textBatches(jsonOf(data));
  }
  throw new TypeError(
    "give an array or async iterable of rows for .csv, .xlsx or .json, and text or bytes for the rest",
  );
}

export async function save(name: unknown, data: unknown, options: { columns?: string[] } = {}): Promise<unknown> {
  const { columns, ...others } = options;
  if (typeof name !== "string" || Object.keys(others).length || (columns && !Array.isArray(columns))) {
    throw new TypeError("Nothing was saved: the form is files.save(name, data, { columns })");
  }
  const { value: id } = await callServer<number>("beginFile", name);
  const tally = { rows: 0 };
  try {
    for await (const batch of batchesOf(name, await data, columns, tally)) await callServer("addToFile", { id, batch });
  } catch (error) {
    await callServer("dropFile", id);
    if (error instanceof TypeError) error.message = `Cannot save "${name}": ${error.message}`;
    throw error;
  }
  return (await callServer("endFile", { id, rows: tally.rows || undefined })).value;
}
