import {
  type ApiRequest,
  bareName,
  Failure,
  grouped,
  oneLine,
  outlinedLength,
  queryValue,
  targetOf,
} from "../../../core/mod.ts";
import type { Operation } from "../../../catalog/mod.ts";
import { countAt, objectAt, valueAt } from "../../shared/values.ts";
import type { CollectionPage, Pager, PageTurn } from "../../platform.ts";
import type { PagingRule } from "../paging_rule.ts";
import { AFTER, givenIn, type Inputs, mayHavePages, wayIn, withInput } from "./inputs.ts";
import { declaredFields, inferSigns, type Signs, signsByRule } from "./signs.ts";

export interface Collection {
  baseUrl: string;
  /** The parameter that holds the credential. */
  queryKey?: string;
  operation?: Operation;
  inputs: Inputs;
  rule?: PagingRule;
  /** The document says that the answer has a `Link` header. */
  declaresLink?: boolean;
}

const ADVICE = "Read it with api.request, or have the operator describe it with x-mc8yp-paging in an --overlay";

export function cannotPage({ method, path }: ApiRequest, reason: string, code: "INVALID" | "PLATFORM" = "PLATFORM") {
  return new Failure(code, `Cannot page through ${method} ${path}: ${reason}`);
}

const identityOf = (request: ApiRequest): string => targetOf(request) + JSON.stringify(request.body);

/** One walk through a collection. It ends only where something shows that nothing is left. */
export class Walk implements Pager {
  readonly hasUniqueIds = false;
  idField?: string;
  readonly #collection: Collection;
  readonly #visited = new Set<string>();
  #itemsAt?: string[];
  /** The top-level fields of the pages so far. */
  readonly #fields = new Set<string>();
  /** Links and cursors, once the answers have given one, are the only way on. */
  #isLed = false;
  #firstPage?: number;
  /** Page 1 has been asked for, to learn whether it is the first or the second. */
  #isProbing = false;
  /** The items from the collection's start to the end of the last page; unknown where the walk began later. */
  #seen?: number;
  #read = 0;
  #firstTotal?: number;
  /** How many items have come again at the start of a page. */
  #pushed = 0;

  constructor(readonly first: ApiRequest, collection: Collection) {
    this.#collection = collection;
    const { cursor, offset, page, firstPage, firstOffset = 0 } = collection.inputs;
    this.#firstPage = firstPage;
    const startsLater = givenIn(first, cursor) || Number(givenIn(first, page) ?? 0) > (firstPage ?? 0);
    this.#seen = startsLater ? undefined : Number(givenIn(first, offset) ?? firstOffset) - firstOffset;
  }

  signsOf(page: CollectionPage): Signs {
    const { rule, operation } = this.#collection;
    return rule ? signsByRule(page, rule) : inferSigns(page, declaredFields(operation));
  }

  turn(page: CollectionPage): PageTurn {
    const signs = this.signsOf(page);
    const itemsAt = this.#findItems(page, signs);
    const length = outlinedLength(valueAt(page.outline, ...itemsAt)) ?? 0;
    const isRepeat = length > 0 && page.repeats === length;
    const wasProbing = this.#isProbing;
    this.#isProbing = false;
    // The first answer was the whole list: it had as many items as the total, or more than a page has.
    const wasWhole = this.#visited.size === 1 && isRepeat &&
      (this.#read === signs.total || (wasProbing && length < this.#read));
    if (wasWhole) return { itemsAt };
    if (wasProbing) this.#firstPage = isRepeat ? 1 : 0;
    else if (isRepeat) {
      throw cannotPage(this.first, `it gives the same page again, so its pages lead in a circle. ${ADVICE}`);
    }
    const fresh = isRepeat ? 0 : length;
    this.#read += fresh;
    if (!isRepeat) this.#pushed += page.repeats ?? 0;
    this.#firstTotal ??= signs.total;
    if (this.#seen !== undefined) this.#seen += fresh;
    this.#visited.add(identityOf(page.request));

    const next = this.#next(page, signs, length);
    if (next && this.#visited.has(identityOf(next))) throw cannotPage(this.first, "its pages lead in a circle");
    const isEmpty = length === 0;
    if (next) return { itemsAt, next, isEmpty, mayShift: this.#isByPlace(page.request, next) };
    this.#checkWhole(signs);
    return { itemsAt, isEmpty, doubt: this.#doubt(signs) };
  }

  /** A cursor holds its place, and may not work twice. A link goes by place where it counts something up. */
  #isByPlace(request: ApiRequest, next: ApiRequest): boolean {
    const { cursor, offset, page } = this.#collection.inputs;
    const counts = next.query.some(([name, value]) => /^\d+$/.test(value) && queryValue(request, name) !== value);
    return !givenIn(next, cursor) && (counts || (givenIn(next, offset) ?? givenIn(next, page)) !== undefined);
  }

  /** Items that came twice were pushed along: by new ones, as a total would show, or by one that moved ahead of them. */
  #doubt({ total = 0 }: Signs): string | undefined {
    const areNew = this.#pushed === 0 || total - (this.#firstTotal ?? total) >= this.#pushed;
    return areNew ? undefined : "the list changed between two of its pages";
  }

  #findItems({ outline }: CollectionPage, { lists, total }: Signs): string[] {
    const isList = (keys: string[]) => outlinedLength(valueAt(outline, ...keys)) !== undefined;
    const known = this.#itemsAt ?? (lists.length === 1 ? lists[0] : undefined);
    // An answer that keeps its rows under changing names, such as those of devices, is not one list.
    if (!known || lists.some((keys) => isList(keys) && String(keys) !== String(known))) {
      const found = oneLine([...new Set([...known ? [known] : [], ...lists].map((keys) => keys.join(".")))].join(", "));
      const reason = found ? `it is not plain which of ${found} holds the items` : "the answer holds no list";
      throw cannotPage(this.first, `${reason}. ${ADVICE}`);
    }
    // An empty list may be null or left out. An answer with a field never seen is something else, such as an error.
    const fields = Object.keys(objectAt(outline));
    const isUsual = (field: string) =>
      this.#fields.has(field) || declaredFields(this.#collection.operation).some(({ keys }) => keys[0] === field);
    const mayLack = !isList(known) && (valueAt(outline, ...known) ?? null) === null &&
      (this.#itemsAt || !this.#collection.rule) && (total === 0 || fields.every(isUsual));
    for (const field of fields) this.#fields.add(field);
    if (!isList(known) && !mayLack) {
      throw cannotPage(this.first, `the answer has no list at ${known.join(".") || "its top"}`);
    }
    return this.#itemsAt = known;
  }

  #next({ request, lastId }: CollectionPage, signs: Signs, length: number): ApiRequest | undefined {
    const { inputs, operation, rule, declaresLink } = this.#collection;
    const { link, cursor, hasMore, hasEnded, total } = signs;
    if (hasMore === false) return undefined;
    if (link || (cursor !== undefined && inputs.cursor)) {
      const next = link ? this.#follow(request, link) : withInput(request, inputs.cursor!, cursor!);
      this.#isLed = true;
      // Some APIs mark the end by an empty page that leads to itself.
      return length === 0 && !hasMore && identityOf(next) === identityOf(request) ? undefined : next;
    }
    const isShort = hasMore || this.#isShort(signs);
    if (this.#isLed || (hasEnded && !isShort)) return undefined;
    const isGiven = (input: Inputs["page"]) => givenIn(this.first, input) !== undefined;
    const takesLastId = inputs.cursor && AFTER.test(bareName(inputs.cursor.name)) && lastId !== undefined && !rule;
    const afterLast = () => withInput(request, inputs.cursor!, lastId!);
    if (takesLastId && isGiven(inputs.cursor)) return afterLast();
    if ((inputs.page || inputs.offset) && !isGiven(inputs.cursor)) {
      // A page that is shorter than the others proves nothing.
      if (length === 0 || (!isShort && this.#isAtTotal(request, signs, length))) return undefined;
      if (!inputs.offset || (isGiven(inputs.page) && !isGiven(inputs.offset))) {
        return this.#nextPage(request, signs, isShort);
      }
      const offset = Number(givenIn(request, inputs.offset) ?? inputs.firstOffset ?? 0);
      return withInput(request, inputs.offset, offset + length);
    }
    if (takesLastId && (isShort || (!signs.omitsNext && this.#seen !== total))) return afterLast();
    const isSure = (total !== undefined && this.#seen === total) || signs.omitsNext || declaresLink ||
      (length === 0 && wayIn(inputs)) || (!mayHavePages(operation) && !signs.unread && (signs.pages ?? 0) <= 1);
    if (isShort || isSure) return undefined;
    throw cannotPage(this.first, `neither the answer nor the document says whether there is more. ${ADVICE}`);
  }

  #isShort({ total, atLeast }: Signs): boolean {
    return this.#seen !== undefined && this.#seen < (total ?? atLeast ?? 0);
  }

  #isAtTotal(request: ApiRequest, { total }: Signs, length: number): boolean {
    const { rule, inputs } = this.#collection;
    if (rule) return total !== undefined && this.#seen !== undefined;
    // Some APIs count only the page in their "total", so one that may be full is not taken at its word.
    const size = countAt(givenIn(request, inputs.size)) ?? countAt(inputs.size?.schema, "default");
    const mayBeFull = length === size || length % 5 === 0;
    return total !== undefined && this.#seen === total && (total !== length || !mayBeFull);
  }

  #nextPage(request: ApiRequest, { page: echoed, pages }: Signs, isShort: boolean): ApiRequest | undefined {
    const { page } = this.#collection.inputs;
    const asked = countAt(givenIn(request, page));
    if (asked === undefined && (echoed === 0 || echoed === 1)) this.#firstPage = echoed;
    const number = asked ?? this.#firstPage ?? 0;
    if (!isShort && pages !== undefined && number + 1 - (this.#firstPage ?? 1) >= Math.max(pages, 1)) return undefined;
    this.#isProbing = number === 0 && !this.#collection.rule;
    return withInput(request, page!, number + 1);
  }

  #checkWhole(signs: Signs): void {
    const total = signs.total ?? signs.atLeast;
    if (!this.#isShort(signs) && (!signs.hasMore || (total !== undefined && this.#seen === total))) return;
    const counts = this.#isShort(signs) ? ` (${grouped(total!)} items, of which ${grouped(this.#seen!)} came)` : "";
    throw cannotPage(this.first, `the answer says that there is more${counts}, but no way leads to it. ${ADVICE}`);
  }

  #follow(request: ApiRequest, link: string): ApiRequest {
    const { baseUrl, queryKey, inputs } = this.#collection;
    const base = new URL(`${baseUrl}/`);
    const target = URL.parse(link, baseUrl + targetOf(request));
    // A service behind a proxy often knows neither its scheme nor its host. Only the link's query is used then.
    const isSameList = target?.pathname.replace(/\/$/, "") === base.pathname + request.path.slice(1) &&
      [inputs.cursor, inputs.offset, inputs.page].some((input) => input && target.searchParams.has(input.name));
    if (!target || (target.host !== base.host && !isSameList) || !`${target.pathname}/`.startsWith(base.pathname)) {
      const place = target ? oneLine(target.origin + target.pathname) : "an address that cannot be read";
      throw cannotPage(request, `the next page is at ${place}, outside ${baseUrl}`);
    }
    if (queryKey) target.searchParams.delete(queryKey);
    return { ...request, path: `/${target.pathname.slice(base.pathname.length)}`, query: [...target.searchParams] };
  }
}
