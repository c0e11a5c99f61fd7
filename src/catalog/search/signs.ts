import type { Asked, Said } from "./asked.ts";
import type { Entry } from "./entries.ts";
import type { Match } from "./match.ts";
import type { Action } from "./question.ts";
import type { Terms } from "./terms.ts";
import type { Signs } from "./weights.ts";

const PROMINENT = 0.6;
/** A path is plain when the question leaves less than this of its ending unsaid, and it goes through no other object. */
const PLAIN_LACK = 0.6;

/** Signs of how often an operation is wanted, whatever the question. */
export function traitsOf(entry: Entry, terms: Terms): Signs {
  const { jobs, path, parents, subject, owners, ending } = entry;
  const commonness = (term = "") => Math.log(terms.share(term) + 0.001);
  return {
    jobs: Math.log(1 + jobs.length),
    commonSubject: commonness(subject),
    // It has many rivals that match the same word.
    commonRoot: commonness(owners[0] ?? ending[0]),
    pathTerms: path.length,
    parents,
    deprecated: +entry.isDeprecated,
    filters: Math.log(1 + entry.filters.length),
    needsFilter: +entry.needsFilter,
  };
}

/** Signs that an operation is, or is not, the one asked for. */
export function signsOf(entry: Entry, match: Match, asked: Asked): Signs {
  return Object.assign(intentSigns(entry, asked), nameSigns(entry, asked), coverageSigns(match, asked));
}

/** What is to be done, and to how many. */
function intentSigns(entry: Entry, asked: Asked): Signs {
  const { scope, parents, isMainList } = entry;
  const writes = !entry.actions.includes("read");
  const manyForOne = asked.scope === "one" && scope === "many";
  return {
    suits: Math.log(suitability(entry, asked)),
    writesUnasked: +(writes && asked.actions.length === 0),
    writesForName: +(writes && asked.isDescription),
    creates: +(asked.wantsNew && entry.isCreation),
    period: +(asked.hasPeriod && entry.hasPeriod),
    searches: +(asked.isSearch && entry.hasSearch),
    listForMany: +(isMainList && asked.scope === "many"),
    listForOther: +(isMainList && asked.scope !== "many"),
    listForCount: +(isMainList && asked.wantsCount),
    oneForMany: +(asked.scope === "many" && scope === "one"),
    manyForOne: +(manyForOne && parents === 0),
    // The one that was named may be the parent: "temperature of a sensor".
    partsForOne: +(manyForOne && parents > 0),
    writesManyForOne: +(manyForOne && writes),
  };
}

/** What the operation is about, and what its names have that the question has not. */
function nameSigns(entry: Entry, { said, first, head, rest }: Asked): Signs {
  const { path, summary, owners, ending, subject } = entry;
  const most = (name: string[], where: Said) => name.reduce((best, term) => Math.max(best, where.get(term) ?? 0), 0);
  const lack = (name: string[]) => name.reduce((sum, term) => sum + 1 - (said.get(term) ?? 0), 0);
  // Jobs say what an operation is for better than its names do.
  const unsaid = (name: string[]) => entry.jobs.length > 0 ? 0 : name.filter((term) => !said.has(term)).length;
  const isPlain = owners.length === 0 && lack(ending) < PLAIN_LACK;
  return {
    subjectFirst: Math.log(1 + 0.3 * (first.get(subject) ?? 0)),
    subjectIsHead: head.get(subject) ?? 0,
    headInSummary: most(summary, head),
    ownerInRest: Math.max(most(owners, rest), most(entry.kinds, rest)),
    filterSaid: most(entry.filters.filter((term) => !path.includes(term) && !head.has(term)), said),
    tagSaid: most(entry.tags, said),
    plainList: isPlain && entry.isMainList ? most(ending, head) : 0,
    // "The address of a customer" is a field of the customer.
    plainObject: isPlain && entry.scope === "one" ? most(ending, rest) : 0,
    // A long path costs nothing where the question says the whole summary.
    unsaidInName: summary.length > 0 ? Math.min(unsaid(path), unsaid(summary)) : unsaid(path),
    unsaidInSummary: unsaid(summary),
    lackInPath: lack(path),
    lackInSummary: lack(summary),
  };
}

/** How much of the question the operation has. */
function coverageSigns(match: Match, { phrases, actions, worths }: Asked): Signs {
  const prominent = new Set<number>();
  const explained = worths.map(() => 0);
  let verb = 0;
  for (const { place, prominence, wording, score } of match.values()) {
    if (prominence >= PROMINENT) prominent.add(place);
    explained[place] = Math.max(explained[place]!, wording.weight);
    if (phrases[place]!.isVerb && actions.length > 0) verb = Math.max(verb, score);
  }
  const sum = (all: number[]) => all.reduce((a, b) => a + b);
  return { breadth: Math.log(1 + prominent.size), explained: sum(explained) / sum(worths), verb };
}

/** How well the operation suits what the asker wants done, from 0 to 1. */
export function suitability({ actions, verbs }: Entry, asked: Asked): number {
  // The API's own verb counts whatever its method: "export" may be a POST, and "unlock" a DELETE.
  return Math.max(agreement(asked.actions, actions), ...verbs.map((own) => asked.verb.get(own) ?? 0));
}

function agreement(wanted: Action[], done: Action[]): number {
  if (wanted.length === 0) return done.includes("read") ? 1 : done.includes("delete") ? 0.5 : 0.6;
  if (wanted.some((action) => done.includes(action))) return 1;
  // People say "update the firmware" of what the API does by creating something.
  const changes = (actions: Action[]) => actions.includes("create") || actions.includes("update");
  return changes(wanted) && changes(done) ? 0.65 : 0.3;
}
