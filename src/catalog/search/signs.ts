import type { Asked, Said } from "./asked.ts";
import type { Entry } from "./entries.ts";
import { fitOf, type Match } from "./match.ts";
import { isQualifier } from "./names.ts";
import type { Terms } from "./terms.ts";
import { type Action, isEnding } from "./verbs.ts";
import type { Signs } from "./weights.ts";

const PROMINENT = 0.55;
/** Everything is the caller's tenant's, so nobody says so. */
const AMBIENT = new Set(["tenant", "org", "organization"]);

/** Signs that an operation is, or is not, the one asked for. `best` is the most that any scores for its words. */
export function signsOf(entry: Entry, match: Match, asked: Asked, terms: Terms, best: number): Signs[] {
  return [
    traits(entry, terms),
    intentSigns(entry, asked),
    subjectSigns(entry, asked),
    lackSigns(entry, asked),
    wordSigns(entry, match, asked, terms, best),
  ];
}

function most(name: string[], where: Said): number {
  let best = 0;
  for (const term of name) best = Math.max(best, where.get(term) ?? 0);
  return best;
}

function sum<T>(all: T[], amount: (each: T, place: number) => number): number {
  return all.reduce((total, each, place) => total + amount(each, place), 0);
}

/** How often it is wanted, whatever the question. */
function traits({ jobs, subject, owners, ending, filters, needsFilter }: Entry, terms: Terms): Signs {
  const commonness = (term = "") => Math.log(terms.share(term) + 0.001);
  return {
    hasJobs: +(jobs.length > 0),
    commonSubject: commonness(subject),
    // It has many rivals that match the same word.
    commonRoot: commonness(owners[0]?.[0] ?? ending[0]),
    filters: Math.log(1 + filters.length),
    needsFilter: +needsFilter,
  };
}

/** What is to be done, and to how many. */
function intentSigns(entry: Entry, asked: Asked): Signs {
  const { scope, isCollection, actions } = entry;
  const isOnly = (some: Action[], action: Action) => some.length > 0 && some.every((each) => each === action);
  const creates = entry.isCreation && !entry.isLink;
  return {
    suits: Math.log(suitability(entry, asked)),
    writesForName: +(asked.isDescription && !actions.includes("read")),
    deletesUnasked: +(isOnly(actions, "delete") && !asked.actions.includes("delete")),
    updatesForCreate: +(isOnly(actions, "update") && isOnly(asked.actions, "create")),
    creates: +(creates && asked.wantsNew),
    createsUnasked: creates && !asked.wantsNew ? asked.head.get(entry.subject) ?? 0 : 0,
    ends: +(asked.ends && (entry.verbs.some(isEnding) || isOnly(actions, "delete"))),
    link: entry.isLink ? asked.links : 0,
    period: +(asked.hasPeriod && entry.hasPeriod),
    searches: +(asked.isSearch && entry.hasSearch),
    idsUnasked: +(!asked.wantsIds && entry.needsIds),
    listForOther: +(isCollection && asked.scope !== "many"),
    listForCount: +(isCollection && asked.wantsCount),
    oneForMany: +(asked.scope === "many" && scope === "one"),
    oneForAny: +(!asked.scope && scope === "one"),
    oneForOne: +(asked.scope === "one" && scope === "one"),
    // Where it has an owner, that may be the one: "temperature of a sensor".
    manyForOne: +(asked.scope === "one" && scope === "many" && entry.owners.length === 0),
  };
}

/** What the operation is about, and which part of the question says so. */
function subjectSigns(entry: Entry, asked: Asked): Signs {
  const { path, summary, ending, subject, object, takesAnyKind } = entry;
  const { said, verb, head, before, rest } = asked;
  const owners = entry.owners.flat();
  const subjects = [subject, ending.at(-1) ?? ""];
  const isPlain = owners.length === 0 && object.every((term) => said.has(term) || AMBIENT.has(term));
  const asHead = most(subjects, head);
  const aside = Math.max(most(subjects, rest), most(subjects, before));
  const asVerb = Math.max(most(object, verb), most(path, verb));
  return {
    endingSaid: said.get(subjects[1]!) ?? 0,
    // "The rules of a dashboard" are no dashboard, but "the title of a dashboard" is a field of one.
    subjectAside: asHead ? 0 : aside * asked.headIsThing,
    headIsField: aside * most(entry.fields, head),
    headInSummary: most(summary, head),
    headInJobs: Math.max(0, ...entry.jobs.map((job) => most(job, head))),
    pluralForSingular: entry.isPlural && !asked.headIsPlural && asked.scope !== "many" ? asHead : 0,
    singularForPlural: !entry.isPlural && asked.headIsPlural ? asHead : 0,
    subjectBefore: asHead ? 0 : most(subjects, before),
    plainHead: isPlain ? asHead : 0,
    plainList: isPlain && entry.isCollection ? asHead : 0,
    // "Restart the pump" makes a command for a device, and no device.
    verbInName: asked.verbIsThing ? asVerb : 0,
    verbOnOwner: asVerb * Math.max(most(owners, head), +takesAnyKind),
    verbIgnored: asked.verbIsThing && isPlain && !asVerb ? asHead : 0,
    ownerInRest: Math.max(most(owners, rest), most(entry.kinds, rest)),
    ownerAndHead: Math.max(most(owners, rest), most(owners, before)) * asHead,
    // "The updates of all devices" are not those of one.
    ownerInPlural: most(owners, asked.plurals),
    anyKind: takesAnyKind ? asked.restHasThing : 0,
    tagSaid: most(entry.tags, said),
  };
}

/** What the operation's names have that the question has not. */
function lackSigns({ path, summary, owners, jobs, takesAnyKind }: Entry, { said }: Asked): Signs {
  const unsaid = (name: string[]) => sum(name, (term) => +!(said.has(term) || isQualifier(term) || AMBIENT.has(term)));
  const least = Math.min(unsaid(path), ...[summary, ...jobs].filter(({ length }) => length > 0).map(unsaid));
  // Jobs say what an operation is for better than its names do.
  if (jobs.length > 0) return { unsaidInJobs: least };
  return {
    unsaidInName: least,
    unsaidInPath: unsaid(path),
    wholeName: +(least === 0),
    unsaidInSummary: unsaid(summary),
    unsaidOwners: takesAnyKind ? 0 : sum(owners, (terms) => 1 - most(terms, said)),
  };
}

/** How much of the question the operation has. */
function wordSigns(entry: Entry, match: Match, { worths, titled }: Asked, terms: Terms, best: number): Signs {
  const explained = worths.map(() => 0);
  const prominent = worths.map(() => 0);
  let all = 0;
  for (const { place, prominence, wording, score } of match.values()) {
    all += score;
    explained[place] = Math.max(explained[place]!, wording.weight);
    if (prominence >= PROMINENT) prominent[place] = Math.max(prominent[place]!, wording.weight);
  }
  const fit = Math.log(1 + fitOf(entry, match, terms) / all);
  return {
    fitOfJobs: entry.jobs.length > 0 ? fit : 0,
    words: Math.log(all),
    wordsToBest: all / best,
    fit,
    prominent: sum(prominent, (weight) => weight),
    explained: sum(explained, (weight) => weight) / sum(worths, (worth) => worth),
    missed: sum(titled, (worth, place) => Math.max(0, worth - explained[place]!) ** 2),
  };
}

/** How well the operation suits what the asker wants done, from 0 to 1. */
export function suitability({ actions, verbs }: Entry, asked: Asked): number {
  // The API's own verb counts whatever its method: "export" may be a POST, and "unlock" a DELETE.
  // What is switched off may be deleted.
  const ends = asked.ends && actions.includes("delete") ? 0.65 : 0;
  return Math.max(agreement(asked.actions, actions), most(verbs, asked.verb), ends);
}

function agreement(wanted: Action[], done: Action[]): number {
  if (wanted.length === 0) return done.includes("read") ? 1 : done.includes("delete") ? 0.5 : 0.6;
  if (wanted.some((action) => done.includes(action))) return 1;
  // People say "update the firmware" of what the API does by creating something.
  const changes = (actions: Action[]) => actions.includes("create") || actions.includes("update");
  return changes(wanted) && changes(done) ? 0.65 : 0.3;
}
