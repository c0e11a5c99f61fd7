/** Which row of a sheet names its columns. */
import { counted, oneLine } from "../../core/mod.ts";
import { unreadable } from "../text.ts";
import { type Cell, type GridRow, isFilled, type Reading } from "./grid.ts";

const MAX_SETTINGS_ROWS = 12;
const SHOWN_TITLES = 5;

const filledIn = ({ cells }: GridRow): number => cells.filter(isFilled).length;
const isNumeric = (cell: Cell): boolean => typeof cell !== "string" || /^[-+]?\d[\d.,:/TZ +-]*$/.test(cell);
const shown = ({ number, cells }: GridRow): string =>
  `row ${number} (${oneLine(cells.filter(isFilled).join(", "), 80)})`;

const hasDigit = (cell: Cell | undefined): boolean => /\d/.test(String(cell ?? ""));
const isMostly = (rows: GridRow[], test: (row: GridRow) => boolean): boolean =>
  rows.filter(test).length * 2 > rows.length;

/** The same for `SN-1` and `SN-23`, for `AB12` and `C3D4`, and for two MAC addresses, but not for `CO2` and `412`. */
const shapeOf = (cell: Cell | undefined): string =>
  String(cell ?? "").replace(/^[\da-f]{2,12}([:-][\da-f]{2,12}){4,7}$/i, "0-0")
    .replace(/[\p{L}\d]+/gu, (word) => /^\d+$/.test(word) ? "0" : hasDigit(word) ? `x${word.length}` : word);

/** A list without a header would lose its first row to it. Years do name columns. */
function isLikeRowsBelow({ cells }: GridRow, below: GridRow[]): boolean {
  return cells.some((cell, at) =>
    hasDigit(cell) && !/^(19|20)\d\d$/.test(String(cell)) &&
    isMostly(below, (row) => shapeOf(row.cells[at]) === shapeOf(cell))
  );
}

/** What columns of such tables are called, and what a cell of data hardly ever is. */
const COLUMN_NAME = new RegExp(
  "^((.*[^\\p{L}])?(id|name|type|serial|number|nr\\.?|time|date|value|status|version|location|address)|\\p{L}*(nummer|name)|" +
    "device|site|group|unit|text|note|comment|description|model|firmware|path|credentials|imei|iccid|mac|ip|url|e-?mail|" +
    "gerät|typ|standort|gruppe|wert|datum|zeit|nom|nombre|nome|naam|tipo|名称|名前)s?$",
  "iu",
);

const isColumnName = (cell: Cell): boolean => COLUMN_NAME.test(String(cell).replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2"));

const wordsOf = (cell: Cell): string[] => String(cell).match(/[\p{L}\d]+/gu) ?? [];

/** `Pump North` and `Pump South` begin alike, and two mail addresses end alike. */
function isAlike(one: Cell, other: Cell | undefined): boolean {
  const [a, b] = [wordsOf(one), wordsOf(other ?? "")];
  return a.length > 1 && b.length > 1 && (a[0] === b[0] || a.at(-1) === b.at(-1));
}

/** A row of words is data when none is a column's usual name, and one recurs or is like those below it. */
function isData({ cells }: GridRow, below: GridRow[]): boolean {
  const places = cells.flatMap((cell, at) => isFilled(cell) ? at : []);
  const recurs = (at: number, rows: GridRow[]): boolean => rows.some((row) => row.cells[at] === cells[at]);
  // Two exports that were joined repeat their header.
  const others = below.filter((row) => places.some((at) => row.cells[at] !== cells[at]));
  // An address may end in .id or .name, as those below it then do.
  const endsAsOthers = (at: number): boolean =>
    isMostly(others, (row) => wordsOf(row.cells[at] ?? "").at(-1) === wordsOf(cells[at]!).at(-1));
  if (places.some((at) => isColumnName(cells[at]!) && !recurs(at, others) && !endsAsOthers(at))) return false;
  return places.some((at) => recurs(at, below) || isMostly(below, (row) => isAlike(cells[at]!, row.cells[at])));
}

/** The columns that most rows of the table fill. Notes beside it are not among them. */
function usedColumns(rows: GridRow[]): number[] {
  const wide = rows.filter((row) => filledIn(row) > 1);
  const table = wide.length > 1 || wide[0] === rows[0] || wide[0] === rows.at(-1) ? wide : rows;
  const counts = Map.groupBy(
    table.flatMap(({ cells }) => cells.flatMap((cell, at) => isFilled(cell) ? at : [])),
    Number,
  );
  return [...counts].filter(([, each]) => each.length * 2 > table.length).map(([at]) => at).sort((a, b) => a - b);
}

/** `rows` are the sheet's first. Throws `INVALID` where the signs conflict, and else remarks on its choice. */
export function findHeader({ name, remark }: Reading, rows: GridRow[]): GridRow {
  const doubt = (reason: string): Error =>
    unreadable(name, `${reason}. Give the header's row, as in { header: 1 }, or { header: 0 } if it has none`);
  const used = usedColumns(rows);
  const isApart = (index: number): boolean => (rows[index + 1]?.number ?? 0) > rows[index]!.number + 1;
  // "Exported:" with a date beside it is as wide as a table of two columns.
  const isTitle = (row: GridRow, index: number): boolean =>
    filledIn(row) * 2 <= used.length || (filledIn(row) <= 2 && /[:：]$/.test(String(row.cells.find(isFilled))) &&
      index < rows.length - 1 && !/[:：]$/.test(String(row.cells.findLast(isFilled))));
  const first = rows.findIndex((row, index) => !isTitle(row, index));
  // A program that numbers the rows leaves the first column without a name.
  const namesAll = ({ cells }: GridRow): boolean =>
    used.slice(used.length > 1 ? 1 : 0).every((at) => isFilled(cells[at]));
  const isWordy = (row: GridRow): boolean => !row.cells.filter(isFilled).some(isNumeric);
  let index = Math.max(first, 0);
  if (!namesAll(rows[index]!)) {
    const next = rows.findIndex((row, at) => at > index && namesAll(row));
    const isClear = next > 0 && isApart(next - 1) && isWordy(rows[next]!) && filledIn(rows[index]!) <= 2;
    if (!isClear) throw doubt(`${shown(rows[index]!)} does not name every column, so it may not be the header`);
    index = next;
  } else if (used.length <= 2) {
    // So narrow a table is no wider than a title, and only a gap would tell them apart.
    const gap = rows.slice(0, index + 4).findIndex((_, at) => at >= index && isApart(at));
    const after = rows[gap + 1];
    const mayBeTitle = gap === index || (used.length === 1 && gap > 0 && isWordy(rows[gap]!));
    if (gap >= 0 && mayBeTitle && isWordy(after!) && rows[gap + 2] && !isApart(gap + 1)) {
      if (filledIn(after!) <= 2) throw doubt(`the header may be ${shown(rows[index]!)} or ${shown(after!)}`);
      index = gap + 1;
    }
  }
  const header = rows[index]!;
  // Settings above a table can be as wide as it is. After their gap comes a row of words, over numbers or ids.
  const later = rows.slice(0, index + MAX_SETTINGS_ROWS).find((row, at) =>
    at > index && isApart(at - 1) && namesAll(row) && !row.cells.some(hasDigit) && rows[at + 1] &&
    used.some((column) => rows.slice(at + 1).every(({ cells }) => hasDigit(cells[column])))
  );
  if (later) throw doubt(`the header may be ${shown(header)} or ${shown(later)}`);
  const beginsWithNumber = isNumeric(header.cells.find(isFilled)!) && isFilled(header.cells[used[0] ?? 0]);
  const below = rows.slice(index + 1);
  if (beginsWithNumber || isData(header, below) || isLikeRowsBelow(header, below)) {
    throw doubt(`${shown(header)} looks like data, and not like a header`);
  }
  const more = index > SHOWN_TITLES ? ` and ${counted(index - SHOWN_TITLES, "more row")}` : "";
  const above = rows.slice(0, Math.min(index, SHOWN_TITLES)).map(shown).join(", ") + more;
  // No words prove a header: `Gateway,Device` may well be the first item of a list.
  const taken = `${shown(header)} was taken as the header${above && `; left out above it: ${above}`}`;
  remark("title", `${taken}. If that is data, give { header: 0 }`);
  return header;
}
