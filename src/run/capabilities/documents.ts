import * as z from "zod/mini";
import { SpecTools } from "../spec_tools.ts";
import { type Capability, capability, jsonPayload, perScript } from "./capability.ts";

const tools = perScript((script) => new SpecTools(script));
const words = z.pipe(z.string(), z.transform((text) => text.slice(0, 1000)));
/** Further arguments are let pass, as in `list.map(describe)`. */
const rest = z.unknown();

export const documents: Capability[] = [
  capability({
    name: "search",
    stub: "global",
    input: z.tuple([words], rest),
    form: 'search("plain words")',
    guide: () =>
      "`search(words)`: ranked `[{ operation, summary, risk, allowed }]`; where nothing matches, one operation of each resource.",
    handle: async ([words], script) => ({ value: await tools(script).search(words) }),
  }),
  capability({
    name: "describe",
    stub: "global",
    input: z.tuple([z.union([words, z.object({ operation: words })])], rest),
    form: 'describe("GET /path")',
    guide: () => '`describe("GET /path")`: parameters, types, risk, roles, traps and a call ready to run.',
    handle: async ([key], script) => ({
      value: await tools(script).describe(typeof key === "string" ? key : key.operation),
    }),
  }),
  capability({
    name: "docs",
    stub: "global",
    input: z.tuple([z.nullish(words)], rest),
    form: 'docs("plain words")',
    guide: () => "`docs(words)`: the prose of the API's documents and of this guide.",
    handle: async ([words], script) => ({ value: await tools(script).docs(words ?? "", script.guide()) }),
  }),
  capability({
    name: "refreshServices",
    stub: "global",
    input: z.unknown(),
    guide: () =>
      "`refreshServices()`: looks again for the tenant's own services, which are otherwise remembered for 10 minutes, and returns their names.",
    handle: async (_input, script) => ({ value: await tools(script).refreshServices() }),
  }),
  capability({
    name: "spec",
    tool: "query",
    input: z.string(),
    guide: ({ specGlobals }) =>
      `${
        [...Object.values(specGlobals), "serviceSpecs"].map((name) => `\`${name}\``).join(", ")
      }: the OpenAPI documents, ` +
      "whole, whatever the policy. Services go by context path, and a second document of one is `name/2`. " +
      "A `$ref` reads as what it points to, except where it would close a circle.",
    handle: (family, script) => ({ value: tools(script).spec(family) }),
  }),
  capability({
    name: "specsEnabled",
    tool: "query",
    input: z.unknown(),
    guide: () => "`specsEnabled`: whether the policy leaves each family of documents enabled.",
    handle: (_input, script) => ({ value: tools(script).specsEnabled() }),
  }),
  capability({
    name: "serviceSpecs",
    tool: "query",
    input: z.unknown(),
    handle: async (_input, script) => ({ value: await tools(script).serviceSpecs() }),
  }),
  capability({
    name: "document",
    tool: "query",
    input: z.string(),
    handle: (version, script) => jsonPayload(tools(script).document(version)),
  }),
];
