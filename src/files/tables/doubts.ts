/** What a script would misread in a table that is itself read correctly. The cells are left as they are. */
import { oneLine } from "../../core/mod.ts";
import { type Cell, type GridRow, isFilled, type Reading } from "./grid.ts";

const TOTAL = /^((grand |sub)?totals?|sum|summe|gesamt\w*|totaal|totale|合计|总计|合計):?$/i;
const DATE_COLUMN = /(?<![a-z])(date|datum|since|installed|created|commissioned)|(date|datum)$/i;
/** From 1995 to 2050. */
const DAY_NUMBER = /^(3[5-9]|4\d|5[0-4])\d{3}(\.\d+)?$/;

/** A text that `Number` or `Date` would take for something else, and what to say of it. */
const MISLEADING: [RegExp, string][] = [
  [/^\d[.,]\d{1,5}E\+(1[1-9]|2\d)$/, "if that was an id, a spreadsheet program has rounded it"],
  [/^(0?[1-9]|[12]\d|3[01])([./-])(0?[1-9]|[12]\d|3[01])\2(19|20)\d\d(\s|$)/, "new Date() may swap its day and month"],
  [/^-?\d{1,3}([.,\s]\d{3})*,\d+(\.\d+)?$/, "its comma may mark decimals or thousands, and Number() reads neither"],
];

/** `columns` are the names of the places in a row. */
export function remarkOnDoubts({ remark }: Reading, columns: Map<number, string>, body: GridRow[]): void {
  for (const [at, name] of columns) {
    const say = (topic: string, { number, cells }: GridRow, doubt: string): void =>
      remark(topic, `row ${number} has "${oneLine(String(cells[at]), 40)}" under "${oneLine(name, 40)}": ${doubt}`);
    const texts = body.filter(({ cells }) => typeof cells[at] === "string" && cells[at]);
    for (const [pattern, doubt] of MISLEADING) {
      const row = texts.find(({ cells }) => pattern.test(cells[at] as string));
      if (row) say(doubt, row, doubt);
    }
    const days = DATE_COLUMN.test(name) && body.find(({ cells }) => DAY_NUMBER.test(String(cells[at])));
    if (days) say("days", days, "it may be a spreadsheet's date, which counts days from 1899-12-30");
    if (texts[0] && body.some(({ cells }) => typeof cells[at] === "number")) {
      say("mixed", texts[0], "it is text, and other cells there are numbers");
    }
  }
  const named = [...columns];
  const again = body.find(({ cells }) => named.length && named.every(([at, name]) => cells[at] === name));
  if (again) remark("header", `row ${again.number} repeats the header, and is included`);
  if (body.length < 3) return;
  const [first, second, before, last] = [body[0]!, body[1]!, body.at(-2)!, body.at(-1)!];
  const filled = ({ cells }: GridRow): Cell[] => cells.filter(isFilled);
  const isApart = last.number > before.number + 1 && before.number === body.at(-3)!.number + 1;
  if (isApart || TOTAL.test(String(filled(last)[0])) || filled(last).length * 2 < filled(before).length) {
    remark("footer", `the last row, ${last.number}, is included, but may be a total or a note`);
  }
  const isNumber = (cell?: Cell): boolean => isFilled(cell) && /^-?[\d.,]+$/.test(String(cell));
  const isUnit = (cell: Cell, at: number): boolean =>
    !isFilled(cell) || (!isNumber(cell) && isNumber(second.cells[at]));
  if (filled(first).length && first.cells.every(isUnit)) {
    remark("units", `row ${first.number} is included, but may hold units and not data`);
  }
}
