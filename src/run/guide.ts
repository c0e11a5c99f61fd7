import { grouped } from "../core/mod.ts";
import { describePolicy, type Limits, type Policy } from "../gate/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import { CHART_GUIDE } from "../output/chart/mod.ts";

/** The full reference for agents, as Markdown. */
export function guideFor(
  { title, client, specGlobals, agentGuide, quote }: Platform,
  policy: Policy,
  limits: Limits,
): string {
  const globals = [...Object.values(specGlobals), "serviceSpecs"].map((name) => `\`${name}\``).join(", ");
  const filter = quote ? `- \`\`${client}.filter\`name eq \${name}\` \`\` quotes values for the query language.\n` : "";
  return `# Working with ${title} through mc8yp

Find the operation with \`query\`, then call it with \`execute\`. Filter, count and join inside the script, and return only the answer.

## Scripts
A script is JavaScript or TypeScript: a body with \`await\` and \`return\`, an expression, or a function such as \`async () => …\`. Nothing lasts from one run to the next, and there is no \`fetch\`, \`import\` or file. Both tools have:
- \`search(words)\`: ranked \`[{ operation, summary, risk, allowed }]\`.
- \`describe("GET /path")\`: parameters, types, traps and a call ready to run.
- \`docs(words)\`: the prose of the API's documents and of this guide.
- \`result("run_…")\`: a value that was cut, in full, for an hour.
- \`refreshServices()\`: looks again for the tenant's own services, and returns their names.
- \`console.log\`, timers, \`Intl\`, \`URL\`, \`URLSearchParams\`, \`TextEncoder\`, \`TextDecoder\`, \`atob\`, \`btoa\`, \`structuredClone\`.

## Reading the documents in query
\`query\` has the OpenAPI documents as ${globals} (by context path; a second document of one service is \`name/2\`), and \`specsEnabled\`. They are whole, whatever the policy. A \`$ref\` reads as what it points to, except where it would close a circle.

## Requests in execute
- \`await ${client}.request({ method, path, params, query, body, headers, as })\`. \`method\` defaults to GET. Put values in \`params\`, which fills and encodes \`{placeholders}\`. It gives parsed JSON, a string or a \`Uint8Array\`; \`as: "response"\` gives \`{ status, headers, body }\`. It throws an Error with \`status\` and \`body\`. Integers too large for a number arrive as strings.
- \`body\` is an object, a string or a \`Uint8Array\`. In a multipart body a file is \`{ filename, type, data }\`.
- \`${client}.paginate({ path, params, query, limit })\` reads a whole collection: \`for await (const item of …)\`, or \`await ….toArray()\`. \`request\` gives only one page.
${filter}- Independent requests run side by side under \`Promise.all\`.

## Writes, plans and undo
From the first write that needs approval onwards, writes are collected in a plan and not sent. Each gets a stand-in answer, whose \`id\` works in further writes. So put all the writes of a job in one script, and read their effects in another once the plan is applied. Only a person can approve; then \`apply({ plan })\` sends exactly those requests, once. Do not run the script again. \`dryRun: true\` holds every write. \`await ${client}.undo("run_…")\` makes the inverse writes of a run, which are held like any others.

## Charts
${CHART_GUIDE}

${agentGuide.guide.trim()}

## This connection's policy
${describePolicy(policy).map((line) => `- ${line}`).join("\n")}

## Limits of a run
${limits.timeoutMs / 1000} s, of which ${limits.busyMs / 1000} s without yielding; ${
    limits.runBytes / 2 ** 20
  } MB of memory; ${grouped(limits.requests)} requests, ${limits.inFlight} at a time; ${
    limits.responseBytes / 2 ** 20
  } MB in a response; ${
    grouped(limits.resultChars)
  } characters of result; ${limits.unaskedWrites} unasked medium-risk writes before the rest are held.
`;
}
