/** What one page says of itself and of the pages after it. */
import { bareName, isObject, outlinedLength } from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { answerSchemas, propertiesOf } from "../../shared/schemas.ts";
import { countAt, textAt, valueAt } from "../../shared/values.ts";
import type { CollectionPage } from "../../platform.ts";
import type { PagingRule } from "../paging_rule.ts";

export interface Signs {
  /** The keys that lead to each list that could be the items. */
  lists: string[][];
  link?: string;
  cursor?: string | number;
  /** There is a place for a link or a cursor, and it is empty. */
  hasEnded?: boolean;
  /** The document has a place for a link or a cursor, and the answer leaves it out. */
  omitsNext?: boolean;
  hasMore?: boolean;
  total?: number;
  /** A count that is either the total or this page's length. */
  atLeast?: number;
  pages?: number;
  page?: number;
  /** A field that seems to be about paging, and is not understood. */
  unread?: string;
}

interface Field {
  keys: string[];
  name: string;
  value?: unknown;
}

/** The objects in which answers keep their list, or what they say about it. */
const WRAPPER =
  /^(meta(data)?|pag(e|ing|ination|er)(info|metadata)?|links?|cursors?|next|responsemetadata|info|data|results?|embedded|d|hits|total|response|payload)$/;
const ITEMS = /^(items|data|results?|content|records|values?|rows|list|entries|elements|hits|resources|objects)$/;
const SIDE_LIST = /^(errors?|warnings|links|sort|included|schemas|facets|orders?by|unreachable)$/;
const NEXT = /^((odata)?next(page)?(link|url|uri|href)?|nextrecordsurl)$/;
const CURSOR = /^(next(page)?(cursor|token|marker)|endcursor|continu(e|ation)(token)?)$/;
/** Some APIs repeat under these names the cursor that they were given. */
const MAYBE_CURSOR = /^(cursor|after|page(token|state)|pagingstate|paginationtoken|marker|bookmark)$/;
const HAS_MORE = /^(has(next|more)(page|pages|items|results|data)?|more(results|available)?|(is)?truncated)$/;
const IS_LAST = /^((is)?last(page)?)$/;
const TOTAL = /^(total(count|elements|items|results|records|size|entries|rows|hits)?(value)?|odatacount)$/;
const PAGES = /^(totalpages|pages|pagecount|lastpage|numpages)$/;
const PAGE = /^(page|page(number|num|no|index)|currentpage|number)$/;

/** The fields of an answer or of its schema that are not inside the data. */
function fieldsIn<Node>(root: Node, childrenOf: (node: Node) => [string, Node][], keys: string[] = []): Field[] {
  return childrenOf(root).flatMap(([key, value]) => {
    const own = [...keys, key];
    // As in `_links.next.href` and `hits.total.value`.
    const name = bareName(
      /^(href|url|uri|link|value)$/.test(key) && /^(next|total)$/.test(keys.at(-1)!) ? keys.at(-1)! : key,
    );
    const goesOn = own.length < 3 && WRAPPER.test(name);
    return [{ keys: own, name, value }, ...goesOn ? fieldsIn(value, childrenOf, own) : []];
  });
}

const inOutline = (node: unknown) => isObject(node) && outlinedLength(node) === undefined ? Object.entries(node) : [];

export function declaredFields(operation: Operation | undefined): Field[] {
  if (!operation) return [];
  return fieldsIn(answerSchemas(operation), (schemas) => [...propertiesOf(operation.document.spec, schemas)]);
}

function listsAmong(lists: Field[]): string[][] {
  const main = lists.length > 1 ? lists.filter(({ name }) => !SIDE_LIST.test(name)) : lists;
  const usual = main.filter(({ name }) => ITEMS.test(name));
  return (usual.length === 1 ? usual : main).map(({ keys }) => keys);
}

/** The targets of a `Link` header by relation (RFC 8288, section 3). */
function linksIn(headers: Headers): Map<string, string> {
  const links = (headers.get("link") ?? "").matchAll(/<([^>]*)>((?:[^",]|"(?:\\.|[^"\\])*")*)/g);
  return new Map([...links].flatMap(([, target, rest]) => {
    const parameters = [...rest!.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;\s]*))/g)];
    const [, , quoted, plain] = parameters.find(([, name]) => name!.toLowerCase() === "rel") ?? [];
    return (quoted ?? plain ?? "").toLowerCase().split(/\s+/).map((relation) => [relation, target!] as const);
  }));
}

const FLAGS = new Map<unknown, boolean>([[true, true], [false, false], ["true", true], ["false", false]]);

const isEmpty = (value: unknown): boolean => value === null || value === "" || value === false;
const isAddress = (value: unknown): boolean => typeof value === "string" && /^(https?:\/\/|[/?])|\?[^=]+=/i.test(value);

export function inferSigns({ outline, headers }: CollectionPage, declared: Field[]): Signs {
  const fields = fieldsIn(outline, inOutline);
  const inHeaders = [...headers].filter(([name]) => /^x-|total|pagina|token|cursor/.test(name))
    .map(([name, value]) => ({
      keys: [name],
      name: bareName(name.replace(/^(x-)?(ms-|wp-|pagination-)?/, "")),
      value,
    }));
  const values = (pattern: RegExp) =>
    [...fields, ...inHeaders].filter(({ name }) => pattern.test(name)).map(({ value }) => value);
  const count = (pattern: RegExp) => values(pattern).map((value) => countAt(value)).find((each) => each !== undefined);
  const flag = (pattern: RegExp) => values(pattern).map((value) => FLAGS.get(value)).find((each) => each !== undefined);

  const links = linksIn(headers);
  const link = links.get("next") ?? values(NEXT).find(isAddress) as string | undefined;
  const onward = [...values(CURSOR), ...values(NEXT)];
  const places = onward.some((value) => !isObject(value)) ? onward : values(MAYBE_CURSOR);
  const cursor = places.find((value) => textAt(value) && value !== link) as Signs["cursor"];
  const isOnward = ({ name }: Field) => [NEXT, CURSOR, MAYBE_CURSOR].some((pattern) => pattern.test(name));
  const present = listsAmong(fields.filter(({ value }) => outlinedLength(value) !== undefined));
  // Many servers give null for an empty list, or leave it out.
  const absent = listsAmong(declared.filter(({ value }) => (value as { type?: unknown }[]).some(isList)))
    .filter((keys) => (valueAt(outline, ...keys) ?? null) === null);
  const isLast = flag(IS_LAST);
  const inRange = /^(?!bytes).*\/(\d+)$/i.exec(headers.get("content-range") ?? "")?.[1];
  return {
    lists: outlinedLength(outline) !== undefined || outline === null ? [[]] : present.length ? present : absent,
    ...{ link, cursor },
    hasEnded: !link && cursor === undefined &&
      (onward.some(isEmpty) || ["prev", "first", "last"].some((relation) => links.has(relation))),
    omitsNext: !link && cursor === undefined && (declared.some(isOnward) || places.some(isEmpty)),
    hasMore: flag(HAS_MORE) ?? (isLast === undefined ? flag(NEXT) : !isLast),
    ...{ total: count(TOTAL) ?? countAt(inRange), atLeast: count(/^count$/), pages: count(PAGES), page: count(PAGE) },
    unread: fields.find(({ name, value }) =>
      /next|cursor|more|continu|remain/.test(name) && textAt(value) && value !== 0
    )
      ?.keys.join("."),
  };
}

const isList = ({ type }: { type?: unknown }): boolean => [type].flat().includes("array");

/** The same from `x-mc8yp-paging`, which leaves nothing to guess. */
export function signsByRule({ outline, headers }: CollectionPage, rule: PagingRule): Signs {
  const at = (keys?: string[]) => keys && valueAt(outline, ...keys);
  const isCounted = rule.page ?? rule.offset;
  const link = rule.next ? textAt(at(rule.next)) : isCounted || rule.cursor ? undefined : linksIn(headers).get("next");
  const cursor = textAt(at(rule.nextCursor)) ? at(rule.nextCursor) as Signs["cursor"] : undefined;
  const hasMore = at(rule.hasMore);
  return {
    ...{ lists: [rule.items], link: link || undefined, cursor, total: countAt(at(rule.total)) },
    hasEnded: !isCounted && !link && cursor === undefined,
    hasMore: typeof hasMore === "boolean" ? hasMore : undefined,
  };
}
