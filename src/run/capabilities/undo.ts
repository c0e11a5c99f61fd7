import * as z from "zod/mini";
import { undoRun } from "../undo.ts";
import { capability } from "./capability.ts";

export const undo = capability({
  name: "undo",
  tool: "execute",
  stub: "client",
  input: z.tuple([z.string()], z.unknown()),
  form: 'undo("run_…")',
  guide: ({ client }) =>
    `\`await ${client}.undo("run_…")\` makes the inverse writes of a run, which are held like any others.`,
  handle: async ([runId], { requests }) => ({ value: await undoRun(requests, runId) }),
});
