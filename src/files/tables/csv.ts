import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { unreadable } from "../text.ts";
import { type GridRow, isFilled, type Reading, type SavedCell, type SavedTable } from "./grid.ts";
import { withoutGuards } from "./guards.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_CHARS = 2 ** 17;
const PIECE_BYTES = 2 ** 15;
const DIALECT = { relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

/** How exports make Excel keep an id's zeros. */
const TEXT_FORMULA = /^\s*="([^"]*)"\s*$/;

/** How many of the first rows have the same number of cells, if that looks like a table. */
function evenRows(sample: string, delimiter: string): number {
  const records: string[][] = parseWhole(sample, { ...DIALECT, delimiter, to: 200, skip_records_with_error: true });
  const widths = records.filter((cells) => cells.some((cell) => cell.trim())).map((cells) => cells.length);
  const counts = [...new Set(widths)].filter((width) => width > 1).map((width) => {
    const [first, count] = [widths.indexOf(width), widths.filter((each) => each === width).length];
    return first === 0 || (count > 1 && count * 2 > widths.length - first) ? count : 0;
  });
  return Math.max(0, ...counts);
}

function delimiterOf(name: string, text: string): string {
  const scores = DELIMITERS.map((delimiter) => evenRows(text.slice(0, SAMPLE_CHARS), delimiter));
  const best = DELIMITERS.filter((_, index) => scores[index] === Math.max(...scores));
  if (best.length === 1) return best[0]!;
  // One column, so nothing divides a line.
  if (Math.max(...scores) === 0) return "\0";
  const [one, other] = best.map((delimiter) => JSON.stringify(delimiter));
  throw unreadable(name, `both ${one} and ${other} divide it into columns. Say which, as in { delimiter: ${other} }`);
}

function* piecesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
}

export async function* csvRows(reading: Reading, text: string, given?: string): AsyncGenerator<GridRow> {
  const { name, isExact, isVerbatim } = reading;
  if (/^\s*<(!doctype|\?xml|html|table)\b/i.test(text)) {
    throw unreadable(name, "it is a web page or XML. Save it as .xlsx or .csv");
  }
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(text) ?? [];
  // Fixed-width exports pad with NUL.
  const body = isVerbatim ? text : text.slice(hint.length).replaceAll("\0", "");
  const delimiter = given ?? declared ?? delimiterOf(name, body);
  // Spaces before a quote must not keep it from opening. Trimming would take tabs for spaces too.
  const parser = parse({ ...DIALECT, delimiter, ltrim: delimiter !== "\t" && !isVerbatim });
  const unclosed = (row: number): Error => unreadable(name, `a quote in row ${row} is never closed`);
  let [number, searched] = [0, 0];
  function meant(cell: string): string {
    // The parser lets a later cell's opening quote end an unclosed one, and then keeps the quotes and the rows between.
    if (cell.startsWith('"') && /[\r\n]/.test(cell)) {
      searched = body.indexOf(`"${cell.replaceAll('"', '""')}"`, searched) + 1;
      if (!searched) throw unclosed(number);
    }
    const value = isExact ? cell : withoutGuards(cell.replace(TEXT_FORMULA, "$1"));
    return isVerbatim ? value : value.trim();
  }
  try {
    for await (const record of Readable.from(piecesOf(new TextEncoder().encode(body))).pipe(parser)) {
      // Other callers must be served meanwhile.
      if (++number % 2000 === 0) await new Promise((resolve) => setTimeout(resolve));
      const cells = (record as string[]).map(meant);
      if (isVerbatim || cells.some(isFilled)) yield { number, cells };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw error.code === "CSV_QUOTE_NOT_CLOSED" ? unclosed(Number(error.records) + 1) : unreadable(name, error.message);
  }
}

const textOf = (cell: SavedCell): string => Array.isArray(cell) ? new Date(cell[0]).toISOString() : String(cell ?? "");

export async function* csvBytes({ columns, batches }: SavedTable, delimiter: string): AsyncGenerator<Uint8Array> {
  const options = { delimiter, record_delimiter: "\r\n", quoted_match: /[\r\n;,]/ };
  const lines = (rows: SavedCell[][]): Uint8Array =>
    new TextEncoder().encode(stringify(rows.map((row) => row.map(textOf)), options));
  if (columns.length) yield lines([columns]);
  for await (const rows of batches) yield lines(rows);
}
