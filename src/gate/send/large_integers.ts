import { type ApiResponse, parseJson, responseText } from "../../core/mod.ts";
import type { Inverse } from "../../platforms/mod.ts";

const QUOTED_DIGITS = /(?<!\\)"(-?\d{16,})"(?!:)/g;

/** Values that were read hold an integer that is too large for a number as a string. It must go back as a number. */
export class LargeIntegers {
  readonly #digits = new Set<string>();
  /** Digits that were also there as a string, so that the two cannot be told apart. */
  readonly #ambiguous = new Set<string>();

  readonly noteIn = (response: ApiResponse): void => this.noteText(responseText(response));

  noteText(json: string): void {
    if (!/\d{16}/.test(json)) return;
    const strings = new Set(json.match(QUOTED_DIGITS));
    parseJson(json, (digits) => {
      this.#digits.add(digits);
      if (strings.has(`"${digits}"`)) this.#ambiguous.add(`"${digits}"`);
    });
  }

  /** `undefined` when it cannot be told which are numbers. */
  restore(json: string): string | undefined {
    if (json.match(QUOTED_DIGITS)?.some((quoted) => this.#ambiguous.has(quoted))) return undefined;
    return json.replace(QUOTED_DIGITS, (quoted, digits) => this.#digits.has(digits) ? digits : quoted);
  }

  /** None, when one of them cannot be restored. */
  restoreIn(inverses: Inverse[]): Inverse[] {
    const restored = structuredClone(inverses);
    for (const { body } of restored.flatMap(({ calls }) => calls)) {
      if (body?.kind !== "json") continue;
      const text = this.restore(body.text);
      if (text === undefined) return [];
      body.text = text;
    }
    return restored;
  }
}
