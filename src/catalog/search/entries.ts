import { isSafeMethod, type JsonObject } from "../../core/mod.ts";
import { alternativesOf, flatten, preferredMedia } from "../describe/schemas.ts";
import { requestContent, responseContent } from "../parse/operations.ts";
import { listOf, objectOf, textOf } from "../parse/references.ts";
import type { CatalogHints, Operation } from "../types.ts";
import { type Names, namesOf, ROUTINE } from "./names.ts";
import type { Question } from "./question.ts";
import { type Action, actionsOf, isPlainVerb } from "./verbs.ts";
import { splitWords, stem, tellingTerms } from "./words.ts";

/** What search knows of an operation. */
export interface Entry extends Names {
  operation: Operation;
  actions: Action[];
  /** The API's own verb for it, if it has one, from the start of its summary and the end of its path. */
  verbs: string[];
  scope: Question["scope"];
  isCollection: boolean;
  isCreation: boolean;
  /** It joins two things, or parts them. */
  isLink: boolean;
  /** It serves things of any kind, as `/{entityType}/{id}` does. */
  takesAnyKind: boolean;
  isDeprecated: boolean;
  /** The terms of its query parameters' names. */
  filters: string[];
  /** It answers only one who has something to give it, such as a type or a list of ids. */
  needsFilter: boolean;
  needsIds: boolean;
  hasPeriod: boolean;
  hasSearch: boolean;
  tags: string[];
  /** The jobs that the platform lists for it: the more, the more often it is wanted. */
  jobs: string[][];
  /** What its required parameters stand for, and the values that those in its path can have. */
  kinds: string[];
  /** Its operation id and the names of its filters. */
  labels: string[];
  /** Its tags and the opening of its description. */
  context: string[];
  /** The rest of its description. */
  details: string[];
  /** The names of the fields that it takes, or for a read gives, and the values that they can have. */
  fields: string[];
}

const MAX_FIELDS = 60;
const MAX_DESCRIPTION = 700;
const MAX_VALUES = 12;
const CREATION = /^(create|add|new|register|save|post)/i;
const LINKING =
  /^(?:(?:un|re)?(?:assign|bind|link|attach|detach)|(?:add|remove|delete)\w* .* (?:to|from) )|\b(?:binding|relation|membership|assignment)s?\b/i;
const PERIOD_START = /^(start|since|from$|after|begin|(date|time)_?from)/i;
const SEARCH_FILTER = /search|name$|^(q|query|filter)$/i;
/** Addresses of links and examples, which are not prose. */
const NOT_PROSE = /\]\([^)]*\)?|```[^]*?(?:```|$)|<section[^]*/g;

export function entriesOf(operations: readonly Operation[], hints: CatalogHints): Entry[] {
  const names = namesOf(operations);
  const nouns = new Set(names.filter((_, index) => operations[index]!.method === "GET").map(({ subject }) => subject));
  const fields = new Map<JsonObject, string[]>();
  return operations.map((operation, index) => {
    const { raw, method, summary, parameters, document: { spec } } = operation;
    const actions = actionsDoneBy(operation);
    const reads = actions.includes("read");
    const description = textOf(raw.description).slice(0, MAX_DESCRIPTION).replace(NOT_PROSE, " ");
    const filters = parameters.filter((parameter) => parameter.in === "query");
    const filterTerms = tellingTerms(filters.map(({ name }) => name).join(" "));
    const needed = filters.filter(({ required, name }) => required && !ROUTINE.test(name));
    const inPath = parameters.filter((parameter) => parameter.in === "path");
    const kindsOfThing = inPath.filter(({ name }) => /(type|kind)$/i.test(name));
    const kinds = [
      ...kindsOfThing.map(({ description }) => description),
      ...inPath.flatMap(({ schema }) => listOf(schema.enum).slice(0, MAX_VALUES)),
      ...[...inPath, ...needed].map(({ name }) => name),
    ];
    const [firstWord = ""] = splitWords(summary);
    const [lastPart = ""] = method === "GET" ? [] : splitWords(/[^/}]*$/.exec(operation.path)![0]);
    const [taken, given] = [requestContent(operation), responseContent(operation)]
      .map((content) => flatten(spec, preferredMedia(content)?.media.schema)) as [JsonObject, JsonObject];
    const schema = reads ? given : taken;
    const isCollection = !!hints.isCollection?.(operation);
    return {
      ...names[index]!,
      operation,
      actions,
      verbs: [firstWord, lastPart].filter((word) => word && !isPlainVerb(word) && !nouns.has(stem(word))).map(stem),
      scope: scopeOf(operation, reads && (isCollection || given.type === "array")),
      isCollection,
      isCreation: method === "POST" && CREATION.test(summary),
      isLink: !reads && LINKING.test(summary),
      takesAnyKind: kindsOfThing.some(({ name }) => operation.path.includes(`{${name}}/{`)),
      isDeprecated: raw.deprecated === true || /^\W*deprecated/i.test(description),
      filters: filterTerms,
      needsFilter: needed.some(({ name }) => !/ids?$/i.test(name)),
      needsIds: /\bby (\w+ )?ids\b/i.test(summary) || needed.some(({ name }) => /ids$/i.test(name)),
      hasPeriod: parameters.some(({ name }) => PERIOD_START.test(name)),
      hasSearch: filters.some(({ name }) => SEARCH_FILTER.test(name)),
      tags: termsIn(listOf(raw.tags)),
      jobs: hints.purposes?.(operation)?.split(";").map(tellingTerms) ?? [],
      kinds: termsIn(kinds),
      labels: [...termsIn([raw.operationId]), ...filterTerms],
      context: termsIn([...listOf(raw.tags), summary, description.slice(0, 160)]),
      details: termsIn([description.slice(140), ...filters.flatMap(({ schema }) => listOf(schema.enum))]),
      fields: fields.getOrInsertComputed(schema, () => fieldTerms(spec, schema)),
    };
  });
}

/** Java's tools tag an operation with the name of its class, such as `device-controller`. */
function termsIn(texts: unknown[]): string[] {
  return tellingTerms(texts.map(textOf).join(" ").replaceAll("-controller", ""));
}

/** Nearest first, which reaches through a list and its envelope. */
function fieldTerms(spec: JsonObject, root: JsonObject): string[] {
  const names: string[] = [];
  const values: unknown[] = [];
  const schemas = new Set([root]);
  for (const schema of schemas) {
    if (names.length >= MAX_FIELDS) break;
    const properties = Object.entries(objectOf(schema.properties)).slice(0, MAX_FIELDS);
    names.push(...properties.map(([name]) => name));
    const choices = [...listOf(schema.enum), ...Object.keys(objectOf(objectOf(schema.discriminator).mapping))];
    if (choices.length <= MAX_VALUES) values.push(...choices);
    for (const node of [schema.items ?? [], ...alternativesOf(schema), ...properties.map(([, node]) => node)].flat()) {
      schemas.add(flatten(spec, node));
    }
  }
  return termsIn([...names, ...values]);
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

function scopeOf({ method, path, summary }: Operation, givesList: boolean): Question["scope"] {
  if (/\bone or\b/i.test(summary)) return undefined;
  if (givesList || /\b(list|all|multiple|bulk)\b/i.test(summary)) return "many";
  const name = summary.split(/ (?:by|of|for|to|from) | ?\(/i)[0]!;
  if (method !== "POST" && /[^su]s$/.test(name.trim())) return "many";
  if (path.endsWith("}") || /\bby (id|name)$/i.test(summary)) return "one";
}
