/**
 * What a CSV needs for spreadsheet programs and no other reader wants: a byte-order mark, without which Excel does not
 * read it as UTF-8, and a `'` where a formula would begin. https://owasp.org/www-community/attacks/CSV_Injection
 */
import { Failure } from "../../core/mod.ts";
import type { Chunks } from "../space.ts";

const MAX_LINE_CHARS = 2 ** 25;
const SIGN = `['" \\0]*[=+\\-@＝＋－＠]`;
/** A program that expects another separator than the file's begins a cell after each of its own, whatever the quotes. */
const CELL_START = "^|[,;|\\t\\r\\n]";
/** Each run of quotes, and each place where a formula may begin. */
const MARKED = new RegExp(`(?<=${CELL_START})(?=(${SIGN}))"*|"+`, "g");
const GUARD = new RegExp(`(?<=(?:${CELL_START})"?)'(?=${SIGN})`, "g");
const NUMBER = /([+-](\d+([.,]\d+)?|\.\d+)(e[+-]?\d+)?|-)/.source;

export const isGuarded = (text: string): boolean => text.search(GUARD) >= 0;
export const withoutGuards = (text: string): string => text.replace(GUARD, "");

/** The text without its byte-order mark, in pieces that end where a line does. */
async function* inLines(content: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  function decode(chunk?: Uint8Array): string {
    try {
      return decoder.decode(chunk, { stream: Boolean(chunk) });
    } catch {
      throw new Failure("INVALID", "This CSV is not UTF-8. Under a name such as export.txt it is saved as it comes");
    }
  }
  let rest = "";
  for await (const chunk of content) {
    const text = decode(chunk);
    const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
    if (end) yield rest + text.slice(0, end);
    rest = end ? text.slice(end) : rest + text;
    if (rest.length > MAX_LINE_CHARS) throw new Failure("LIMIT", "A line of a CSV file may have 32 MB");
  }
  yield rest + decode();
}

/** Takes one piece of whole lines after another. `withoutGuards` gives exactly the text that went in. */
function guardFor(delimiter: string, onGuard: () => void): (lines: string) => string {
  const end = `(?![^${delimiter}\\r\\n])`;
  const [bareNumber, quotedNumber] = [` *${NUMBER} *${end}`, `" *${NUMBER} *"${end}`].map((it) => new RegExp(it, "iy"));
  // As a program that expects commas sees it.
  let isQuoted = false;
  return (lines) =>
    lines.replace(MARKED, (quotes: string, start: string | undefined, at: number) => {
      const before = lines[at - 1] ?? "\n";
      const isWithinCell = before === "," ? isQuoted : before === "|" && (isQuoted || delimiter !== "|");
      const opening = quotes.slice(0, quotes.length % 2);
      if (opening && (isQuoted || ",\r\n".includes(before))) isQuoted = !isQuoted;
      const number = opening ? quotedNumber! : bareNumber!;
      number.lastIndex = at;
      // A ' that was there before is always doubled, or it would be taken off as a guard.
      if (!start || (isWithinCell ? !/^"?'/.test(start) : number.test(lines))) return quotes;
      onGuard();
      return `${opening}'${quotes.slice(opening.length)}`;
    });
}

const commonestSeparator = (text: string): string =>
  [",", ";", "\t", "|"].map((each) => ({ each, count: text.split(each).length }))
    .reduce((best, next) => next.count > best.count ? next : best).each;

/** `onGuard` is called for each formula that is made text. The delimiter only tells where a signed number ends. */
export async function* forSpreadsheets(
  content: Chunks,
  onGuard: () => void,
  delimiter?: string,
): AsyncGenerator<Uint8Array> {
  const encoder = new TextEncoder();
  let guard;
  yield encoder.encode("\uFEFF");
  for await (const lines of inLines(content)) {
    // A comma between digits may mark decimals.
    guard ??= guardFor(delimiter ?? commonestSeparator(lines.slice(0, 2000).replace(/\d,\d/g, "")), onGuard);
    yield encoder.encode(guard(lines));
  }
}

/** What went into `forSpreadsheets`. */
export async function* forPrograms(content: Chunks): AsyncGenerator<Uint8Array> {
  for await (const lines of inLines(content)) yield new TextEncoder().encode(withoutGuards(lines));
}
