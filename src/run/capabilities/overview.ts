import * as z from "zod/mini";
import { capability, perScript } from "./capability.ts";

/** Its reads do not count against the run's limit, so they are made once. */
const overviewOf = perScript(({ deps, requests }) => deps.platform.overview!(requests.gate.read));

export const overview = capability({
  name: "overview",
  tool: "execute",
  stub: "client",
  isFor: (platform) => Boolean(platform.overview),
  input: z.tuple([]),
  form: "overview(), with no arguments",
  guide: ({ client }) =>
    `\`await ${client}.overview()\`: this tenant's kinds of device with their series, units and operations, its sites, and its alarm and event types. Begin with it instead of guessing names.`,
  handle: async (_, script) => ({ value: await overviewOf(script) }),
});
