/**
 * `deno run -A bench/search/fit.ts [--words]` fits `src/catalog/search/weights.json` to the tuning questions.
 * It fits the signs' weights from nothing. With `--words` it also moves the other weights from where they are, which
 * takes some minutes.
 */
import { writeFileSync } from "node:fs";
import type { CatalogHints } from "../../src/catalog/mod.ts";
import { indexCandidates } from "../../src/catalog/search/search.ts";
import { scoreOf, WEIGHTS, type Weights } from "../../src/catalog/search/weights.ts";
import { HINTS as CUMULOCITY } from "../../src/platforms/cumulocity/specs/hints.ts";
import { HINTS as DC3 } from "../../src/platforms/dc3/hints.ts";
import { isCollection } from "../../src/platforms/openapi/paging/mod.ts";
import { type Api, load } from "./apis.ts";
import { type Example, fitSigns, FLOOR } from "./likelihood.ts";

const BARE: CatalogHints = { client: "api", isCollection };
/** Without their hints, Cumulocity and DC3 stand for two more makers' documents, at half the weight. */
const SOURCES: [Api, CatalogHints, weight: number][] = [
  ["Cumulocity", CUMULOCITY, 2],
  ["Cumulocity", BARE, 0.5],
  ["DC3", DC3, 1],
  ["DC3", BARE, 0.5],
  ["hawkBit", BARE, 1],
  ["InfluxDB", BARE, 1],
  ["ThingsBoard", BARE, 1],
  ["ChirpStack", BARE, 1],
];
/** A weight moves by this factor, and only for a gain in likelihood that chance would hardly give. */
const STEP = 1.25;
const LEAST_GAIN = 3;

const folder = Deno.env.get("MC8YP_OPENAPI_DIR");
if (!folder) throw new Error("Set MC8YP_OPENAPI_DIR to the folder with the APIs' documents");
const sources = await Promise.all(
  SOURCES.map(async ([api, hints, weight]) => ({ ...await load(api, "tuning", folder), hints, weight })),
);

function examplesUnder(weights: Weights): Example[] {
  return sources.flatMap(({ catalog, questions, hints, weight }) => {
    const candidatesFor = indexCandidates(catalog.operations, hints, weights);
    return questions.map(({ question, accepted }) => ({
      weight,
      candidates: candidatesFor(question).candidates
        .map(({ entry, signs }) => ({
          signs: Object.assign({}, ...signs),
          isRight: accepted.includes(entry.operation.key),
        })),
    }));
  }).filter(({ candidates }) => candidates.some(({ isRight }) => isRight));
}

/** Its logarithm, above that of finding no right operation at all. */
function likelihoodOf(weights: Weights): number {
  return examplesUnder(weights).reduce((sum, { candidates, weight }) => {
    const odds = (some: typeof candidates) =>
      some.reduce((all, { signs }) => all + Math.exp(scoreOf([signs], weights.signs)), 0);
    return sum + weight * Math.log(1 + odds(candidates.filter(({ isRight }) => isRight)) / odds(candidates) / FLOOR);
  }, 0);
}

function withSigns(weights: Weights): Weights {
  return { ...weights, signs: fitSigns(examplesUnder(weights)) };
}

/** Tries each weight of a field or a word a step up, and else a step down. */
function withWords(weights: Weights): Weights {
  let best = likelihoodOf(weights);
  for (const group of ["fields", "words"] as const) {
    for (const [name, value] of Object.entries(weights[group])) {
      for (const moved of [value * STEP, value / STEP].filter((moved) => moved < 1)) {
        const tried = { ...weights, [group]: { ...weights[group], [name]: +moved.toPrecision(2) } };
        const likelihood = likelihoodOf(tried);
        if (likelihood < best + LEAST_GAIN) continue;
        [weights, best] = [tried, likelihood];
        break;
      }
    }
  }
  return weights;
}

let weights = withSigns(WEIGHTS);
if (Deno.args.includes("--words")) weights = withSigns(withWords(weights));
const file = new URL("../../src/catalog/search/weights.json", import.meta.url);
writeFileSync(file, `${JSON.stringify(weights, null, 2)}\n`);
console.log(`Fitted ${Object.keys(weights.signs).length} signs. Log-likelihood: ${likelihoodOf(weights).toFixed(0)}`);
