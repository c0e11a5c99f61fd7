/** The parameters by which an operation is paged, known by the names that APIs commonly give them. */
import { type ApiRequest, bareName, isSafeMethod, type JsonObject, withQuery } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { bodyFields, withFields } from "../../shared/bodies.ts";
import { bodyOf, countAt, textAt } from "../../shared/values.ts";

export interface Input {
  name: string;
  in: "query" | "body";
  required?: boolean;
  description?: string;
  schema?: JsonObject;
}

export interface Inputs {
  cursor?: Input;
  offset?: Input;
  page?: Input;
  size?: Input;
  /** The number of the first page, or the offset of the first item, where the document tells. */
  firstPage?: number;
  firstOffset?: number;
}

const CURSOR =
  /^((page|next|start|after)?cursor|(next)?(page|next|continuation|pagination|paging|skip)token|continue|continuation|marker|bookmark|pag(e|ing)state|nextpage|next)$/;
/** These take the answer's cursor where it has one, and else the last item's id. */
export const AFTER = /^((page|starting|start)?after|afterid|sinceid)$/;
const OFFSET = /^((page)?offset|skip|skipcount|startat|startindex|firstresult)$/;
/** Offsets only beside a size, and when nothing says that they are times. */
const MAYBE_OFFSET = /^(start|from|first)$/;
const PAGE = /^(page|page(number|num|no|nr|index)|currentpage)$/;
const SIZE = /^((page)?(size|limit)|(items|results)?perpage|top|take|count|max(results|items|count|pagesize)?|rows)$/;
/** Used only to refuse: an operation with such a parameter may well have more than it gave. */
const HINTS_AT_PAGES = /page|offset|cursor|limit|skip|top|start|after|before|since|token|marker|max|size|count|first/i;

export function allInputs(operation: Operation | undefined): Input[] {
  const inQuery = (operation?.parameters ?? []).filter((each) => each.in === "query").flatMap((parameter) => {
    const { name, style, schema } = parameter;
    const inner = style === "deepObject" ? Object.entries(schema.properties ?? {}) : [];
    return inner.length ? inner.map(([key, schema]) => ({ name: `${name}[${key}]`, schema })) : parameter;
  });
  const inBody = operation && !isSafeMethod(operation.method) ? Object.entries(bodyFields(operation)) : [];
  return [
    ...inQuery.map((each) => ({ ...each, in: "query" as const })),
    ...inBody.map(([name, schema]) => ({
      name,
      schema,
      in: "body" as const,
      description: textAt(schema, "description"),
    })),
  ];
}

export function mayHavePages(operation: Operation | undefined): boolean {
  const names = [...operation?.parameters ?? [], ...allInputs(operation)].map(({ name }) => name);
  return !operation || names.some((name) => HINTS_AT_PAGES.test(name)) || wayIn(inputsOf(operation)) !== undefined;
}

function firstOf({ schema, description = "" }: Input): number | undefined {
  if (/\b(0|zero)[- ](based|indexed)|(start|begin|count)\w* (at|from|with) (0|zero)\b/i.test(description)) return 0;
  if (/\b(1|one)[- ](based|indexed)|(start|begin|count)\w* (at|from|with) (1|one)\b/i.test(description)) return 1;
  // A least value of 0 proves nothing: generators give it to every unsigned number.
  return [countAt(schema, "default"), countAt(schema, "minimum") || undefined].find((each) => each === 0 || each === 1);
}

export function inputsOf(operation: Operation | undefined): Inputs {
  const all = allInputs(operation).filter(({ schema }) => !/object|array|boolean/.test(`${schema?.type}`));
  const isTime = ({ schema, description = "" }: Input) =>
    /^date/.test(`${schema?.format}`) || /time|date|epoch|second|UTC/i.test(description);
  const named = (pattern: RegExp) => all.filter(({ name }) => pattern.test(bareName(name)));
  const size = named(SIZE).find(({ name }) => /page|limit/i.test(name)) ?? named(SIZE)[0];
  const offset = named(OFFSET).find(({ description }) => !/time ?zone|UTC|bytes?\b/i.test(description ?? "")) ??
    (size && named(MAYBE_OFFSET).find((each) => each.schema?.type === "integer" && !isTime(each)));
  const [page] = named(PAGE);
  return {
    cursor: named(CURSOR)[0] ?? named(AFTER).find((each) => !/^date/.test(`${each.schema?.format}`)),
    ...{ offset, page, size },
    firstPage: page && firstOf(page),
    firstOffset: offset && firstOf(offset),
  };
}

export const wayIn = ({ cursor, offset, page }: Inputs): Input | undefined => cursor ?? offset ?? page;

export function givenIn(request: ApiRequest, input: Input | undefined): string | undefined {
  return input && textAt(input.in === "body" ? bodyOf(request) : Object.fromEntries(request.query), input.name);
}

export function withInput(request: ApiRequest, { name, in: place }: Input, value: string | number): ApiRequest {
  return place === "body" ? withFields(request, { [name]: value }) : withQuery(request, { [name]: value });
}
