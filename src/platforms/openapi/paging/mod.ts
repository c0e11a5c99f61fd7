import type { ApiRequest } from "../../../core/mod.ts";
import { type Operation, resolveReference } from "../../../catalog/mod.ts";
import { answerFields } from "../../shared/bodies.ts";
import { countAt, objectAt, valueAt } from "../../shared/values.ts";
import type { CollectionPage, Platform } from "../../platform.ts";
import { classificationOf, extensionsOf } from "../extensions.ts";
import type { PagingRule } from "../paging_rule.ts";
import { allInputs, givenIn, type Inputs, inputsOf, wayIn, withInput } from "./inputs.ts";
import { cannotPage, type Collection, Walk } from "./walk.ts";

const PAGE_SIZE = 100;

function declaresLink({ document, raw }: Operation): boolean {
  const { headers } = resolveReference(document.spec, valueAt(raw, "responses", "200"));
  return Object.keys(objectAt(headers)).some((name) => name.toLowerCase() === "link");
}

/** `serial` for `/pumps`, where the document has `/pumps/{serial}`. */
function itemParameterOf({ document, path }: Operation): string | undefined {
  const items = Object.keys(objectAt(document.spec, "paths")).map((each) => /^(.+)\/\{([^{}]+)\}\/?$/.exec(each));
  return items.find((item) => item && path.replace(/\/$/, "").endsWith(item[1]!))?.[2];
}

export const isCollection = (operation: Operation): boolean =>
  !!extensionsOf(operation).paging ||
  ((declaresLink(operation) || !!wayIn(inputsOf(operation))) && classificationOf(operation).risk === "low");

function inputsByRule(rule: PagingRule, { size }: Inputs): Inputs {
  const [cursor, offset, page] = [rule.cursor, rule.offset, rule.page].map((name) =>
    name ? { name, in: rule.in } : undefined
  );
  return { cursor, offset, page, firstPage: rule.firstPage, size };
}

function pagedBy(operation: Operation | undefined): Inputs {
  const rule = operation && extensionsOf(operation).paging;
  return rule ? inputsByRule(rule, inputsOf(operation)) : inputsOf(operation);
}

export function pagingInputs(operation: Operation): string[] {
  const { size, page, offset } = isCollection(operation) ? pagedBy(operation) : {};
  return [size, page, offset].flatMap((input) => input?.required ? input.name : []);
}

function checkRule(request: ApiRequest, operation: Operation, rule: PagingRule): void {
  const name = rule.page ?? rule.offset ?? rule.cursor;
  // An API ignores a parameter that it does not know, and would give the first page for ever.
  if (name && !allInputs(operation).some((each) => each.name === name && each.in === rule.in)) {
    throw cannotPage(request, `x-mc8yp-paging names "${name}", which the operation does not take`, "INVALID");
  }
  // A field that is never there would make the first page look like the last.
  const [field] = rule.next ?? rule.nextCursor ?? [];
  const answered = Object.keys(answerFields(operation));
  if (field && answered.length > 0 && !answered.includes(field)) {
    throw cannotPage(request, `x-mc8yp-paging names "${field}", which the documented answer does not have`, "INVALID");
  }
}

/** Adds the paging parameters that the operation cannot do without, and a large size where that is surely allowed. */
function firstPageOf(request: ApiRequest, inputs: Inputs): ApiRequest {
  const { size, page, offset, firstPage = 0, firstOffset = 0 } = inputs;
  const [most, usual] = [countAt(size?.schema, "maximum"), countAt(size?.schema, "default")];
  // Another size would give the script's own page number another meaning.
  const mayGrow = wayIn(inputs) && givenIn(request, page) === undefined && (most || (offset && !usual));
  const wanted = [
    [size, size?.required || mayGrow, Math.max(usual ?? 0, Math.min(most || PAGE_SIZE, PAGE_SIZE))],
    // Without a page number some APIs give everything, and then pages of their usual size.
    [page, page?.required || (inputs.firstPage !== undefined && wayIn(inputs) === page), firstPage],
    [offset, offset?.required, firstOffset],
  ] as const;
  return wanted.reduce(
    (request, [input, isWanted, value]) =>
      input && isWanted && givenIn(request, input) === undefined ? withInput(request, input, value) : request,
    request,
  );
}

/** Pages as `x-mc8yp-paging` says, or as the document and the answers show, and refuses where neither tells how. */
export function pagingAt(baseUrl: string, queryKey?: string): Pick<Platform, "pager" | "remarkOn"> {
  function collectionOf(operation: Operation | undefined): Collection {
    const rule = operation && extensionsOf(operation).paging;
    const inputs = pagedBy(operation);
    return { baseUrl, queryKey, operation, rule, inputs, declaresLink: operation && declaresLink(operation) };
  }

  function mayGoOn(page: CollectionPage, operation: Operation | undefined): boolean {
    const walk = new Walk(page.request, collectionOf(operation));
    try {
      return !!walk.turn(page).next;
    } catch {
      const { lists, link, hasMore } = walk.signsOf(page);
      return lists.length > 0 && !!(link || hasMore || (operation && isCollection(operation)));
    }
  }

  return {
    pager(request, operation) {
      const collection = collectionOf(operation);
      if (collection.rule) checkRule(request, operation!, collection.rule);
      const walk = new Walk(firstPageOf(request, collection.inputs), collection);
      return Object.assign(walk, { idField: operation && itemParameterOf(operation) });
    },
    remarkOn(page, operation) {
      const topic = `${page.request.method} ${page.request.path}`;
      const text = `${topic} gave one page, and more may exist. api.paginate reads them all.`;
      return mayGoOn(page, operation) ? { topic, text } : { topic };
    },
  };
}
