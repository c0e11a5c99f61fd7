import type { JsonObject } from "../../../../core/mod.ts";
import type { Named, Read } from "../../../platform.ts";
import { listAt, textAt } from "../../routes.ts";
import { readObjects } from "../updates.ts";

/** An object, its gateway, and the gateway's groups. */
const ROUNDS = 3;

/** The tenant lists all ancestors, in no promised order. */
const ancestorsOf = (object: unknown, relation: "assetParents" | "deviceParents"): string[] =>
  listAt(object, relation, "references")?.flatMap((reference) => textAt(reference, "managedObject", "id") ?? []) ?? [];

/** The objects that a plan names, with the groups above them. */
export class Inventory {
  readonly #objects = new Map<string, JsonObject>();
  readonly #paths = new Map<string, string[]>();

  static async of(ids: string[], read: Read): Promise<Inventory> {
    const inventory = new Inventory();
    const asked = new Set<string>();
    for (let round = 0; round < ROUNDS && ids.length > 0; round++) {
      for (const id of ids) asked.add(id);
      const found = await readObjects(read, ids, { withParents: "true" });
      for (const [id, object] of found) inventory.#objects.set(id, object);
      ids = [...found.values()].flatMap((object) => {
        const groups = ancestorsOf(object, "assetParents");
        return groups.length ? groups : ancestorsOf(object, "deviceParents");
      }).filter((id) => !asked.has(id));
    }
    return inventory;
  }

  get(id = ""): JsonObject | undefined {
    return this.#objects.get(id);
  }

  /** A child device that is in no group is where its gateway is. */
  named(id: string): Named {
    const object = this.get(id);
    const groups = [id, ...ancestorsOf(object, "deviceParents")].map((each) => this.#groupsAbove(each))
      .find((groups) => groups.length > 0);
    const higher = new Set(groups?.flatMap((group) => this.#groupsAbove(group)));
    const places = groups?.filter((group) => !higher.has(group)).map((group) => this.#pathTo(group));
    return { id, name: textAt(object, "name"), places };
  }

  #groupsAbove(id: string): string[] {
    return ancestorsOf(this.get(id), "assetParents").filter((group) => this.#objects.has(group));
  }

  #pathTo(group: string): string[] {
    const depthOf = (id: string): number => this.#groupsAbove(id).length;
    return this.#paths.getOrInsertComputed(
      group,
      () =>
        [...this.#groupsAbove(group).sort((a, b) => depthOf(a) - depthOf(b)), group]
          .map((id) => textAt(this.get(id), "name") ?? id),
    );
  }
}
