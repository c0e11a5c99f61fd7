import { type ApiCall, type ApiRequest, outlineOf, responseJson, SeenItems, type Send } from "../../core/mod.ts";
import type { Pager } from "../platform.ts";
import { listAt } from "./values.ts";

/** A collection's items a page at a time, for code in the server. Scripts have `paginate`. */
export async function* pagesOf(pager: Pager, send: Send): AsyncGenerator<unknown[]> {
  const seen = pager.identity && new SeenItems(pager.identity);
  let itemsAt: string[] = [];
  for (let request: ApiCall | undefined = pager.first; request;) {
    const response = await send(request);
    const page = responseJson(response);
    const given = listAt(page, ...itemsAt) ?? [];
    const [joins, repeats] = [seen?.joins(given), seen && given.length - seen.unseen(given).length];
    const { headers } = response;
    const turn = pager.turn({ request: request as ApiRequest, headers, outline: outlineOf(page), joins, repeats });
    ({ itemsAt, next: request } = turn);
    const items = turn.isDropped ? [] : listAt(page, ...itemsAt) ?? [];
    const fresh = seen?.unseen(items) ?? items;
    seen?.add(items, turn);
    yield fresh;
  }
}
