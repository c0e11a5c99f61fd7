import { Failure, oneLine } from "../core/mod.ts";
import { type FoundFile, sizeText } from "./space.ts";

export const unreadable = (name: string, reason: string): Failure =>
  new Failure("INVALID", `Cannot read "${name}": ${reason}`);

export function tooLarge(name: string, what: string, maxBytes: number): Failure {
  const limit = `a script can load ${sizeText(maxBytes)} of a file (--max-response-mb)`;
  return new Failure("LIMIT", `Cannot read "${name}": ${what}, and ${limit}. files.ref can send it without loading it`);
}

/** Throws `LIMIT` before it reads anything. */
export async function wholeOf(
  { name, bytes, read }: Pick<FoundFile, "name" | "bytes" | "read">,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer>> {
  if (bytes > maxBytes) throw tooLarge(name, `it has ${sizeText(bytes)}`, maxBytes);
  const whole = new Uint8Array(bytes);
  let filled = 0;
  for await (const chunk of read()) whole.set(chunk, (filled += chunk.length) - chunk.length);
  return whole.subarray(0, filled);
}

/** Without a byte-order mark. Throws `INVALID`. */
export function decode(name: string, bytes: Uint8Array, encoding = "utf-8"): string {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    // As in UTF-16 without a mark. A log may hold some after a power cut, but not at its start.
    if (!text.slice(0, 4).includes("\0")) return text;
  } catch (error) {
    if (error instanceof RangeError) throw unreadable(name, `"${oneLine(encoding, 40)}" is not a known encoding`);
  }
  throw unreadable(
    name,
    `it is not ${encoding.toUpperCase()} text. Save it as UTF-8 (in Excel, "CSV UTF-8"), or name its encoding: ` +
      `{ encoding: "windows-1252" } for Excel's plain CSV in Western Europe, "utf-16" for its Unicode Text`,
  );
}
