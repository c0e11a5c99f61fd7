import { encode } from "@toon-format/toon";
import { type Cut, Cutter, cutText } from "./truncate_cutter.ts";
import { describeCuts } from "./truncate_report.ts";

export interface FitOptions {
  format: "toon" | "json";
  maxChars: number;
}

export interface Fitted {
  text: string;
  /** A few lines that say what was left out, by path. Empty when `text` is the whole value. */
  omitted: string[];
}

interface Attempt {
  text: string;
  cuts: Cut[];
}

/** A table takes far less room in TOON than in JSON, so a value up to this many times the limit is tried whole. */
const WORTH_TRYING_WHOLE = 8;

/**
 * Shows the value that `json` holds in at most `maxChars`: a string as it is, anything else in `format`.
 * A value that is too large is cut by structure, so the text still parses.
 */
export function fitValue(json: string, { format, maxChars }: FitOptions): Fitted {
  const value: unknown = JSON.parse(format === "toon" ? withoutLoneSurrogates(json) : json);
  const attempt = typeof value === "string"
    ? fitText(value, maxChars)
    : fitStructure(value, format === "toon" ? encode : JSON.stringify, maxChars, json.length);
  if (!attempt) return { text: "", omitted: ["the result: none of it fits"] };
  return { text: attempt.text, omitted: describeCuts(attempt.cuts) };
}

function fitText(text: string, maxChars: number): Attempt | undefined {
  if (text.length <= maxChars) return { text, cuts: [] };
  if (maxChars < 1) return undefined;
  const start = cutText(text, maxChars);
  return { text: start, cuts: [{ path: [], of: "characters", shown: start.length - 1, total: text.length }] };
}

/** Only the encoder knows what a value really takes, so this searches for the most room whose cut still fits. */
function fitStructure(value: unknown, write: (value: unknown) => string, maxChars: number, jsonChars: number) {
  const cutter = new Cutter();
  if (cutter.fits(value, maxChars * WORTH_TRYING_WHOLE)) {
    const text = write(value);
    if (text.length <= maxChars) return { text, cuts: [] };
  }

  let best: Attempt | undefined;
  const fitsWith = (room: number): boolean => {
    const { kept, cuts } = cutter.cut(value, room);
    const text = write(kept);
    if (text.length <= maxChars) best = { text, cuts };
    return text.length <= maxChars;
  };
  let [low, high] = [-1, Math.max(maxChars, 1)];
  while (fitsWith(high)) {
    if (high > 2 * jsonChars) return best;
    [low, high] = [high, high * 2];
  }
  while (high - low > Math.max(1, low / 256)) {
    const middle = Math.floor((low + high) / 2);
    if (fitsWith(middle)) low = middle;
    else high = middle;
  }
  return best;
}

/** TOON refuses half a surrogate pair, which a script makes as easily as by `name.slice(0, 10)`. */
function withoutLoneSurrogates(json: string): string {
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))/g, (escape, lone) => lone ? "\\ufffd" : escape);
}
