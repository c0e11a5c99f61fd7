import { type ApiResponse, parseJson, responseText } from "../api/mod.ts";
import type { Inverse } from "../platforms/mod.ts";

/** Before-images hold an integer that is too large for a number as a string. An undo must put it back as a number. */
export class LargeIntegers {
  readonly #digits = new Set<string>();
  /** Whether the same digits were also there as a string, so that the two cannot be told apart. */
  #isAmbiguous = false;

  readonly noteIn = (response: ApiResponse): void => {
    const text = responseText(response);
    parseJson(text, (digits) => {
      this.#digits.add(digits);
      this.#isAmbiguous ||= text.includes(`"${digits}"`);
    });
  };

  restoreIn(inverses: Inverse[]): Inverse[] {
    if (this.#isAmbiguous) return [];
    const restore = (text: string): string =>
      text.replace(
        /(?<=[:,[])"(-?\d{16,})"(?=[,\]}])/g,
        (quoted, digits) => this.#digits.has(digits) ? digits : quoted,
      );
    return inverses.map((inverse) => ({
      ...inverse,
      calls: inverse.calls.map((call) =>
        call.body?.kind === "json" ? { ...call, body: { ...call.body, text: restore(call.body.text) } } : call
      ),
    }));
  }
}
