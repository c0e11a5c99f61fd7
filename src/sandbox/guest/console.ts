import { host } from "./host.ts";
import { toJson } from "./values.ts";

let remainingChars = 0;
export const limitLog = (maxChars: number): void => void (remainingChars = maxChars);

function show(value: unknown): string {
  if (typeof value === "string") return value;
  if (value instanceof Error || Object(value) !== value) return String(value);
  try {
    return String(toJson(value, 2 ** 20));
  } catch {
    return "[too large to log]";
  }
}

const logger = (prefix: string) => (...values: unknown[]): void => {
  if (remainingChars < 0) return;
  // One character more than fits tells the server that the log was cut.
  const text = (prefix + values.map(show).join(" ")).slice(0, remainingChars + 1);
  remainingChars -= text.length + 1;
  host("log", text);
};

const log = logger("");
Object.assign(console, { log, info: log, debug: log, dir: log, table: log, trace: log });
Object.assign(console, { warn: logger("warn: "), error: logger("error: ") });
