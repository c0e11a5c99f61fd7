export type Cell = string | number | boolean | null;

/** A row, which is empty only in a verbatim reading. `cells` may have holes. */
export interface GridRow {
  /** As a spreadsheet program shows it. */
  number: number;
  cells: Cell[];
}

/** What reading one table needs. */
export interface Reading {
  name: string;
  maxBytes: number;
  /** Leaves in a CSV's cells what was put there for spreadsheet programs, as a platform would find it. */
  isExact?: boolean;
  /** A script saved these rows, so spaces around a text and empty rows are meant. */
  isVerbatim?: boolean;
  /** Of something that the reader should know. Only the first on each topic is kept. */
  remark(topic: string, text: string): void;
}

/** A cell to save. A date is its time in milliseconds, alone in a list. */
export type SavedCell = Cell | [number];

export interface SavedTable {
  columns: string[];
  batches: AsyncIterable<SavedCell[][]>;
}

/** Excel's own limit. */
export const MAX_COLUMNS = 16_384;

export const delimiterFor = (name: string): string => /\.tsv\s*$/i.test(name) ? "\t" : ",";

export const isFilled = (cell: Cell | undefined): boolean => cell !== undefined && cell !== null && cell !== "";

/** `A` for 0, `AA` for 26. */
export const columnLetters = (index: number): string =>
  (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + index % 26);
