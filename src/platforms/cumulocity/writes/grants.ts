import { isObject, isStandIn, jsonBody } from "../../../core/mod.ts";
import { MAX_PAGE_SIZE } from "../requests/collections.ts";
import { listAt, textAt, valueAt } from "../routes.ts";
import { type Effect, UNREADABLE, type WriteContext } from "./effect.ts";

/** Paths are `/user/<tenant>/<groups|users>/<holder>/<users|roles>`, and then the member for a DELETE. */
function grantOf({ request, segments, body }: WriteContext) {
  const key = segments[4]?.toLowerCase() === "users" ? "user" : "role";
  // The platform goes by the link, where a body has both that and an id.
  const member = segments[5] ?? textAt(body, key, "self")?.split("/").at(-1) ?? textAt(body, key, "id");
  return { key, member, path: request.path.split("/").slice(0, 6).join("/") };
}

/** Adding or removing a global role's user, or a permission of a global role or a user. */
export const grant: Effect = {
  async inspect(write, read) {
    const { key, member, path } = grantOf(write);
    const detail = `${key} ${member} of ${write.segments.slice(2, 4).join("/")}`;
    const references = listAt(await read({ path, query: { pageSize: MAX_PAGE_SIZE } }), "references") ??
      (isStandIn(write.segments[3]) ? [] : undefined);
    // An encoded name could be one of those listed, and the undo would then take away what was already there.
    if (!member || member.includes("%") || !references || references.length >= MAX_PAGE_SIZE) {
      return { detail, ...UNREADABLE };
    }
    const held = references.map((reference) => valueAt(reference, key)).find((item) => textAt(item, "id") === member);
    const before = held ? { id: member, self: textAt(held, "self") } : undefined;
    const after = write.request.method === "POST" ? before ?? { id: member } : null;
    return {
      detail,
      changes: [{ field: key, ...(before && { before }), after }],
      sends: "state",
      reversibility: "reversible",
    };
  },

  inverse(write, { changes: [change] = [] }) {
    const { key, member = "", path } = grantOf(write);
    const wasHeld = isObject(change?.before);
    if (wasHeld === (write.request.method === "POST")) return { calls: [] };
    const call = wasHeld
      ? { method: "POST", path, body: jsonBody({ [key]: change?.before }) }
      : { method: "DELETE", path: `${path}/${encodeURIComponent(member)}` };
    return { calls: [call] };
  },
};
