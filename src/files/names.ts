import { extname } from "node:path";
import { Failure, oneLine } from "../core/mod.ts";

/** With a number added, it is still within the 255 bytes of common file systems. */
const MAX_NAME_BYTES = 240;

/** The same on every system, so that a file can be downloaded anywhere under its name. */
const FAULTS: [RegExp, string][] = [
  [/^$/, "it is empty"],
  [/[/\\]/, "files have plain names, with no folder"],
  [/^\.|\.$/, "it begins or ends with a dot"],
  [/[:*?"<>|]/, 'it has one of : * ? " < > |'],
  [/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029]/u, "it has a control character"],
  [/^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i, "Windows keeps it for a device"],
];

export function faultIn(name: string): string | undefined {
  if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) return `it is longer than ${MAX_NAME_BYTES} bytes`;
  return FAULTS.find(([pattern]) => pattern.test(name))?.[1];
}

/** The name in its one spelling. Throws `INVALID`. */
export function checkedName(given: string): string {
  const name = given.trim().normalize();
  const fault = faultIn(name);
  if (fault) throw new Failure("INVALID", `Cannot use "${oneLine(given, 100)}" as a file's name: ${fault}`);
  return name;
}

/** In lower case, without the dot. */
export const extensionOf = (name: string): string => extname(name).slice(1).toLowerCase();

function partsOf(name: string): [stem: string, ending: string] {
  const [, stem, ending = ""] = /^(.*?)((?:\.tar)?\.[^.]*)?$/.exec(name)!;
  return [stem!, ending];
}

/** Whether saving as `wanted` could have given `name` in its place. */
export function isNumberedName(name: string, wanted: string): boolean {
  const [stem, ending] = partsOf(name);
  return name !== wanted && stem.replace(/-[1-9]\d*$/, "") + ending === wanted;
}

/** `a.csv`, `a-2.csv`, `a-3.csv` and so on. */
export function* numberedNames(name: string): Generator<string, never> {
  const [stem, ending] = partsOf(name);
  yield name;
  for (let number = 2;; number++) yield `${stem}-${number}${ending}`;
}
