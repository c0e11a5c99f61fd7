import { Readable } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { unreadable } from "../text.ts";
import { type GridRow, isFilled, type Reading, type SavedCell, type SavedTable } from "./grid.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_CHARS = 2 ** 17;
const PIECE_BYTES = 2 ** 15;
const DIALECT = { relax_column_count: true, relax_quotes: true, record_delimiter: ["\r\n", "\n", "\r"] };

/**
 * Where a spreadsheet program would begin a formula: https://owasp.org/www-community/attacks/CSV_Injection. One that
 * expects semicolons also begins a cell after each of those, and after each line break, whatever the quotes.
 */
const FORMULA_START = /(?<=^|[;\t\r\n])(?=['" \0]*[=+\-@＝＋－＠])/g;
const FORMULA_GUARD = new RegExp(FORMULA_START.source.replace("(?=", "'(?="), "g");
/** How exports make Excel keep an id's zeros. */
const TEXT_FORMULA = /^\s*="([^"]*)"\s*$/;
const PLAIN_NUMBER = /^([+-]?\d+([.,]\d+)?(e[+-]?\d+)?|-)$/i;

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

export const isGuarded = (cell: unknown): boolean => String(cell).search(FORMULA_GUARD) >= 0;

export async function* csvRows({ name, isExact }: Reading, text: string, given?: string): AsyncGenerator<GridRow> {
  if (/^\s*<(!doctype|\?xml|html|table)\b/i.test(text)) {
    throw unreadable(name, "it is a web page or XML. Save it as .xlsx or .csv");
  }
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(text) ?? [];
  // Fixed-width exports pad with NUL.
  const body = text.slice(hint.length).replaceAll("\0", "");
  const delimiter = given ?? declared ?? delimiterOf(name, body);
  // Spaces before a quote must not keep it from opening. Trimming would take tabs for spaces too.
  const parser = parse({ ...DIALECT, delimiter, ltrim: delimiter !== "\t" });
  const unclosed = (row: number): Error => unreadable(name, `a quote in row ${row} is never closed`);
  let [number, searched] = [0, 0];
  function meant(cell: string): string {
    // The parser lets a later cell's opening quote end an unclosed one, and then keeps the quotes and the rows between.
    if (cell.startsWith('"') && /[\r\n]/.test(cell)) {
      searched = body.indexOf(`"${cell.replaceAll('"', '""')}"`, searched) + 1;
      if (!searched) throw unclosed(number);
    }
    return (isExact ? cell : cell.replace(TEXT_FORMULA, "$1").replace(FORMULA_GUARD, "")).trim();
  }
  try {
    for await (const record of Readable.from(piecesOf(new TextEncoder().encode(body))).pipe(parser)) {
      // Other callers must be served meanwhile.
      if (++number % 2000 === 0) await new Promise((resolve) => setTimeout(resolve));
      const cells = (record as string[]).map(meant);
      if (cells.some(isFilled)) yield { number, cells };
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw error.code === "CSV_QUOTE_NOT_CLOSED" ? unclosed(Number(error.records) + 1) : unreadable(name, error.message);
  }
}

/** With a byte-order mark, without which Excel does not read it as UTF-8. */
export async function* csvBytes(
  { columns, batches }: SavedTable,
  delimiter: string,
  onGuard: () => void,
): AsyncGenerator<Uint8Array> {
  function textOf(cell: SavedCell): string {
    if (Array.isArray(cell)) return new Date(cell[0]).toISOString();
    if (typeof cell !== "string" || PLAIN_NUMBER.test(cell)) return String(cell ?? "");
    return cell.replace(FORMULA_START, () => (onGuard(), "'"));
  }
  const options = { delimiter, record_delimiter: "\r\n", quoted_match: /[\r\n;,]/ };
  const lines = (rows: SavedCell[][]): string => stringify(rows.map((row) => row.map(textOf)), options);
  const encoder = new TextEncoder();
  yield encoder.encode(`\uFEFF${columns.length ? lines([columns]) : ""}`);
  for await (const rows of batches) yield encoder.encode(lines(rows));
}
