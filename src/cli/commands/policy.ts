import { jsonBody, oneLine } from "../../core/mod.ts";
import { judge, possibleHolds, prepare, readingsOf } from "../../gate/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { print } from "../../core/terminal.ts";
import { limitsFrom } from "../../app/flags.ts";
import { chooseTarget } from "../../app/platforms.ts";
import { operatorPolicy } from "../../app/app.ts";

const WORDS = { send: "allowed: runs unasked", hold: "held for approval", refuse: "blocked" };

export async function explain(invocation: Invocation): Promise<void> {
  const [method, path = ""] = invocation.args;
  const policy = operatorPolicy(invocation);
  const { platform } = await chooseTarget(invocation, () => Promise.resolve(false));
  const { catalog } = await platform.catalog();
  const { request, operation } = prepare(platform, catalog, { method, path: path.replace(/\{[^}]*\}/g, "1") });
  // Where the risk rests on the body, a missing one counts as the worst, which is not what a script would send.
  const worst = judge({ platform, catalog, policy }, request);
  const verdict = ["POST", "PUT", "PATCH"].includes(request.method)
    ? judge({ platform, catalog, policy }, { ...request, body: jsonBody({}) })
    : worst;
  const { action, risk, rule } = verdict;
  const others = readingsOf(request.path).slice(1).map((reading) => oneLine(`/${reading.join("/")}`));
  const holds = possibleHolds(verdict, limitsFrom(invocation.flags));
  const lines = [
    `${request.method} ${request.path} is ${WORDS[action]}`,
    `Risk: ${risk}`,
    `Reason: ${rule}`,
    ...holds.map((when) => `Held all the same when ${when}`),
    worst.risk !== risk && `Its body can make it ${worst.risk} risk, and then it is ${WORDS[worst.action]}`,
    operation && `Operation: ${operation.key} (${oneLine(operation.summary)})`,
    others.length && `Also judged as: ${others.join(", ")}`,
  ];
  print(lines.filter(Boolean).join("\n"));
}
