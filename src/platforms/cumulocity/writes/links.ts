import { type ApiCall, isObject, isStandIn, jsonBody, responseJson } from "../../../core/mod.ts";
import { differs } from "../../shared/changes.ts";
import type { Impact, Read } from "../../platform.ts";
import { quote } from "../requests/query_language.ts";
import { listAt, textAt, valueAt } from "../routes.ts";
import { type Effect, type Findings, UNREADABLE, type WriteContext } from "./effect.ts";
import { readObject } from "./reach.ts";

/** Each link takes one read to inspect. */
const MAX_INSPECTED_LINKS = 200;

interface Links {
  parent: string;
  /** Such as `childAssets`. */
  relation: string;
  children: string[];
  /** The path of the parent's children. */
  path: string;
}

/** Paths end in `<parent>/<relation>`, with the parent at `parentAt`, and then perhaps in one child. */
function linksOf({ request, segments, body }: WriteContext, parentAt: number): Links {
  const [parent = "", relation = "", child] = segments.slice(parentAt);
  const children = child
    ? [child]
    : (listAt(body, "references") ?? [body]).map((reference) =>
      textAt(reference, "managedObject", "id") ?? textAt(reference, "managedObject", "self")?.split("/").at(-1) ?? ""
    );
  return { parent, relation, children, path: request.path.split("/").slice(0, parentAt + 3).join("/") };
}

async function inspectLinks(
  { request }: WriteContext,
  read: Read,
  { parent, relation, children }: Links,
  isLinked: (child: string) => Promise<boolean | undefined>,
): Promise<Findings> {
  const parentObject = isStandIn(parent) ? {} : await readObject(read, parent);
  const name = textAt(parentObject, "name");
  const subject = children.length === 1
    ? { deviceId: children[0], detail: `${relation} of ${name ? `${name} (${parent})` : parent}` }
    : { deviceId: parent, detail: relation, reach: { objects: children.length } };
  if (children.length > MAX_INSPECTED_LINKS) {
    return { ...subject, reversibility: "irreversible", note: `Undo covers ${MAX_INSPECTED_LINKS} children at a time` };
  }
  if (!parentObject || children.includes("")) return { ...subject, ...UNREADABLE };
  const states = await Promise.all(children.map((child) => !isStandIn(parent) && !isStandIn(child) && isLinked(child)));
  if (states.includes(undefined)) return { ...subject, ...UNREADABLE };
  const changes = children.map((child, index) => ({
    field: children.length === 1 ? "assigned" : `${child} assigned`,
    before: states[index],
    after: request.method === "POST",
  }));
  return { ...subject, changes, sends: "state", reversibility: "reversible" };
}

/** A link that was already as the write wanted it is not the write's to take back. */
function changedChildren({ children }: Links, { changes = [] }: Impact): string[] {
  return children.filter((_, index) => changes[index] && differs(changes[index]));
}

const linkPath = ({ path }: Links, child: string) => `${path}/${encodeURIComponent(child)}`;

export const childLink: Effect = {
  inspect(write, read) {
    const links = linksOf(write, 2);
    return inspectLinks(write, read, links, async (child) => {
      if (await read({ path: linkPath(links, child) })) return true;
      // A link that is about to be removed, yet cannot be seen, is more likely hidden than missing.
      return write.request.method === "POST" ? false : undefined;
    });
  },
  inverse(write, impact) {
    const links = linksOf(write, 2);
    const children = changedChildren(links, impact);
    const wasLinking = write.request.method === "POST";
    const calls = children.map((id): ApiCall =>
      wasLinking
        ? { method: "DELETE", path: linkPath(links, id) }
        : { method: "POST", path: links.path, body: jsonBody({ managedObject: { id } }) }
    );
    if (children.length !== 1) return { calls };
    return { calls, left: { read: { path: linkPath(links, children[0]!) }, ...(wasLinking && { fields: {} }) } };
  },
};

export const assetLink: Effect = {
  inspect(write, read) {
    const links = linksOf(write, 3);
    return inspectLinks(write, read, links, async (child) => {
      const page = await read({ path: links.path, query: { query: `$filter=id eq ${quote(child)}` } });
      const members: unknown[] | undefined = isObject(page) ? Object.values(page).find(Array.isArray) : undefined;
      return members?.some((member) => (textAt(member, "id") ?? textAt(member, "managedObject", "id")) === child);
    });
  },
  inverse: (write, impact) => ({
    calls: changedChildren(linksOf(write, 3), impact).map(() => ({
      method: write.request.method === "POST" ? "DELETE" : "POST",
      path: write.request.path,
    })),
  }),
};

export const createExternalId: Effect = {
  inspect: ({ segments, body }) => ({
    deviceId: segments[2],
    detail: `${textAt(body, "type")} ${textAt(body, "externalId")}`,
    reversibility: "reversible",
  }),
  inverse({ body }, _impact, response) {
    const [type, value] = [textAt(body, "type"), textAt(body, "externalId")];
    if (!type || !value) return undefined;
    const path = `/identity/externalIds/${encodeURIComponent(type)}/${encodeURIComponent(value)}`;
    const managedObject = valueAt(responseJson(response), "managedObject");
    return {
      calls: [{ method: "DELETE", path }],
      left: { read: { path }, fields: managedObject ? { managedObject } : {} },
    };
  },
};
