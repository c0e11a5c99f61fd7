import { Failure, oneLine } from "../core/mod.ts";
import { distinctInCalls, folded, ownerColumns, type Store } from "../store/mod.ts";
import { listCalls, type Scope } from "./search.ts";

const MAX_NAMESAKES = 200;

/** The devices that had this name, in any letter case, when they were written to. That includes deleted ones. */
async function recordedAs(store: Store, name: string, scope?: Scope): Promise<string[]> {
  const tenants = scope ? [ownerColumns({ ...scope, user: "" }).tenant] : await distinctInCalls(store, "tenant");
  if (tenants.length === 0) return [];
  const rows = await store.use(({ db }) =>
    db.selectFrom("call_devices").select("device").distinct().where("tenant", "in", tenants)
      .where("folded_name", "=", folded(name))
      .$if(scope?.user !== undefined, (query) => query.where("user_name", "=", scope!.user!)).execute()
  );
  return rows.map(({ device }) => device);
}

/**
 * The text itself when a record has that id, and otherwise also the devices that have or had that name.
 * `presentlyNamed` asks the platform. Throws `INVALID`.
 */
export async function devicesMeantBy(
  store: Store,
  text: string,
  presentlyNamed: () => Promise<string[]>,
  scope?: Scope,
): Promise<string[]> {
  if ((await listCalls(store, { scope, devices: [text], limit: 1 })).length > 0) return [text];
  const ids = new Set([...await recordedAs(store, text, scope), ...await presentlyNamed()]);
  if (ids.size <= MAX_NAMESAKES) return [text, ...ids];
  throw new Failure("INVALID", `${ids.size} devices have the name "${oneLine(text)}": give an id`);
}
