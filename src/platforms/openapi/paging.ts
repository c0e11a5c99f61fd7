import { type ApiRequest, Failure, oneLine, outlinedLength, targetOf, withQuery } from "../../core/mod.ts";
import { type Operation, resolveReference } from "../../catalog/mod.ts";
import { answerFields, bodyFields, withFields } from "../shared/bodies.ts";
import { bodyOf, countAt, objectAt, textAt, valueAt } from "../shared/values.ts";
import type { CollectionPage, Pager, Platform } from "../platform.ts";
import { extensionsOf } from "./extensions.ts";
import type { PagingRule } from "./paging_rule.ts";

/** Used only to refuse: an operation with such a parameter may well have more than it gave. */
const HINTS_AT_PAGES = /page|offset|cursor|limit|skip|top|start|after|before|since|token|marker|max|size|count|first/i;

const ruleOf = (operation?: Operation): PagingRule | undefined => operation && extensionsOf(operation).paging;

function declaresLink({ document, raw }: Operation): boolean {
  const { headers } = resolveReference(document.spec, valueAt(raw, "responses", "200"));
  return Object.keys(objectAt(headers)).some((name) => name.toLowerCase() === "link");
}

export const isCollection = (operation: Operation): boolean => !!ruleOf(operation) || declaresLink(operation);

/** The target of the link whose relation is `next` (RFC 8288, section 3). */
function nextLink(headers: Headers): string | undefined {
  for (const [, target, rest] of (headers.get("link") ?? "").matchAll(/<([^>]*)>((?:[^",]|"(?:\\.|[^"\\])*")*)/g)) {
    const parameters = [...rest!.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;\s]*))/g)];
    const [, , quoted, bare] = parameters.find(([, name]) => name!.toLowerCase() === "rel") ?? [];
    if ((quoted ?? bare)?.toLowerCase().split(/\s+/).includes("next")) return target;
  }
}

function cannotPage({ method, path }: ApiRequest, reason: string, code: "INVALID" | "PLATFORM" = "PLATFORM"): Failure {
  return new Failure(code, `Cannot page through ${method} ${path}: ${reason}`);
}

function follow(request: ApiRequest, link: string, baseUrl: string): ApiRequest {
  const base = new URL(`${baseUrl}/`);
  const target = URL.parse(link, baseUrl + targetOf(request));
  // The scheme is left out of it, since a service behind a proxy often does not know that it is served with TLS.
  if (target?.host !== base.host || !`${target.pathname}/`.startsWith(base.pathname)) {
    const place = target ? oneLine(target.origin + target.pathname) : "an address that cannot be read";
    throw cannotPage(request, `the next page is at ${place}, outside ${baseUrl}`);
  }
  return { ...request, path: `/${target.pathname.slice(base.pathname.length)}`, query: [...target.searchParams] };
}

function withParameter(request: ApiRequest, rule: PagingRule, name: string, value: string | number): ApiRequest {
  return rule.in === "body" ? withFields(request, { [name]: value }) : withQuery(request, { [name]: value });
}

/** The page number or offset that a request asks for. */
function positionOf(request: ApiRequest, rule: PagingRule): number {
  const input = rule.in === "body" ? bodyOf(request) : Object.fromEntries(request.query);
  return countAt(input, rule.page ?? rule.offset ?? "") ?? rule.firstPage ?? 0;
}

/** `seen` counts the items from the collection's start to the end of this page, where that is known. */
function nextByRule(page: CollectionPage, rule: PagingRule, baseUrl: string, seen?: number): ApiRequest | undefined {
  const { request, outline, headers } = page;
  const length = outlinedLength(valueAt(outline, ...rule.items));
  const total = rule.total && countAt(outline, ...rule.total);
  const hasMore = rule.hasMore && valueAt(outline, ...rule.hasMore);
  if (hasMore === false) return undefined;
  const isShort = total !== undefined && seen !== undefined && seen < total;

  let next: ApiRequest | undefined;
  const counter = rule.page ?? rule.offset;
  if (counter) {
    // A page that is shorter than the others proves nothing: only an empty one, or the total, ends the walk.
    const isLast = !length || (total !== undefined && seen !== undefined && !isShort);
    if (!isLast) next = withParameter(request, rule, counter, positionOf(request, rule) + (rule.page ? 1 : length));
  } else if (rule.cursor) {
    const cursor = valueAt(outline, ...rule.nextCursor!);
    if (textAt(cursor)) next = withParameter(request, rule, rule.cursor, cursor as string | number);
  } else {
    const link = rule.next ? textAt(outline, ...rule.next) : nextLink(headers);
    if (link) next = follow(request, link, baseUrl);
  }
  if (!next && (hasMore === true || isShort)) {
    throw cannotPage(request, "the answer says that there is more, but x-mc8yp-paging finds no way to it");
  }
  return next;
}

/** Without a rule, the items are the answer itself or the only list in it. */
function ruleFromAnswer({ request, outline, headers }: CollectionPage, operation: Operation | undefined): PagingRule {
  const isBare = outlinedLength(outline) !== undefined;
  const inputs = [...operation?.parameters.map(({ name }) => name) ?? [], ...Object.keys(bodyFields(operation))];
  const isWhole = isBare && operation && !inputs.some((name) => HINTS_AT_PAGES.test(name));
  const isLinked = /\brel\s*=\s*"?[^",;]*\b(next|prev|first|last)\b/i.test(headers.get("link") ?? "") ||
    (operation && declaresLink(operation));
  const advice = "Read it with api.request, or have the operator add x-mc8yp-paging to the document";
  if (!isLinked && !isWhole) {
    throw cannotPage(request, `no Link header and nothing in the document says whether there is more. ${advice}`);
  }
  if (isBare) return { items: [], in: "query" };
  const lists = Object.keys(objectAt(outline)).filter((key) => outlinedLength(valueAt(outline, key)) !== undefined);
  if (lists.length !== 1) throw cannotPage(request, `it is not plain which field holds the items. ${advice}`);
  return { items: lists, in: "query" };
}

const identityOf = (request: ApiRequest): string => targetOf(request) + JSON.stringify(request.body);

function checkRule(request: ApiRequest, operation: Operation, rule: PagingRule): void {
  const name = rule.page ?? rule.offset ?? rule.cursor;
  const known = rule.in === "body" ? Object.keys(bodyFields(operation)) : operation.parameters.map((each) => each.name);
  // An API ignores a parameter that it does not know, and would give the first page for ever.
  if (name && !known.includes(name)) {
    throw cannotPage(request, `x-mc8yp-paging names "${name}", which the operation does not take`, "INVALID");
  }
  // A field that is never there would make the first page look like the last.
  const [field] = rule.next ?? rule.nextCursor ?? [];
  const answered = Object.keys(answerFields(operation));
  if (field && answered.length > 0 && !answered.includes(field)) {
    throw cannotPage(request, `x-mc8yp-paging names "${field}", which the documented answer does not have`, "INVALID");
  }
}

/** Follows `Link` headers or the document's `x-mc8yp-paging`, and refuses where neither tells how. */
export function pagingAt(baseUrl: string): Pick<Platform, "pager" | "remarkOn"> {
  function pager(first: ApiRequest, operation: Operation | undefined): Pager {
    let rule = ruleOf(operation);
    if (rule) checkRule(first, operation!, rule);
    const startsLater = first.query.some(([name]) => name === rule?.cursor) ||
      (rule?.page !== undefined && positionOf(first, rule) !== rule.firstPage);
    let seen = startsLater ? undefined : rule?.offset ? positionOf(first, rule) : 0;
    const visited = new Set<string>();
    return {
      first,
      turn(page) {
        rule ??= ruleFromAnswer(page, operation);
        const length = outlinedLength(valueAt(page.outline, ...rule.items));
        if (length === undefined) {
          throw cannotPage(first, `the answer has no list at ${rule.items.join(".") || "its top"}`);
        }
        if (seen !== undefined) seen += length;
        visited.add(identityOf(page.request));
        const next = nextByRule(page, rule, baseUrl, seen);
        if (next && visited.has(identityOf(next))) throw cannotPage(first, "its pages lead in a circle");
        return { itemsAt: rule.items, next };
      },
    };
  }

  function remarkOn({ request, outline, headers }: CollectionPage, operation: Operation | undefined) {
    const rule = ruleOf(operation);
    const at = (keys?: string[]) => keys && valueAt(outline, ...keys);
    const length = outlinedLength(at(rule?.items)) ?? 0;
    const seen = length + (rule?.offset ? positionOf(request, rule) : 0);
    const mayGoOn = (rule?.page ?? rule?.offset) && length > 0 && seen < (countAt(at(rule?.total)) ?? Infinity);
    const hasMore = at(rule?.hasMore) ?? (nextLink(headers) || at(rule?.next) || at(rule?.nextCursor) || mayGoOn);
    const topic = `${request.method} ${request.path}`;
    return hasMore
      ? { topic, text: `${topic} gave one page, and more may exist. api.paginate reads them all.` }
      : { topic };
  }
  return { pager, remarkOn };
}
