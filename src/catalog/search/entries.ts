import { isSafeMethod, type JsonObject, splitPath } from "../../core/mod.ts";
import { flatten, preferredMedia } from "../describe/schemas.ts";
import { requestContent, responseContent } from "../parse/operations.ts";
import { listOf, objectOf, textOf } from "../parse/references.ts";
import type { CatalogHints, Operation } from "../types.ts";
import { type Action, actionsOf, type Question } from "./question.ts";
import { splitWords, stem, tellingTerms } from "./words.ts";

/** What search knows of an operation. */
export interface Entry {
  operation: Operation;
  actions: Action[];
  /** What its summary and the end of its path begin with, which is the API's own verb for it if there is one. */
  verbs: string[];
  scope: Question["scope"];
  /** A paged list, on a platform that has no jobs to say which lists are wanted. */
  isMainList: boolean;
  isCreation: boolean;
  isDeprecated: boolean;
  /** The terms of its query parameters' names. */
  filters: string[];
  /** It answers only one who has something to give it, such as a list of ids. */
  needsFilter: boolean;
  hasPeriod: boolean;
  hasSearch: boolean;
  tags: string[];
  summary: string[];
  path: string[];
  /** The terms of what an id in its path picks, before the last part: `edge` in `/edge/{id}/devices`. */
  owners: string[];
  /** The terms of the last part of its path that names something. */
  ending: string[];
  /** How many ids stand before the last part of its path. */
  parents: number;
  /** The last term of its path, or else of its summary, that names something: what it returns or acts on. */
  subject: string;
  /** The jobs that the platform lists for it: the more, the more often it is wanted. */
  jobs: string[][];
  /** What a path such as `/{entityType}/{id}` or `/rpc/{deviceId}` is about, by its parameters. */
  kinds: string[];
  /** Its operation id and the names of its filters. */
  labels: string[];
  /** Its tags and the opening of its description. */
  context: string[];
  /** The rest of its description, and the names of the fields that it takes and gives. */
  details: string[];
}

/** A summary that runs on is a description. */
const MAX_SUMMARY_TERMS = 6;
/** What follows a summary's first sentence, or stands in brackets, explains it. */
const SUMMARY_END = /(?<=\w\w)\.\s|\s\(|\(\w+\)$| - /;
const MAX_FIELDS = 60;
/** Words at the end of a path that say how its subject is picked or what is done to it. */
const QUALIFIERS = new Set(tellingTerms("name id info page update json batch bulk search filter details query"));
const CREATION = /^(create|add|new|register|save|post)/i;
/** Required parameters that any asker can fill in. */
const ROUTINE_FILTER = /page|limit|size|offset|sort|org|tenant/i;
const PERIOD_START = /^(start|since|from$|after|begin|(date|time)_?from)/i;
const SEARCH_FILTER = /search|name$|^(q|query|filter)$/i;

export function entriesOf(operations: readonly Operation[], hints: CatalogHints): Entry[] {
  const summaries = operations.map(({ summary }) => tellingTerms(summary.split(SUMMARY_END)[0]!));
  const known = new Set(summaries.flat());
  const segments = new Map<string, string[]>();
  const termsIn = (segment: string) =>
    segments.getOrInsertComputed(
      segment,
      () => splitWords(segment).flatMap((word) => partsOf(word, known) ?? word).flatMap(tellingTerms),
    );
  const partsIn = (path: string) =>
    splitPath(path.replace(/\{[^}]*\}/g, "")).filter((segment) => !/^(api|rest|v\d\w*)$/.test(segment))
      .map(termsIn).filter((terms) => terms.length > 0);
  const fields = new Map<JsonObject, string[]>();
  return operations.map((operation, index) => {
    const { raw, parameters, document: { spec } } = operation;
    const path = partsIn(operation.path);
    const named = path.findLast((terms) => terms.some((term) => !QUALIFIERS.has(term))) ?? [];
    const owners = [...operation.path.matchAll(/[^/{}]+(?=\/\{)/g)].flatMap(([segment]) => partsIn(segment));
    const description = textOf(raw.description).slice(0, 600).split("<section")[0]!;
    const filters = parameters.filter((parameter) => parameter.in === "query");
    const filterTerms = tellingTerms(filters.map(({ name }) => name).join(" "));
    const kinds = parameters.filter((each) => each.in === "path" && /(type|kind)$/i.test(each.name))
      .flatMap(({ description, schema }) => [description, ...listOf(schema.enum)]);
    const ids = hints.purposes ? [] : operation.path.match(/(?<=\{)\w+?(?=_?id\})/gi) ?? [];
    const opening = [operation.summary, operation.path, description.slice(0, 160)];
    const ending = operation.method === "GET" ? "" : /[^/}]*$/.exec(operation.path)![0];
    const schemas = [requestContent(operation), responseContent(operation)]
      .map((content) => flatten(spec, preferredMedia(content)?.media.schema));
    return {
      operation,
      actions: actionsDoneBy(operation),
      verbs: [operation.summary, ending].flatMap((text) => splitWords(text).slice(0, 1)).map(stem),
      scope: scopeOf(operation),
      isMainList: !hints.purposes && !!hints.isCollection?.(operation),
      summary: summaries[index]!.slice(0, MAX_SUMMARY_TERMS),
      path: [...new Set(path.flat())],
      owners: owners.flat().filter((term) => !named.includes(term) && !QUALIFIERS.has(term)),
      ending: named.filter((term) => !QUALIFIERS.has(term)),
      tags: tellingTerms(listOf(raw.tags).map(textOf).join(" ")),
      isCreation: operation.method === "POST" && CREATION.test(operation.summary),
      isDeprecated: raw.deprecated === true || /^\W*deprecated/i.test(description),
      filters: filterTerms,
      needsFilter: filters.some(({ required, name }) => required && !ROUTINE_FILTER.test(name)),
      hasPeriod: parameters.some(({ name }) => PERIOD_START.test(name)),
      hasSearch: filters.some(({ name }) => SEARCH_FILTER.test(name)),
      parents: operation.path.match(/\}\/./g)?.length ?? 0,
      subject: [...summaries[index]!, ...path.flat()].findLast((term) => !QUALIFIERS.has(term) && !/^\d/.test(term)) ??
        "",
      jobs: hints.purposes?.(operation)?.split(";").map(tellingTerms) ?? [],
      kinds: tellingTerms([...kinds, ...ids].map(textOf).join(" ")),
      labels: [...tellingTerms(textOf(raw.operationId)), ...filterTerms],
      context: tellingTerms([...listOf(raw.tags), ...opening].map(textOf).join(" ")),
      details: [
        ...tellingTerms([description, ...filters.flatMap(({ schema }) => listOf(schema.enum)).map(textOf)].join(" ")),
        ...schemas.flatMap((schema) => fields.getOrInsertComputed(schema, () => fieldTerms(spec, schema))),
      ],
    };
  });
}

/** The known words that one such as `deviceprofiles` is made of, if it is. */
function partsOf(word: string, known: Set<string>): string[] | undefined {
  if (known.has(stem(word))) return [word];
  for (let end = Math.min(word.length - 3, 20); end >= 3 && word.length < 40; end--) {
    const rest = known.has(stem(word.slice(0, end))) && partsOf(word.slice(end), known);
    if (rest) return [word.slice(0, end), ...rest];
  }
}

/** Nearest first, which reaches through a list and its envelope. */
function fieldTerms(spec: JsonObject, root: JsonObject): string[] {
  const names: string[] = [];
  const schemas = new Set([root]);
  for (const schema of schemas) {
    if (names.length >= MAX_FIELDS) break;
    const properties = Object.entries(objectOf(schema.properties)).slice(0, MAX_FIELDS);
    names.push(...properties.map(([name]) => name));
    for (const node of [schema.items ?? [], ...properties.map(([, node]) => node)].flat()) {
      schemas.add(flatten(spec, node));
    }
  }
  return tellingTerms(names.join(" "));
}

/** Some APIs do everything by POST, so there the summary's verb counts. */
function actionsDoneBy({ method, path, summary, document }: Operation): Action[] {
  if (isSafeMethod(method) || objectOf(document.mcp?.tools[path]?.annotations).readOnlyHint === true) return ["read"];
  if (method === "DELETE") return ["delete"];
  const [verb, ...rest] = splitWords(summary);
  // A generated summary such as "Put a rack" only repeats the method.
  if (verb === "put" && method === "PUT") return ["update"];
  const said = actionsOf(verb)?.concat(rest[0] === "or" ? actionsOf(rest[1]) ?? [] : []);
  return method === "POST" ? said ?? ["create", "update"] : ["update", ...said ?? []];
}

function scopeOf({ method, path, summary }: Operation): Question["scope"] {
  if (/\b(list|all)\b/i.test(summary)) return "many";
  // It gives only what the asker can already name.
  if (/\bby (\w+ )?ids\b/i.test(summary)) return "one";
  if (path.endsWith("}") || /\bby id$/i.test(summary)) return "one";
  return method === "POST" ? undefined : "many";
}
