import { type ApiResponse, parseJson, responseText } from "../../core/mod.ts";
import type { Inverse } from "../../platforms/mod.ts";

const QUOTED_DIGITS = /(?<!\\)"(-?\d{16,})"(?!:)/g;

/** Before-images hold an integer that is too large for a number as a string. An undo must put it back as a number. */
export class LargeIntegers {
  readonly #digits = new Set<string>();
  /** Digits that were also there as a string, so that the two cannot be told apart. */
  readonly #ambiguous = new Set<string>();

  readonly noteIn = (response: ApiResponse): void => {
    const text = responseText(response);
    const strings = new Set(text.match(QUOTED_DIGITS));
    parseJson(text, (digits) => {
      this.#digits.add(digits);
      if (strings.has(`"${digits}"`)) this.#ambiguous.add(`"${digits}"`);
    });
  };

  restoreIn(inverses: Inverse[]): Inverse[] {
    const bodies = inverses.flatMap(({ calls }) => calls).map(({ body }) => body?.kind === "json" ? body.text : "");
    if (bodies.some((text) => text.match(QUOTED_DIGITS)?.some((quoted) => this.#ambiguous.has(quoted)))) return [];
    const restore = (text: string): string =>
      text.replace(QUOTED_DIGITS, (quoted, digits) => this.#digits.has(digits) ? digits : quoted);
    return inverses.map((inverse) => ({
      ...inverse,
      calls: inverse.calls.map((call) =>
        call.body?.kind === "json" ? { ...call, body: { ...call.body, text: restore(call.body.text) } } : call
      ),
    }));
  }
}
