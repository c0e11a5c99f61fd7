import * as z from "zod/mini";
import { capability } from "./capability.ts";

export const filter = capability({
  name: "quote",
  tool: "execute",
  input: z.array(z.unknown()),
  guide: ({ client, quote }) =>
    quote
      ? `\`\` ${client}.filter\`name eq \${name}\` \`\` quotes values for the query language. \`*\` stays a wildcard, since the language has no escape for it.`
      : "",
  handle: (values, { deps: { platform } }) => ({ value: values.map((value) => platform.quote!(value)) }),
});
