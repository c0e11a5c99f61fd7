import * as z from "zod/mini";
import type { Admission } from "../../gate/mod.ts";
import type { ResponseReply } from "../../sandbox/mod.ts";
import { download } from "../download.ts";
import { answerFormat, isMisread, payloadOf, visibleHeaders } from "../reply.ts";
import { describe } from "../requests.ts";
import { type Capability, capability, perScript } from "./capability.ts";
import { noteIfEmpty } from "./empty_answers.ts";
import { filesOfScript } from "./files.ts";

/** Reads whose outline the sandbox has yet to send, by number. */
const awaited = perScript(() => ({ last: 0, reads: new Map<number, { admission: Admission; headers: Headers }>() }));

const READ_EXACTLY = 'Give saveAs, and read the file with files.text(name, { encoding: "windows-1252" }) or the like';

const guide = (client: string): string =>
  `\`await ${client}.request({ method, path, params, query, body, headers, as, saveAs })\`. \`method\` defaults to GET. Independent requests run side by side under \`Promise.all\`.
- Put values in \`params\`, which fills and encodes \`{placeholders}\`. \`query\` takes lists and Dates.
- \`body\` is an object, a string or a \`Uint8Array\`. In a multipart body a file is \`{ filename, type, data }\`. \`NaN\`, an invalid Date, and an \`undefined\` id or nested field of an update are errors, since JSON would erase data with them.
- It gives parsed JSON, a string, a \`Uint8Array\` or a multipart answer's fields; \`as: "response"\` gives \`{ status, headers, body }\`. Integers too large for a number arrive as strings.
- With \`saveAs: "name.log"\` a read's answer, of any size, goes straight to a file, and it gives what \`files.save\` gives.
- It throws an Error with \`status\` and \`body\`. A read is tried up to three more times after a lost connection, 429, 502, 503 or 504, honouring a \`Retry-After\` of up to 10 s. A write is never repeated.
- Only content, range, conditional and the platform's own harmless headers can be set. Only a read follows a redirect, and only on the tenant's own address.
- Platforms ignore filters that they do not know, so an unknown, empty or undefined filter on a write is refused. A read is refused for an empty list or what seems a misspelling, and otherwise goes out with a notice. So does a single page with more behind it.`;

export const request: Capability[] = [
  capability({
    name: "request",
    tool: "execute",
    input: z.object({ call: z.unknown(), withHeaders: z.optional(z.boolean()), item: z.optional(z.int()) }),
    guide: ({ client }) => guide(client),
    async handle({ call, withHeaders, item }, script) {
      const { requests, journal, notices, deps: { platform } } = script;
      const admission = await requests.admit(call);
      const response = await requests.pass(admission, { item });
      const format = answerFormat(platform, admission.request, response);
      const value: ResponseReply = { status: response.status, format, unknown: response.unknown };
      if (format === "text" && isMisread(response)) {
        notices.add(
          `The answer to ${describe(admission.request)} is not UTF-8, so characters were lost. ${READ_EXACTLY}`,
        );
      }
      if (withHeaders) value.headers = visibleHeaders(response, (text) => journal.hideSecrets(text));
      if (admission.verdict.risk === "low") {
        if (format !== "json") notices.remark(platform.remarkOnExport?.(admission.request, response));
        else if (!platform.isOneObject?.(admission.request, admission.operation)) {
          awaited(script).reads.set(value.outline = ++awaited(script).last, { admission, headers: response.headers });
        }
      }
      return { value, ...await payloadOf(response, format) };
    },
  }),
  capability({
    name: "download",
    tool: "execute",
    input: z.object({ call: z.unknown(), saveAs: z.string(), item: z.optional(z.int()) }),
    form: 'request({ path, saveAs: "name" })',
    handle: async ({ call, saveAs, item }, script) => ({
      value: await download(script.requests, filesOfScript(script), call, saveAs, item),
    }),
  }),
  capability({
    name: "readStandIn",
    tool: "execute",
    input: z.string(),
    handle: (value, { requests }) => (requests.draft.noteStandInRead(value), {}),
  }),
  capability({
    name: "outline",
    tool: "execute",
    input: z.object({ id: z.number(), outline: z.optional(z.unknown()) }),
    handle({ id, outline }, script) {
      const { admission: { request, operation }, headers } = awaited(script).reads.get(id)!;
      awaited(script).reads.delete(id);
      noteIfEmpty(script, { request, headers, outline });
      script.notices.remark(script.deps.platform.remarkOn({ request, headers, outline }, operation));
      return {};
    },
  }),
];
