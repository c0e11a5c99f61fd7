import { Buffer } from "node:buffer";
import { counted, Failure, grouped, oneLine } from "../core/mod.ts";
import { runScript } from "../sandbox/mod.ts";
import type { CallContext } from "./call.ts";
import { explainEmptyAnswers } from "./capabilities/empty_answers.ts";
import { capabilitiesFor } from "./capabilities/mod.ts";
import { guideFor } from "./guide.ts";
import type { Requests } from "./requests.ts";

const MAX_LOG_CHARS = 4000;
const MAX_VALUE_CHARS = 32 * 2 ** 20;

/** Runs a script and gives its value as JSON. Without `requests` it can only read the documents. */
export async function runInSandbox(call: CallContext, code: string, requests?: Requests): Promise<string> {
  const { platform, limits, pool } = call.deps;
  if (Buffer.byteLength(code) > limits.scriptBytes) {
    const most = grouped(limits.scriptBytes / 1024);
    throw new Failure("LIMIT", `The script did not run: it is larger than ${most} KB (--max-script-kb)`);
  }
  const { signal, caller, connection, logs } = call;
  const script = { ...call, requests: requests!, guide: () => guideFor(platform, connection.policy, limits) };
  const offered = capabilitiesFor(platform).filter(({ tool }) => tool !== (requests ? "query" : "execute"));
  let logChars = 0;
  const key = `${caller?.fingerprint} ${JSON.stringify(connection.policy)}`;
  const sandbox = await pool.borrow({ key, owner: caller?.principal.id ?? "", signal });
  const ending = await runScript(sandbox, {
    code,
    signal,
    maxBusyMs: limits.busyMs,
    setup: {
      ...requests
        ? { client: platform.client, hasFilter: Boolean(platform.quote) }
        : { specGlobals: platform.specGlobals },
      stubs: offered.filter(({ stub }) => stub).map(({ name, stub }) =>
        stub === "client" ? { name, at: [platform.client, name], isAsync: true } : { name, at: name.split(".") }
      ),
      args: call.journal.facts.args,
      maxOpenCalls: 2 * limits.inFlight,
      maxLogChars: MAX_LOG_CHARS,
      maxValueChars: MAX_VALUE_CHARS,
    },
    serve(name, input) {
      const wanted = offered.find((each) => each.name === name);
      if (!wanted) throw new Failure("INVALID", `This tool has no "${oneLine(name, 40)}"`);
      const parsed = wanted.input.safeParse(input);
      if (!parsed.success) throw new Failure("INVALID", `Nothing was sent: the form is ${wanted.form ?? "wrong"}`);
      return wanted.handle(parsed.data, script);
    },
    onWait: (waitMs) => requests?.draft.noteWait(waitMs),
    onLog(given) {
      const text = requests?.draft.numbers.inText(given) ?? given;
      if (logChars <= MAX_LOG_CHARS) logs.push(text.slice(0, MAX_LOG_CHARS - logChars));
      if ((logChars += text.length + 1) > MAX_LOG_CHARS) {
        call.notices.add(`The log was cut at ${grouped(MAX_LOG_CHARS)} characters`);
      }
    },
  });
  pool.giveBack(sandbox);
  await explainEmptyAnswers(script);
  if (ending.failure) throw located(ending.failure, code, ending.line, platform.client, !requests);
  if (ending.early) {
    const early = counted(ending.early, "request");
    call.notices.add(`The script returned its value before ${early} had been answered: is an await missing?`);
  }
  if (ending.timers) {
    const timers = counted(ending.timers, "timer");
    call.notices.add(`The run ended with ${timers} pending, and whatever was to follow did not run`);
  }
  return requests?.draft.numbers.inJson(ending.json) ?? ending.json;
}

/** The failure with the line of the submitted code, and a way forward where models often go wrong. */
function located(failure: Failure, code: string, line: number | undefined, client: string, inQuery: boolean): Failure {
  const missing = /^ReferenceError: (\w+) is not defined/.exec(failure.message)?.[1] ?? "";
  const hints: Record<string, string> = {
    fetch: `Use ${client}.request({ path }) in execute`,
    require: "Scripts cannot import anything",
    Buffer: "Use Uint8Array, TextEncoder, atob and btoa",
    FormData: "A multipart body is an object: { file: { filename, type, data } }",
    Blob: "A file in a multipart body is { filename, type, data }",
    fs: "Use files.list(), files.text(name), files.rows(name) and files.save(name, data)",
    [client]: "query reaches no tenant: use the execute tool",
  };
  const hint = !inQuery && /Specs?$/.test(missing) ? "The documents are in the query tool" : hints[missing];
  const source = line && code.split(/\r\n?|\n/)[line - 1]?.trim();
  const parts = [
    failure.message,
    line && `    at line ${line}${source ? `: ${oneLine(source, 160)}` : ""}`,
    typeof hint === "string" && hint,
  ];
  return new Failure(failure.code, parts.filter(Boolean).join("\n"));
}
