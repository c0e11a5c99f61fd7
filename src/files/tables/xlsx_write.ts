/** One sheet, written as its rows arrive. Text is inline, so nothing is gathered and none of it can be a formula. */
import { TextReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Failure, grouped } from "../../core/mod.ts";
import { columnLetters, type SavedCell, type SavedTable } from "./grid.ts";

/** Excel's limits. It calls a file that passes one damaged. */
const MAX_ROWS = 1_048_575;
const MAX_CELL_CHARS = 32_767;

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const LINK = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPE = "application/vnd.openxmlformats";
const STYLES = { header: 1, date: 2, whole: 3, text: 4 };

const links = (targets: Record<string, string>): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${
    Object.entries(targets).map(([type, path]) =>
      `<Relationship Id="${type}" Type="${LINK}/${type}" Target="${path}"/>`
    )
      .join("")
  }</Relationships>`;

const style = (format: number, font = 0): string =>
  `<xf numFmtId="${format}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;

const FIXED_PARTS = {
  "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="${TYPE}-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/xl/workbook.xml" ContentType="${TYPE}-officedocument.spreadsheetml.sheet.main+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="${TYPE}-officedocument.spreadsheetml.worksheet+xml"/>
<Override PartName="/xl/styles.xml" ContentType="${TYPE}-officedocument.spreadsheetml.styles+xml"/></Types>`,
  "_rels/.rels": links({ officeDocument: "xl/workbook.xml" }),
  "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${LINK}"><bookViews><workbookView/></bookViews>
<sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  "xl/_rels/workbook.xml.rels": links({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
  "xl/styles.xml": `<styleSheet ${MAIN}>
<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss\\ &quot;UTC&quot;"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="5">${style(0)}${style(49, 1)}${style(164)}${style(1)}${style(49)}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
};

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;" };

/** What XML cannot hold is written `_x0001_`, so text that looks like that is escaped too. */
const escaped = (text: string): string =>
  text.replace(
    /[&<>\uFFFE\uFFFF]|(?![\t\n])\p{Cc}|_(?=x[\dA-Fa-f]{4}_)/gu,
    (each) => ENTITIES[each] ?? `_x${each.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );

function cellXml(cell: SavedCell, at: string, textStyle: number): string {
  if (cell === null || cell === "") return "";
  if (typeof cell === "boolean") return `<c r="${at}" t="b"><v>${Number(cell)}</v></c>`;
  if (Array.isArray(cell)) {
    const days = cell[0] / 86_400_000 + 25_569;
    // Excel's calendar is right from March 1900 to the year 9999.
    if (days < 61 || days >= 2_958_466) return cellXml(new Date(cell[0]).toISOString(), at, textStyle);
    return `<c r="${at}" s="${STYLES.date}"><v>${days}</v></c>`;
  }
  // Excel keeps 15 digits, and shows more than 11 with an exponent unless it is told otherwise.
  const digits = Number.isInteger(cell) ? Math.log10(Math.abs(cell as number)) : 0;
  if (typeof cell === "number" && (digits < 15 || digits >= 21)) {
    return `<c r="${at}"${digits >= 11 && digits < 15 ? ` s="${STYLES.whole}"` : ""}><v>${cell}</v></c>`;
  }
  const text = String(cell);
  if (text.length > MAX_CELL_CHARS) {
    throw new Failure("LIMIT", `cell ${at} is longer than Excel's ${grouped(MAX_CELL_CHARS)} characters`);
  }
  // The text format keeps an edited cell from turning into a number or a formula, but shows a long one as ####.
  const styled = text.length > 255 ? "" : ` s="${textStyle}"`;
  return `<c r="${at}"${styled} t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`;
}

function sheetStart(columns: string[], sample: SavedCell[][]): string {
  const widths = columns.map((column, index) => {
    const longest = sample.reduce(
      (most, { [index]: cell }) => Math.max(most, Array.isArray(cell) ? 23 : String(cell ?? "").length),
      column.length + 1,
    );
    return `<col min="${index + 1}" max="${index + 1}" width="${Math.min(longest + 2, 60)}" customWidth="1"/>`;
  });
  const frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  return `${XML}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews>` +
    `${widths.length ? `<cols>${widths.join("")}</cols>` : ""}<sheetData>`;
}

async function* sheetXml({ columns, batches }: SavedTable): AsyncGenerator<Uint8Array> {
  const letters = columns.map((_, index) => columnLetters(index));
  const encoder = new TextEncoder();
  let number = 0;
  function rowXml(cells: SavedCell[]): string {
    if (number++ > MAX_ROWS) throw new Failure("LIMIT", `a sheet holds ${grouped(MAX_ROWS)} rows, so save it as .csv`);
    const textStyle = number === 1 ? STYLES.header : STYLES.text;
    return `<row r="${number}">${
      cells.map((cell, at) => cellXml(cell, letters[at]! + number, textStyle)).join("")
    }</row>`;
  }
  const start = (sample: SavedCell[][]): string => number ? "" : sheetStart(columns, sample) + rowXml(columns);
  for await (const rows of batches) yield encoder.encode(start(rows) + rows.map(rowXml).join(""));
  yield encoder.encode(`${start([])}</sheetData></worksheet>`);
}

export async function* xlsxBytes(table: SavedTable): AsyncGenerator<Uint8Array> {
  let output: TransformStreamDefaultController<Uint8Array>;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>({ start: (own) => void (output = own) });
  // A part of unknown size would otherwise be marked as ZIP64, which older spreadsheet programs do not open.
  const zip = new ZipWriter(writable, { useWebWorkers: false, zip64: false, extendedTimestamp: false });
  (async () => {
    for (const [path, xml] of Object.entries(FIXED_PARTS)) await zip.add(path, new TextReader(XML + xml));
    await zip.add("xl/worksheets/sheet1.xml", ReadableStream.from(sheetXml(table)));
    await zip.close();
  })().catch((error) => output.error(error));
  yield* readable;
}
