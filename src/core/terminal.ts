import { Failure } from "./failure.ts";
import { oneLine } from "./text.ts";

/** Text from tenants and agents must not steer the terminal. Lines and tabs stay. */
export const harmless = (text: string): string =>
  text.replace(/[^\n\t]+/g, (part) => oneLine(part.replace(/\r$/, ""), Infinity));

/** To standard error, since standard output may carry MCP or a value. */
export function log(message: string): void {
  console.error("%s", harmless(message));
}

export function print(text: string): void {
  console.log("%s", Deno.stdout.isTerminal() ? harmless(text) : text);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** The first row is the heading. */
export function printTable(rows: (string | number | undefined)[][]): void {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell ?? ""), 100)));
  const widths = cells[0]!.map((_, column) =>
    cells.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0)
  );
  print(cells.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ").trimEnd()).join("\n"));
}

export const showTime = (time: number): string => new Date(time).toISOString().replace(/\.\d+Z$/, "Z");

/** 1 for an input or business error, 2 for the network, 3 for authentication. */
export function exitCodeOf(error: unknown): number {
  const code = error instanceof Failure ? error.code : undefined;
  if (code === "AUTHENTICATION" || code === "CODE_REQUIRED") return 3;
  return code === "NETWORK" ? 2 : 1;
}
