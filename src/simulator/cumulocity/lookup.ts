/** Finds records in a tenant's arrays without a scan, while tests stay free to add to them and remove from them. */

interface Index<T> {
  groups: Map<unknown, T[]>;
  length: number;
  last?: T;
}

/** Returns a function that gives the records with a key, in the array's order. A record's key must never change. */
export function lookupBy<Shape>(
  keyOf: (record: Shape) => unknown,
): <T extends Shape>(records: T[], key: unknown) => readonly T[] {
  const indexes = new WeakMap<Shape[], Index<Shape>>();
  return <T extends Shape>(records: T[], key: unknown) => {
    let index = indexes.get(records);
    // Any removal moves or takes the record that was last.
    if (!index || records[index.length - 1] !== index.last) {
      indexes.set(records, index = { groups: new Map(), length: 0 });
    }
    for (; index.length < records.length; index.length++) {
      index.last = records[index.length]!;
      index.groups.getOrInsertComputed(keyOf(index.last), () => []).push(index.last);
    }
    return (index.groups.get(key) ?? []) as T[];
  };
}

export const withId = lookupBy<{ id: string | number }>(({ id }) => String(id));
export const ofDevice = lookupBy<{ deviceId: string }>(({ deviceId }) => deviceId);
export const ofSource = lookupBy<{ source: { id: string } }>(({ source }) => source.id);
export const withExternalId = lookupBy<{ externalId: string }>(({ externalId }) => externalId);
