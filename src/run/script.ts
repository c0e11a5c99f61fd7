import { counted, Failure, grouped, oneLine } from "../core/mod.ts";
import { runScript, type SandboxPool, type Served } from "../sandbox/mod.ts";
import { findResult } from "../store/mod.ts";
import type { Call } from "./call.ts";
import { drawChart } from "../output/chart/mod.ts";
import { clientHandlers, type Handlers } from "./client_calls.ts";
import type { Requests } from "./requests.ts";

const MAX_LOG_CHARS = 4000;
const MAX_VALUE_CHARS = 32 * 2 ** 20;
const MAX_CHARTS = 4;
const STUBS = ["search", "describe", "docs", "result", "refreshServices", "chart"];

const jsonPayload = (json: string): Served => ({ payload: new TextEncoder().encode(json) });

/** Runs a script and gives its value as JSON. Without `requests` it can only read the documents. */
export async function runInSandbox(call: Call, pool: SandboxPool, code: string, requests?: Requests): Promise<string> {
  const { platform, limits } = call.engine;
  if (
    code.length > limits.scriptBytes ||
    (code.length * 3 > limits.scriptBytes && new Blob([code]).size > limits.scriptBytes)
  ) {
    throw new Failure(
      "LIMIT",
      `The script did not run: it is larger than ${grouped(limits.scriptBytes / 1024)} KB (--max-script-kb)`,
    );
  }
  const handlers = { ...commonHandlers(call), ...requests && clientHandlers(requests) };
  const { signal, caller, connection, logs } = call;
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
      stubs: [
        ...STUBS.map((name) => ({ name, at: [name] })),
        ...requests ? [{ name: "undo", at: [platform.client, "undo"], isAsync: true }] : [],
      ],
      maxOpenCalls: 2 * limits.inFlight,
      maxLogChars: MAX_LOG_CHARS,
      maxValueChars: MAX_VALUE_CHARS,
    },
    serve(name, input) {
      if (!Object.hasOwn(handlers, name)) throw new Failure("INVALID", `This tool has no "${oneLine(name, 40)}"`);
      return handlers[name]!(STUBS.includes(name) || name === "undo" ? (input as unknown[])[0] ?? null : input);
    },
    onLog(text) {
      if (logChars <= MAX_LOG_CHARS) logs.push(text.slice(0, MAX_LOG_CHARS - logChars));
      if ((logChars += text.length + 1) > MAX_LOG_CHARS) {
        call.notices.add(`The log was cut at ${grouped(MAX_LOG_CHARS)} characters`);
      }
    },
  });
  pool.giveBack(sandbox);
  if (ending.failure) throw located(ending.failure, code, ending.line, platform.client, Boolean(requests));
  if (ending.early) {
    call.notices.add(
      `The script returned its value before ${
        counted(ending.early, "request")
      } had been answered: is an await missing?`,
    );
  }
  if (ending.timers) {
    call.notices.add(
      `The run ended with ${counted(ending.timers, "timer")} pending, and whatever was to follow did not run`,
    );
  }
  return ending.json;
}

function commonHandlers(call: Call): Handlers {
  const { explorer, images } = call;
  return {
    search: async (words) => ({ value: await explorer.search(words) }),
    describe: async (key) => ({ value: await explorer.describe(key) }),
    docs: async (words) => ({ value: await explorer.docs(words) }),
    refreshServices: async () => ({ value: await explorer.refreshServices() }),
    specsEnabled: () => ({ value: explorer.specsEnabled() }),
    spec: (family) => ({ value: explorer.spec(family) }),
    serviceSpecs: async () => ({ value: await explorer.serviceSpecs() }),
    document: (version) => jsonPayload(explorer.document(version)),
    async result(id) {
      const owners = (call.caller ? [call.caller] : await call.connection.callers()).map(({ principal }) =>
        principal.id
      );
      const wanted = String(id).trim().toLowerCase();
      // A query that ran with no tenant keeps its value under no owner, which only such a query can read.
      const json = /^run_\w+$/.test(wanted) &&
        await findResult(call.engine.store, call.caller ? owners : [...owners, ""], wanted);
      if (json) return jsonPayload(json);
      throw new Failure(
        "INVALID",
        `No value of yours is kept for "${oneLine(wanted, 60)}": only one that was cut is, for an hour`,
      );
    },
    async chart(input) {
      if (images.length >= MAX_CHARTS) throw new Failure("LIMIT", `A run may draw at most ${MAX_CHARTS} charts`);
      images.push(await drawChart(input));
      return {};
    },
  };
}

/** The failure with the line of the submitted code, and a way forward where models often go wrong. */
function located(
  failure: Failure,
  code: string,
  line: number | undefined,
  client: string,
  isExecute: boolean,
): Failure {
  const missing = /^ReferenceError: (\w+) is not defined/.exec(failure.message)?.[1];
  const hints: Record<string, string> = {
    fetch: `Use ${client}.request({ path }) in execute`,
    require: "Scripts cannot import anything",
    Buffer: "Use Uint8Array, TextEncoder, atob and btoa",
    FormData: "A multipart body is an object: { file: { filename, type, data } }",
    Blob: "A file in a multipart body is { filename, type, data }",
    [client]: "query reaches no tenant: use the execute tool",
  };
  const hint = isExecute && /Specs?$/.test(missing ?? "")
    ? "The documents are in the query tool"
    : hints[missing ?? ""];
  const source = line && code.split(/\r\n?|\n/)[line - 1]?.trim();
  const parts = [
    failure.message,
    line && `    at line ${line}${source ? `: ${oneLine(source, 160)}` : ""}`,
    typeof hint === "string" && hint,
  ];
  return new Failure(failure.code, parts.filter(Boolean).join("\n"));
}
