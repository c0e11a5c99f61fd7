import { Failure, isObject, NUMBER_STAND_IN, textStandInFor } from "../../core/mod.ts";

const JSON_TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\de]+/g;
/** Numbers lie 100 apart, in the middle of their hundred, so that `id + 1` is noticed and is nobody's. */
const MIDDLE = "50";

/**
 * A script gets a number where the real answer will have one. Such a number means something only to the run that was
 * given it, and is turned back into its stand-in as it leaves the script, so that no plan or result holds one.
 */
export class StandInNumbers {
  /** Eight digits, with which sixteen still make an exact number. */
  readonly #start = String(80_000_000 + crypto.getRandomValues(new Uint32Array(1))[0]! % 10_000_000);
  readonly #standIns: string[] = [];

  /** Made when needed, which in most runs is never. */
  get #pattern(): RegExp {
    return new RegExp(`${this.#start}(\\d{6})(\\d\\d)`, "g");
  }

  get hasGiven(): boolean {
    return this.#standIns.length > 0;
  }

  /** A held answer as the script gets it. */
  give(json: string): string {
    return json.replace(NUMBER_STAND_IN, (_quoted, standIn) => {
      if (this.#standIns.length === 1e6) throw new Failure("LIMIT", "The held answers have too many numbers");
      return this.#start + String(this.#standIns.push(standIn) - 1).padStart(6, "0") + MIDDLE;
    });
  }

  inText(text: string): string {
    if (!text.includes(this.#start)) return text;
    return text.replace(this.#pattern, (whole, index, end) => {
      const standIn = end === MIDDLE ? this.#standIns[Number(index)] : undefined;
      return standIn ? textStandInFor(standIn) : whole;
    });
  }

  inJson(json: string): string {
    if (!json.includes(this.#start)) return json;
    return json.replace(JSON_TEXT_OR_NUMBER, (part) => {
      if (part.startsWith('"')) return this.inText(part);
      const standIn = this.#standIns[Number(part.slice(8, 14))];
      return standIn && part === this.#start + part.slice(8, 14) + MIDDLE ? `"${standIn}"` : part;
    });
  }

  /** A script's call, not yet checked. Throws `INVALID` for a number that was worked out from a stand-in. */
  inCall(call: unknown): unknown {
    if (!this.hasGiven || !isObject(call)) return call;
    const { body } = call;
    const isJson = isObject(body) && typeof body.text === "string" &&
      (body.kind === "json" || /^\s*[{[]/.test(body.text));
    const named = { ...call, body: isJson ? { ...body, text: this.inJson(body.text as string) } : body };
    const json = this.inJson(JSON.stringify(named));
    if (json.matchAll(this.#pattern).every(([, index]) => Number(index) >= this.#standIns.length)) {
      return JSON.parse(json);
    }
    const reason = "it holds a number that was worked out from a held answer, whose real values are not known yet";
    throw new Failure("INVALID", `Nothing was sent: ${reason}. Pass such a value on as it is`);
  }
}
