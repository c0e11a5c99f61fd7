/** The names behind the ids in a grant. */
import { isStandIn, segmentsOf, stepOfStandIn } from "../../../../core/mod.ts";
import type { PlannedWrite, Read } from "../../../platform.ts";
import { MAX_PAGE_SIZE } from "../../requests/collections.ts";
import { bodyOf, listAt, routeSet, textAt, valueAt } from "../../routes.ts";
import type { Inventory } from "./inventory.ts";

const INVENTORY_GRANTS = routeSet(
  "POST /user/{tenant}/users/{user}/roles/inventory",
  "PUT /user/{tenant}/users/{user}/roles/inventory/{id}",
);
const GLOBAL_GRANTS = routeSet(
  "POST /user/{tenant}/groups/{group}/users|roles",
  "DELETE /user/{tenant}/groups/{group}/users|roles/{member}",
);

/** The object on which a write grants inventory roles. */
export const grantedObject = ({ request }: PlannedWrite): string | undefined =>
  INVENTORY_GRANTS.find(request) && textAt(bodyOf(request), "managedObject");

/** Gives a way to get each write's lines, which reads each list of roles once. */
export function grantFacts(
  writes: PlannedWrite[],
  inventory: Inventory,
  read: Read,
): (write: PlannedWrite) => Promise<string[] | undefined> {
  const lists = new Map<string, Promise<unknown>>();
  const find = async (path: string, key: string, id = ""): Promise<unknown> => {
    if (isStandIn(id)) return bodyOf(writes[stepOfStandIn(id) - 1]!.request);
    const page = await lists.getOrInsertComputed(path, () => read({ path, query: { pageSize: MAX_PAGE_SIZE } }));
    return listAt(page, key)?.find((role) => textAt(role, "id") === id);
  };
  const nameOf = (found: unknown, id?: string): string => textAt(found, "name") ?? `${id} (no such name was found)`;

  return async (write) => {
    const { request } = write;
    const [, , , holder] = segmentsOf(request.path);
    if (GLOBAL_GRANTS.find(request)) {
      const path = request.path.split("/").slice(0, 4).join("/");
      return [`global role: ${nameOf(await find(path, "groups", holder), holder)}`];
    }
    if (!INVENTORY_GRANTS.find(request)) return undefined;
    const roles = await Promise.all((listAt(bodyOf(request), "roles") ?? []).map(async (sent) => {
      const id = textAt(sent, "id");
      const role = id ? await find("/user/inventoryroles", "roles", id) : sent;
      const rights = listAt(role, "permissions")?.map((right) =>
        ["permission", "scope"].map((key) => valueAt(right, key) === "*" ? "all" : textAt(right, key)).join(" on ")
      );
      return `role: ${nameOf(role, id)}${rights?.length ? ` (${rights.join(", ")})` : ""}`;
    }));
    const id = grantedObject(write);
    const object = isStandIn(id) ? await find("", "", id) : inventory.get(id);
    return [`user: ${holder}`, ...roles, ...id ? [`on: ${nameOf(object, id)}, and all below it`] : []];
  };
}
