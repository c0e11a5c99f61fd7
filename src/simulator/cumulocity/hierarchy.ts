export const CHILD_KINDS = ["childAssets", "childDevices", "childAdditions"] as const;
export type ChildKind = typeof CHILD_KINDS[number];

type Links = Record<ChildKind, Map<string, Set<string>>>;

const noLinks = (): Links => ({ childAssets: new Map(), childDevices: new Map(), childAdditions: new Map() });

/** Which managed object is below which, by id. An object can have several parents. */
export class Hierarchy {
  readonly #children = noLinks();
  readonly #parents = noLinks();

  link(parent: string, kind: ChildKind, child: string): void {
    this.#children[kind].getOrInsertComputed(parent, () => new Set()).add(child);
    this.#parents[kind].getOrInsertComputed(child, () => new Set()).add(parent);
  }

  /** Returns whether there was such a link. */
  unlink(parent: string, kind: ChildKind, child: string): boolean {
    this.#parents[kind].get(child)?.delete(parent);
    return this.#children[kind].get(parent)?.delete(child) ?? false;
  }

  unlinkAll(id: string): void {
    for (const kind of CHILD_KINDS) {
      for (const child of this.childrenOf(id, kind)) this.unlink(id, kind, child);
      for (const parent of this.parentsOf(id, kind)) this.unlink(parent, kind, id);
    }
  }

  childrenOf(id: string, kind: ChildKind): string[] {
    return [...this.#children[kind].get(id) ?? []];
  }

  parentsOf(id: string, kind: ChildKind): string[] {
    return [...this.#parents[kind].get(id) ?? []];
  }

  /** The object itself, then all below it. */
  subtreeOf(id: string, kinds: readonly ChildKind[] = CHILD_KINDS): Set<string> {
    return reach(this.#children, id, kinds);
  }

  /** The object itself, then all above it. */
  lineageOf(id: string, kinds: readonly ChildKind[] = CHILD_KINDS): Set<string> {
    return reach(this.#parents, id, kinds);
  }
}

function reach(links: Links, start: string, kinds: readonly ChildKind[]): Set<string> {
  const reached = new Set([start]);
  for (const id of reached) for (const kind of kinds) links[kind].get(id)?.forEach((next) => reached.add(next));
  return reached;
}
