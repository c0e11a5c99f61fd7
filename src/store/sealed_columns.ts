import type { Tables } from "./tables.ts";

/** `key` identifies a row. Each column maps to the context that it is sealed with. */
type SealedTable<Row> = {
  key: (keyof Row)[];
  columns: { [Column in keyof Row]?: (row: Row) => string };
};

const byId = ({ id }: { id: string }): string => id;
const ofStep = ({ plan_id, number }: Tables["steps"]): string => `${plan_id} ${number}`;

/** All that is under the store's key, for changing it. `tests/change_key_test.ts` fails for a column that is missing. */
export const SEALED: { [Table in keyof Tables]?: SealedTable<Tables[Table]> } = {
  calls: { key: ["id"], columns: { sealed: byId } },
  writes: { key: ["call_id", "seq"], columns: { sealed: (row) => row.seal_context, contents: (row) => row.call_id } },
  plans: { key: ["id"], columns: { sealed: byId, credential: ({ id }) => `${id} credential` } },
  steps: { key: ["plan_id", "number"], columns: { shown: ofStep, secret: ofStep, outcome: ofStep } },
  questions: { key: ["id"], columns: { sealed: byId } },
  results: { key: ["run_id"], columns: { sealed: (row) => row.seal_context } },
  file_chunks: { key: ["file_id", "seq"], columns: { sealed: (row) => `${row.file_id} ${row.seq}` } },
  logins: { key: ["id"], columns: { sealed: byId } },
  signing_keys: { key: ["id"], columns: { sealed: byId } },
};
