import type { Store } from "../store.ts";

/** The tenants that have calls, or one tenant's users or clients, by one step through an index for each value. */
export async function distinctInCalls(
  store: Store,
  ...[name, tenant]: ["tenant"] | ["user_name" | "client", string]
): Promise<string[]> {
  const { sql } = await import("kysely");
  const column = sql.ref(name);
  const least = sql`select min(${column}) from calls where ${
    tenant === undefined ? sql`true` : sql`tenant = ${tenant}`
  }`;
  const { rows } = await store.use(({ db }) =>
    sql<{ value: string }>`with recursive found (value) as (
      select (${least}) union all select (${least} and ${column} > found.value) from found where value is not null
    ) select value from found where value is not null`.execute(db)
  );
  return rows.map(({ value }) => value);
}
