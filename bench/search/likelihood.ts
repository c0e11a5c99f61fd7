import type { Signs } from "../../src/catalog/search/weights.ts";

/** A question's candidates, of which at least one is right. */
export interface Example {
  candidates: { signs: Signs; isRight: boolean }[];
  /** What it counts for beside other examples. */
  weight: number;
}

/** A question that no weights can answer must not bend them: every likelihood is taken to be at least this. */
export const FLOOR = 0.01;
/** Pulls each weight towards nothing. */
const SHRINKAGE = 2;
const STEPS = 150;

/** Each candidate as the places and amounts of the signs that it shows. */
function rowsOf({ candidates }: Example, names: string[]) {
  return candidates.map(({ signs, isRight }) => {
    const places = Int32Array.from([...names.keys()].filter((place) => signs[names[place]!]));
    return { places, amounts: Float64Array.from(places, (place) => signs[names[place]!]!), isRight };
  });
}

/** The weights under which a right candidate is likeliest to be drawn, by Adam's gradient ascent. */
export function fitSigns(examples: Example[]): Signs {
  const seen = new Set<string>();
  for (const { candidates } of examples) for (const { signs } of candidates) for (const name in signs) seen.add(name);
  const names = [...seen];
  const questions = examples.map((example) => ({ rows: rowsOf(example, names), weight: example.weight }));
  const weights = Float64Array.from(names, (name) => name === "words" || name === "suits" ? 3 : 0);
  const [mean, square] = [new Float64Array(names.length), new Float64Array(names.length)];
  for (let step = 1; step <= STEPS; step++) {
    const slope = weights.map((weight) => -SHRINKAGE * weight);
    for (const { rows, weight } of questions) {
      let [all, right] = [0, 0];
      const odds = rows.map(({ places, amounts, isRight }) => {
        let score = 0;
        for (let at = 0; at < places.length; at++) score += weights[places[at]!]! * amounts[at]!;
        const odds = Math.exp(score);
        all += odds;
        if (isRight) right += odds;
        return odds;
      });
      const pull = weight * right / (right + FLOOR * all);
      for (const [row, { places, amounts, isRight }] of rows.entries()) {
        const share = pull * odds[row]! * ((isRight ? 1 / right : 0) - 1 / all);
        if (Math.abs(share) < 1e-4) continue;
        for (let at = 0; at < places.length; at++) slope[places[at]!]! += share * amounts[at]!;
      }
    }
    for (const [place, gain] of slope.entries()) {
      mean[place] = 0.9 * mean[place]! + 0.1 * gain;
      square[place] = 0.99 * square[place]! + 0.01 * gain ** 2;
      const size = Math.sqrt(square[place]! / (1 - 0.99 ** step)) + 1e-8;
      weights[place]! += 0.1 * mean[place]! / (1 - 0.9 ** step) / size;
    }
  }
  return Object.fromEntries(names.map((name, place) => [name, +weights[place]!.toFixed(2)]));
}
