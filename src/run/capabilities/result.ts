import * as z from "zod/mini";
import { keptValue } from "../values.ts";
import { capability, jsonPayload } from "./capability.ts";

export const result = capability({
  name: "result",
  stub: "global",
  input: z.tuple([z.string()], z.unknown()),
  form: 'result("run_…")',
  guide: () => '`result("run_…")`: the whole value of one of your last 20 runs that were cut, for an hour.',
  handle: async ([id], { deps, connection }) => jsonPayload(await keptValue(deps.store, connection, id)),
});
