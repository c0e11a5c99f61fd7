import {
  commandLine,
  Failure,
  isJsonType,
  isObject,
  METHODS,
  oneLine,
  responseJson,
  responseText,
} from "../../core/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { log, print, printJson, printTable } from "../../core/terminal.ts";
import { bytesOf, errorText, openGateway, wantsJson } from "./gateway.ts";

const MAX_COLUMNS = 7;
const MAX_CELL_CHARS = 40;

function headersOf(lines: string[] = []): Headers {
  try {
    return new Headers(lines.map((line) => /^\s*([^:]*):(.*)$/.exec(line)!.slice(1) as [string, string]));
  } catch {
    throw new Failure("INVALID", 'Cannot use --header: write it as "Name: value", in ASCII');
  }
}

function targetOf(typed: string): string {
  const path = typed.trim();
  // The runtime would resolve or drop these unseen, and the request would reach something else.
  if (/^[a-z][a-z\d+.-]*:|^[^?]*\\|[#\p{Cc}]|^([^?]*\/)?(\.|%2e){1,2}([/?]|$)/iu.test(path)) {
    const message = `Cannot use "${oneLine(path)}": give a platform path without a host, "#", "\\" or ".."`;
    throw new Failure("INVALID", message);
  }
  return `/api/${path.replace(/^\//, "")}`;
}

/** A collection's items as a table, followed by what else the answer says, such as that there is a next page. */
function show(value: unknown): void {
  const fields = isObject(value) ? Object.entries(value) : [["", value] as const];
  const lists = fields.filter(([, field]) => Array.isArray(field));
  const items = lists.length === 1 && !(isObject(value) && "id" in value) ? lists[0]![1] as unknown[] : [];
  if (items.length === 0 || !items.every(isObject)) return printJson(value);
  const isPlain = ([, cell]: [string, unknown]): boolean => typeof cell !== "object" && !/^https?:/.test(String(cell));
  const names = new Set(items.flatMap((item) => Object.entries(item).filter(isPlain).map(([name]) => name)));
  const columns = [...new Set([...["id", "name"].filter((name) => names.has(name)), ...names])].slice(0, MAX_COLUMNS);
  if (columns.length === 0) return printJson(value);
  const cell = (field: unknown = ""): string =>
    oneLine(typeof field === "string" ? field : JSON.stringify(field), MAX_CELL_CHARS);
  printTable([columns, ...items.map((item) => columns.map((name) => cell(item[name])))]);
  for (const [name, field] of fields) if (field !== items) print(oneLine(`${name}: ${JSON.stringify(field)}`, 400));
  log("--json shows every field.");
}

export async function api(invocation: Invocation<{ body?: string; json?: boolean }>): Promise<number> {
  const { flags, args: [typedMethod, path] } = invocation;
  const method = METHODS.find((known) => known === typedMethod!.trim().toUpperCase());
  if (!method) {
    throw new Failure("INVALID", `"${oneLine(typedMethod!)}" is not one of the methods ${METHODS.join(", ")}`);
  }
  const [target, headers] = [targetOf(path!), headersOf(flags.header)];
  const body = flags.body === undefined ? undefined : await bytesOf(flags.body);
  if (body && (method === "GET" || method === "HEAD")) {
    throw new Failure("INVALID", `A ${method} has no body: put filters in the path's query`);
  }
  if (body && !headers.has("content-type")) headers.set("content-type", "application/json");
  const gateway = await openGateway(invocation);
  const response = await gateway.fetch(gateway.url + target, { method, headers, body });
  for (const notice of JSON.parse(response.headers.get("mc8yp-notices") ?? "[]")) log(`Notice: ${notice}`);

  const plan = response.headers.get("mc8yp-plan");
  const isDone = response.status < 400 && !plan;
  if (!isDone) log(await errorText(response.clone()));
  if (plan) {
    log(`Once it is approved, this gives the outcome: ${commandLine("tools call apply")} --args '{"plan":"${plan}"}'`);
  }
  const answer = { status: response.status, headers: response.headers, body: await response.bytes() };
  const type = response.headers.get("content-type") ?? "";
  if (!Deno.stdout.isTerminal()) {
    await ReadableStream.from([answer.body]).pipeTo(Deno.stdout.writable, { preventClose: true });
  } else if (isJsonType(type) && (isDone || flags.json)) {
    (wantsJson(invocation) ? printJson : show)(responseJson(answer) ?? responseText(answer));
  } else if (isDone && type.startsWith("text/")) print(responseText(answer));
  else if (isDone) {
    const size = answer.body.length;
    log(size ? `${size} bytes of ${type}: redirect them to a file` : `Done (${answer.status})`);
  }

  const error = response.headers.get("mc8yp-error");
  return isDone ? 0 : error === "network" || (!error && response.status > 500) ? 2 : 1;
}
