import { grouped } from "../core/mod.ts";
import { describePolicy, type Limits, type Policy } from "../gate/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import { capabilitiesFor } from "./capabilities/mod.ts";

/** What scripts can do, as Markdown. Agents get it in the guide, and people as `docs/reference.md`. */
export function scriptReference(platform: Platform): string {
  const entriesIn = (tool?: string): string =>
    capabilitiesFor(platform).flatMap((each) => each.tool === tool && each.guide?.(platform) || [])
      .map((text) => `- ${text.replaceAll("\n", "\n  ")}`).join("\n");
  return `## Scripts
A script is JavaScript or TypeScript: a body with \`await\` and \`return\`, an expression, or a function such as \`async () => …\`. Nothing lasts from one run to the next, and there is no \`fetch\`, \`import\`, \`eval\` or WebAssembly. Both tools have:
${entriesIn()}
- \`console.log\`, timers, \`Intl\`, \`URL\`, \`URLSearchParams\`, \`TextEncoder\`, \`TextDecoder\`, \`atob\`, \`btoa\`, \`structuredClone\`.

## Reading the documents in query
${entriesIn("query")}

## Requests in execute
${entriesIn("execute")}

## Later, and "tell me when"
No script runs later by itself: a run ends within its time limit, and only an approved plan goes on. Never promise to check back or to watch. Instead:
- To be told of a condition, the platform must watch for it, by an alarm and a rule of its own that sends a message: \`search\` for those. To be told when a plan waits, halts or ends, the operator starts this server with \`--notify URL\`.
- For a regular report, save the script with \`files.save\`, and have the person schedule \`mc8yp run report.js --arg name=value\` with cron. The script reads \`args.name\`.
- Otherwise the person asks again, and \`history()\` and \`result("plan_…")\` tell what has happened since.

## Writes and plans
From the first write that needs approval onwards, writes are collected in a plan and not sent. Each gets a stand-in answer, whose \`id\` works in further writes. So put all the writes of a job in one script, and read their effects in another once the plan is applied. Only a person can approve; then \`apply({ plan })\` sends each at most once, after checking that its target is still as the person saw it. A plan pauses at the first failure, conflict or unknown outcome; call \`apply\` again to have a person retry or skip that step. \`apply({ plan, stop: true })\` stops it. Do not run the script again. \`dryRun: true\` holds every write.`;
}

/** The full reference for agents, as Markdown. */
export function guideFor(platform: Platform, policy: Policy, limits: Limits): string {
  const limited = [
    `${limits.timeoutMs / 1000} s, of which ${limits.busyMs / 1000} s without yielding`,
    `${limits.runBytes / 2 ** 20} MB of memory`,
    `${grouped(limits.requests)} requests, ${limits.inFlight} at a time`,
    `${limits.responseBytes / 2 ** 20} MB in a response`,
    `${grouped(limits.resultChars)} characters of result`,
    `${limits.unaskedWrites} unasked medium-risk writes before the rest are held`,
  ];
  return `# Working with ${platform.title} through mc8yp

Find the operation with \`query\`, then call it with \`execute\`. Filter, count and join inside the script, and return only the answer.

${scriptReference(platform)}

${platform.agentGuide.guide.trim()}

## This connection's policy
${describePolicy(policy).map((line) => `- ${line}`).join("\n")}

## Limits of a run
${limited.join("; ")}.
`;
}
