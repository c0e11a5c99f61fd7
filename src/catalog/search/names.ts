import { splitPath } from "../../core/mod.ts";
import type { Operation } from "../types.ts";
import { partsOf } from "./spelling.ts";
import { actionsOf, isPlainVerb } from "./verbs.ts";
import { isPlural, splitWords, tellingTerms } from "./words.ts";

/** What an operation is called. The examples are from `GET /sites/{siteId}/pumpTypes`, "List the pump types of a site". */
export interface Names {
  summary: string[];
  path: string[];
  /** "Type": what its summary says that it returns or acts on. */
  subject: string;
  /** Its summary has that in the plural. */
  isPlural: boolean;
  /** "Pump type": the summary up to its first preposition, or else the ending. */
  object: string[];
  /** "Pump type": the last part of its path that names something. */
  ending: string[];
  /** "Site": each other thing that the caller must name. */
  owners: string[][];
}

/** A summary that runs on is a description. */
const MAX_SUMMARY_TERMS = 6;
const MAX_TITLE_TERMS = 8;
/** What follows a summary's first sentence, or stands in brackets, explains it. */
const SUMMARY_END = /(?<=\w\w)\.\s|\s\(|\(\w+\)$| - /;
/** These name no object: "the list of devices" is about devices. */
const FILLER =
  /\b(?:list|collection|bulk|page) of |\bone or \w+ |\b(?:single|method|object|entry)\b(?<!^.{0,3})(?= \w)/g;
const PREPOSITION = / (?:of|to|for|from|in|on|by|with|that|at|into|using|via) /;
/** Words that say how a thing is picked, or in what form it comes. */
const QUALIFIERS = new Set(tellingTerms("name id info page json batch bulk search filter details query"));
/** Required parameters that any asker can fill in. */
export const ROUTINE = /page|limit|size|offset|sort|org|tenant/i;

export const isQualifier = (term: string): boolean => QUALIFIERS.has(term);

/** Without a verb that only repeats the method, as in "Create or update a device". */
function withoutVerb(words: string[]): string[] {
  const start = words.findIndex((word, place) => !isPlainVerb(word) && word !== "or" || place > 2);
  return start < 0 ? [] : words.slice(start);
}

export function namesOf(operations: readonly Operation[]): Names[] {
  const titles = operations.map(({ summary }) =>
    withoutVerb(splitWords(summary.split(SUMMARY_END)[0]!)).join(" ").replace(FILLER, "").replace(
      "meta data",
      "metadata",
    )
  );
  const summaries = titles.map(tellingTerms);
  const known = new Set(summaries.flat());
  const segments = new Map<string, string[][]>();
  /** A segment's terms, and those after a "by" in it, as in `list_by_device_id`. */
  const partsIn = (segment: string) =>
    segments.getOrInsertComputed(segment, () => {
      if (/^(api|rest|v\d\w*)$/.test(segment)) return [[]];
      const words = splitWords(segment).flatMap((word) => partsOf(word, (term) => known.has(term)) ?? word);
      return withoutVerb(words).join(" ").split(/\bby\b/).map(tellingTerms);
    });
  const named = (terms: string[]) => terms.filter((term) => !QUALIFIERS.has(term) && !/^\d+$/.test(term));

  const read = operations.map((operation, index) => {
    const all = splitPath(operation.path);
    const parts = all.map((segment) => segment.includes("{") ? [[]] : partsIn(segment));
    const lastNamed = parts.findLastIndex(([terms]) => named(terms!).length > 0);
    const ending = named(parts[lastNamed]?.[0] ?? []);
    const [before = "", ...after] = titles[index]!.split(PREPOSITION);
    const withoutOwnVerb = before.replace(/^(?:\w+ or )?(\w+) /, (all, verb) => actionsOf(verb) ? "" : all);
    const inTitle = named(tellingTerms(withoutOwnVerb));
    const object = inTitle.length > 0 && summaries[index]!.length <= MAX_TITLE_TERMS ? inTitle : ending;
    const inPath = all.flatMap((segment, place) =>
      segment.includes("{") && place < lastNamed ? [parts[place - 1]?.flat() ?? []] : []
    );
    const required = operation.parameters.filter(({ required, name, in: place }) =>
      required && /id$/i.test(name) && (place === "path" || !ROUTINE.test(name))
    );
    return {
      summary: summaries[index]!.slice(0, MAX_SUMMARY_TERMS),
      path: [...new Set(parts.flat(2))],
      subject: object.at(-1) ?? "",
      isPlural: isPlural(before),
      object,
      ending,
      owners: [...inPath, ...required.map(({ name }) => tellingTerms(name))].map(named),
      afterObject: named(tellingTerms(after.join(" "))),
    };
  });
  const things = new Set(read.flatMap(({ subject, ending }) => [subject, ...ending]));
  return read.map(({ afterObject, ...names }) => {
    const [first, ...others] = distinctOwners(names.owners, names.subject, things);
    // The summary has another name for an owner in the path, or else it names the only one.
    const [inSummary = []] = distinctOwners([afterObject], names.subject, things);
    return { ...names, owners: [[...first ?? [], ...inSummary], ...others].filter(({ length }) => length > 0) };
  });
}

/** The path and a parameter often name the same owner, or the subject itself, or no thing at all. */
function distinctOwners(owners: string[][], subject: string, things: Set<string>): string[][] {
  const distinct: string[][] = [];
  for (const owner of owners) {
    const terms = owner.filter((term) => things.has(term) && term !== subject);
    const isKnown = distinct.some((other) => other.some((term) => terms.includes(term)));
    if (terms.length > 0 && owner.at(-1) !== subject && !isKnown) distinct.push(terms);
  }
  return distinct;
}
