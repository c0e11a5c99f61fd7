import * as z from "zod/mini";
import { Failure } from "../../core/mod.ts";
import { judge, policyContextOf, prepare } from "../../gate/mod.ts";
import { Pagination } from "../pagination.ts";
import { formatOf, textPayload } from "../reply.ts";
import { type Capability, capability, perScript } from "./capability.ts";
import { noteIfEmpty } from "./empty_answers.ts";

const pagination = perScript((script) => new Pagination(script.requests, (page) => noteIfEmpty(script, page)));
const whole = z.int().check(z.nonnegative());
const READS_AGAIN =
  "Numbered pages are read twice, so that someone else's removal hides no item. A notice says where that is not sure.";

export const paginate: Capability[] = [
  capability({
    name: "page",
    tool: "execute",
    input: z.partial(z.object({ cursor: whole, call: z.unknown(), limit: z.int().check(z.positive()), item: whole })),
    form: "paginate({ path, query, limit }), where limit must be a whole number of items, above zero",
    guide: ({ client, agentGuide }) =>
      `\`${client}.paginate({ path, params, query, limit })\` reads a whole collection, where \`request\` gives one page: \`for await (const item of …)\`, or \`await ….toArray()\`.
- It uses large pages, fetches ahead where that is safe, stops when the loop stops, and throws when a page fails.
- If the script writes while a walk is open, the walk first reads its remaining pages, so that the write cannot make it skip items.
- ${agentGuide.paging ?? READS_AGAIN}`,
    async handle({ cursor, call, limit, item }, script) {
      const { id, response } = await pagination(script).page(cursor, call, limit, item);
      if (formatOf(response) === "json") return { value: id, ...textPayload(response) };
      throw new Failure("PLATFORM", "paginate needs JSON pages: use request for other formats");
    },
  }),
  capability({
    name: "turnPage",
    tool: "execute",
    input: z.object({
      cursor: whole,
      outline: z.optional(z.unknown()),
      repeats: whole,
      joins: z.optional(z.boolean()),
      lastId: z.optional(z.union([z.string(), z.number()])),
    }),
    handle: ({ cursor, ...page }, script) => ({ value: pagination(script).turn(cursor, page) }),
  }),
  capability({
    name: "closePages",
    tool: "execute",
    input: whole,
    handle: (cursor, script) => ({ value: pagination(script).close(cursor) }),
  }),
  capability({
    name: "isWrite",
    tool: "execute",
    input: z.unknown(),
    handle(call, { requests }) {
      const context = policyContextOf(requests.gate.context);
      return { value: judge(context, prepare(context.platform, context.catalog, call).request).risk !== "low" };
    },
  }),
];
