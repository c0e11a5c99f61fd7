import { format, getFormatDateInfo, getFormatFromId, isValidFormat } from "numfmt";
import { oneLine } from "../../core/mod.ts";
import { unreadable } from "../text.ts";
import { type Cell, columnLetters, type GridRow, isFilled, MAX_COLUMNS, type Reading } from "./grid.ts";
import { type Attributes, MAX_ITEMS, Parts, type XmlListener } from "./xlsx_parts.ts";

interface Sheet {
  name: string;
  path: string;
  isHidden: boolean;
}

interface Workbook {
  parts: Parts;
  sheets: Sheet[];
  strings: string[];
  /** For each style, what a number in it means. */
  styles: ((value: number) => Cell)[];
  /** A library that cannot compute asks for that on opening. XlsxWriter, which pandas uses, puts 0 for each result. */
  isUncomputed?: boolean;
}

const DAY_MS = 86_400_000;
const isOn = (flag?: string): boolean => flag === "1" || flag === "true";
const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));

/** A sheet has only numbers. Their format says that one is a date, or an id with zeros in front. */
function meaningOf(pattern: string, from1904: boolean): (value: number) => Cell {
  if (!isValidFormat(pattern)) return Number;
  const { type, year, day, seconds } = getFormatDateInfo(pattern);
  // The library takes the minutes of `mm:ss` for a month.
  const isTime = type === "time" || (seconds && !year && !day);
  const isDuration = /\[(h+|m+|s+)\]/i.test(pattern);
  if (type !== "none") {
    return (value) => {
      // A format may show only the time of a whole date. A sum of hours is seldom a year or more.
      if (isTime && (isDuration || value < 366)) return format("[hh]:mm:ss.000", value).replace(".000", "");
      const time = new Date(Math.round((value - (from1904 ? 24_107 : 25_569)) * DAY_MS)).toJSON();
      if (!time || pattern.includes("UTC")) return time ?? value;
      return time.replace(type === "date" ? /T00:00:00.000Z|(\.000)?Z/ : /(\.000)?Z/, "");
    };
  }
  const digits = pattern.split(";")[0]!.replace(/"[^"]*"|\[[^\]]*\]|\\./g, "");
  const isPadded = /0.*0/.test(digits) && !/[.,%E/?]/i.test(digits);
  return isPadded ? (value) => Number.isInteger(value) ? format(pattern, value) : value : Number;
}

/** Gathers the runs of a text, without the phonetic guide that Japanese Excel adds. */
function textListener({ isVerbatim }: Reading, onText: (text: string) => void): Required<XmlListener> {
  let [whole, isPhonetic] = ["", false];
  return {
    open: (tag) => isPhonetic ||= tag === "rPh",
    close(tag, text) {
      if (tag === "rPh") isPhonetic = false;
      else if (tag === "t" && !isPhonetic) whole += text;
      else if (tag === "si" || tag === "is") {
        onText(isVerbatim ? unescaped(whole) : unescaped(whole).trim());
        whole = "";
      }
    },
  };
}

async function openWorkbook(reading: Reading, bytes: Uint8Array): Promise<Workbook> {
  const parts = await Parts.of(reading, bytes);
  const main = (await parts.linksOf("")).find(({ type }) => type === "officeDocument")?.path ?? "";
  const links = await parts.linksOf(main);
  const workbook: Workbook = { parts, sheets: [], strings: [], styles: [] };
  const worksheets = new Map(links.filter(({ type }) => type === "worksheet").map((link) => [link.id, link]));
  let from1904 = false;
  await parts.read(main, {
    open(tag, { name = "", state = "visible", date1904, fullCalcOnLoad, ...rest }) {
      from1904 ||= isOn(date1904);
      workbook.isUncomputed ||= isOn(fullCalcOnLoad);
      const id = Object.entries(rest).find(([key]) => key.endsWith(":id"))?.[1];
      const link = tag === "sheet" && workbook.sheets.length < MAX_ITEMS && worksheets.get(id);
      if (link) workbook.sheets.push({ name: unescaped(name), path: link.path, isHidden: state !== "visible" });
    },
  });
  if (workbook.sheets.length === 0) {
    throw unreadable(reading.name, "it is not an XLSX workbook. Save it as .xlsx or .csv");
  }
  const [strings, styles] = ["sharedStrings", "styles"].map((wanted) => links.find(({ type }) => type === wanted));
  if (strings) await parts.read(strings.path, textListener(reading, (text) => workbook.strings.push(text)));
  const patterns = new Map<string, string>();
  const meanings = new Map<string, (value: number) => Cell>();
  const meaningOfId = (id: string) =>
    meaningOf(patterns.get(id) ?? (getFormatFromId(Number(id)) || "General"), from1904);
  let isOfCells = false;
  if (!styles) return workbook;
  await parts.read(styles.path, {
    open(tag, { numFmtId = "0", formatCode = "" }) {
      if (tag === "numFmt") patterns.getOrInsert(numFmtId, formatCode.slice(0, 255));
      if (tag === "xf" && isOfCells) workbook.styles.push(meanings.getOrInsertComputed(numFmtId, meaningOfId));
      if (meanings.size > MAX_ITEMS) throw new Error(`more than ${MAX_ITEMS} number formats`);
      isOfCells ||= tag === "cellXfs";
    },
    close: (tag) => isOfCells &&= tag !== "cellXfs",
  });
  return workbook;
}

function valueOf({ parts, strings, styles }: Workbook, { t: type, s }: Attributes, text: string, at: string): Cell {
  const { remark } = parts.reading;
  if (type === "s") return strings[Number(text)] ?? null;
  if (type === "b") return isOn(text);
  if (type === "e") remark("error", `${at} holds the error ${oneLine(text, 20)}`);
  if (type && type !== "n") return unescaped(text).trim();
  const value = Number(text);
  if (Math.abs(value) < 1e15) return (styles[Number(s ?? 0)] ?? Number)(value);
  remark("digits", `${at} is a number of more than 15 digits, of which Excel keeps 15: an id must be typed as text`);
  return Number.isInteger(value) && !/^-?\d+$/.test(text) ? format("0", value) : text;
}

/** From 0, for an address such as `C7`; -1 where it has no letters. */
const columnOf = (address = ""): number =>
  [.../^[A-Z]*/.exec(address)![0]].reduce((sum, each) => sum * 26 + parseInt(each, 36) - 9, 0) - 1;

async function* rowsOf(workbook: Workbook, { path }: Sheet): AsyncGenerator<GridRow> {
  const { name, remark, isVerbatim } = workbook.parts.reading;
  const done: GridRow[] = [];
  let row: GridRow = { number: 0, cells: [] };
  let [column, isHidden, isUnsolved, firstRow] = [-1, false, false, Infinity];
  let cell: Attributes = {};
  /** By column, the last row that an array formula fills. Only its first cell names it. */
  const arrayEnds = new Int32Array(MAX_COLUMNS);
  const place = (): string => `cell ${columnLetters(column)}${row.number}`;
  function put(value: Cell): void {
    if (isFilled(value)) row.cells[column] = value;
    isUnsolved = false;
  }
  const inline = textListener(workbook.parts.reading, put);
  const listener: XmlListener = {
    open(tag, attributes) {
      if (tag === "row") {
        row = { number: Number(attributes.r ?? row.number + 1), cells: [] };
        [column, isHidden] = [-1, isOn(attributes.hidden)];
      } else if (tag === "c") {
        const named = columnOf(attributes.r);
        column = named < 0 ? column + 1 : named;
        if (column >= MAX_COLUMNS) throw unreadable(name, `row ${row.number} has more cells than a sheet can`);
        [cell, isUnsolved] = [attributes, row.number <= arrayEnds[column]!];
      } else if (tag === "f") {
        isUnsolved = cell.t !== "str";
        const last = workbook.isUncomputed && attributes.t === "array" && attributes.ref?.split(":")[1];
        if (last) arrayEnds.fill(Number(last.replace(/\D/g, "")), column, columnOf(last) + 1);
      } else if (tag === "mergeCell") {
        const [from, to] = attributes.ref?.match(/\d+/g)?.map(Number) ?? [];
        if (to! > from! && from! > firstRow) {
          remark(
            "merged",
            `cells such as ${oneLine(attributes.ref!, 24)} are merged: only their first row has the value`,
          );
        }
      } else inline.open(tag, attributes);
    },
    close(tag, text) {
      if (tag === "v" && text === "0" && isUnsolved && workbook.isUncomputed) return;
      if (tag === "v" && text.trim()) put(valueOf(workbook, cell, text, place()));
      else if (tag === "c" && isUnsolved) {
        remark("formula", `${place()} is a formula with no value: recalculate it in a spreadsheet program and save it`);
      } else if (tag === "row" && (isVerbatim || row.cells.length > 0)) {
        if (isHidden) remark("hidden", `rows that are hidden or filtered out are included, such as row ${row.number}`);
        firstRow = Math.min(firstRow, row.number);
        done.push(row);
      } else inline.close(tag, text);
    },
  };
  for await (const _ of workbook.parts.walk(path, listener)) yield* done.splice(0);
}

/** The rows of the sheet that is named, or of the only one that shows anything. */
export async function* xlsxRows(
  reading: Reading,
  bytes: Uint8Array,
  wanted?: string | number,
): AsyncGenerator<GridRow> {
  const workbook = await openWorkbook(reading, bytes);
  const { sheets } = workbook;
  const names = (some: Sheet[]): string => oneLine(some.map(({ name }) => JSON.stringify(name)).join(", "), 600);
  const plain = (name: unknown): string => String(name).trim().normalize().toLowerCase();
  if (wanted !== undefined) {
    const sheet = sheets.find(({ name }) => plain(name) === plain(wanted)) ?? sheets[Number(wanted) - 1];
    if (!sheet) {
      throw unreadable(reading.name, `it has no sheet "${oneLine(String(wanted), 60)}", but ${names(sheets)}`);
    }
    return yield* rowsOf(workbook, sheet);
  }
  let chosen: Sheet | undefined;
  const visible = sheets.filter(({ isHidden }) => !isHidden);
  for (const sheet of visible) {
    for await (const row of rowsOf(workbook, sheet)) {
      if ((chosen ??= sheet) !== sheet) {
        throw unreadable(reading.name, `it has the sheets ${names(visible)}. Say which: { sheet: name }`);
      }
      yield row;
    }
  }
}
