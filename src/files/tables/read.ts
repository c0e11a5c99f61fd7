import pLimit from "p-limit";
import { oneLine } from "../../core/mod.ts";
import { extensionOf } from "../names.ts";
import type { FoundFile } from "../space.ts";
import { decode, tooLarge, unreadable, wholeOf } from "../text.ts";
import { remarkOnDoubts } from "./doubts.ts";
import { type Cell, columnLetters, delimiterFor, type GridRow, isFilled, MAX_COLUMNS, type Reading } from "./grid.ts";
import { findHeader } from "./header.ts";

export interface RowsOptions {
  /** Its name, or its number from 1. */
  sheet?: string | number;
  /** The number of the row that names the columns, or 0 to name them A, B, C. */
  header?: number;
  delimiter?: string;
  encoding?: string;
  isExact?: Reading["isExact"];
}

export interface Table {
  columns: string[];
  count: number;
  /** Each as long as `columns`. */
  rows: IteratorObject<Cell[]>;
  /** What the reader should know, each as a sentence that names the file. */
  remarks: string[];
}

const SAMPLE_ROWS = 50;
/** How a ZIP begins, and the container of .xls files and of workbooks with a password. */
const [ZIP, COMPOUND_FILE] = ["504b0304", "d0cf11e0"];

const startOf = (bytes: Uint8Array): string => bytes.subarray(0, 4).toHex();

async function gridOf(reading: Reading, bytes: Uint8Array, options: RowsOptions): Promise<AsyncIterable<GridRow>> {
  const { name } = reading;
  const start = startOf(bytes);
  if (start === COMPOUND_FILE) {
    throw unreadable(name, "it is in Excel's old format, or has a password. Save it as .xlsx, without one");
  }
  if (start === ZIP) return (await import("./xlsx_read.ts")).xlsxRows(reading, bytes, options.sheet);
  const extension = extensionOf(name);
  if (extension === "json") throw unreadable(name, "it is JSON, for which there is JSON.parse(files.text(name))");
  if (extension.startsWith("xls")) throw unreadable(name, "it is not an XLSX workbook. Save it as .xlsx or .csv");
  return (await import("./csv.ts")).csvRows(reading, decode(name, bytes, options.encoding), options.delimiter);
}

/** Throws `LIMIT` as soon as the rows pass it. */
async function collect({ name, maxBytes }: Reading, grid: AsyncIterable<GridRow>): Promise<GridRow[]> {
  const rows = [];
  let bytes = 0;
  for await (const row of grid) {
    if (row.cells.length > MAX_COLUMNS) throw unreadable(name, `row ${row.number} has more cells than a sheet can`);
    // About what it takes in memory.
    bytes += row.cells.reduce<number>((sum, cell) => sum + String(cell).length + 24, 96 + 8 * row.cells.length);
    if (bytes > maxBytes) throw tooLarge(name, `its first ${rows.length} rows are too much`, maxBytes);
    rows.push(row);
  }
  return rows;
}

/** A table takes several times its size while it is read, so a server reads one at a time. */
const inTurn = pLimit(1);

/** A CSV or XLSX file. Throws `INVALID` with the cause, or `LIMIT`. */
export const readTable = (file: FoundFile, options: RowsOptions, maxBytes: number): Promise<Table> =>
  inTurn(() => tableOf(file, options, maxBytes));

async function tableOf(file: FoundFile, given: RowsOptions, maxBytes: number): Promise<Table> {
  const { name, savedFrom } = file;
  const options = savedFrom === "rows" ? { header: 1, delimiter: delimiterFor(name), ...given } : given;
  const remarks = new Map<string, string>();
  const reading: Reading = {
    name,
    maxBytes,
    isExact: options.isExact || Boolean(savedFrom),
    isVerbatim: savedFrom === "rows",
    remark: (topic, text) => remarks.getOrInsert(topic, `In "${name}", ${text}`),
  };
  if (file.bytes === 0) throw unreadable(name, "it has 0 bytes, as after an export that failed");
  const bytes = await wholeOf(file, maxBytes);
  const grid = await collect(reading, await gridOf(reading, bytes, options));
  if (grid.length === 0) return { columns: [], count: 0, rows: [].values(), remarks: [...remarks.values()] };

  const isCsv = startOf(bytes) !== ZIP;
  const header = options.header === undefined
    ? findHeader(reading, grid.slice(0, SAMPLE_ROWS))
    : options.header === 0
    ? { number: 0, cells: [] }
    : grid.find(({ number }) => number === options.header);
  if (!header) throw unreadable(name, `row ${options.header} is empty, so it cannot be the header`);
  const body = grid.filter(({ number }) => number > header.number);
  const spilled = isCsv && header.number > 0 &&
    body.find(({ cells }) => cells.findLastIndex(isFilled) >= header.cells.length);
  if (spilled) {
    const counts = `row ${spilled.number} has ${spilled.cells.length} cells and the header ${header.cells.length}`;
    throw unreadable(name, `${counts}. A value that holds the separator must be in quotes`);
  }

  const used = new Set<number>();
  for (const { cells } of [header, ...body]) cells.forEach((cell, at) => isFilled(cell) && used.add(at));
  const places = [...used].sort((a, b) => a - b);
  const nameOf = (cell: Cell): string => reading.isVerbatim ? String(cell) : String(cell).replace(/\s+/g, " ");
  const columns = places.map((at) => isFilled(header.cells[at]) ? nameOf(header.cells[at]!) : columnLetters(at));
  const [twice] = [...Map.groupBy(columns, String)].find(([, same]) => same.length > 1) ?? [];
  if (twice !== undefined) {
    throw unreadable(name, `two columns are named "${oneLine(twice, 60)}". Rename one, or read it with { header: 0 }`);
  }
  // Each row becomes an object that repeats every name.
  if (body.length * columns.reduce((sum, column) => sum + column.length + 6, 0) > 2 * maxBytes) {
    throw tooLarge(name, `its ${body.length} rows of ${columns.length} columns are too much`, maxBytes);
  }
  remarkOnDoubts(reading, new Map(places.map((at, index) => [at, columns[index]!])), body);
  const rows = body.values().map(({ cells }) =>
    places.map((at) => isFilled(cells[at]) ? cells[at]! : isCsv ? "" : null)
  );
  return { columns, count: body.length, rows, remarks: [...remarks.values()] };
}
