/** The platform's client: `request` and `filter`. */
import { outlineOf, parseJson } from "../../core/json.ts";
import { encodeCall, strictJson } from "./encode.ts";
import { ask } from "./host.ts";
import { finishPaging } from "./paging.ts";
import { type Answer, callServer, currentItem, tell } from "./runtime.ts";

/** The server's reply to a request; the body travels as the reply's payload. */
export interface ResponseReply {
  status: number;
  headers?: Record<string, string>;
  format: "none" | "json" | "text" | "bytes" | "form";
  /** Present when the server wants to see the answer's outline, under this number. */
  outline?: number;
  /** The keys that lead to each field that a held write's answer cannot have yet. `*` is any that it lacks. */
  unknown?: string[][];
}

const MAX_REPORTED_READS = 3;

/** Were it only absent, a script would take it for false or empty, and the plan would act on that. */
function refuseReading(body: unknown, keys: string[]): void {
  const holder = keys.slice(0, -1).reduce((part, key) => Object(part)[key], body);
  const name = keys.at(-1)!;
  function refuse(field: string): never {
    const path = keys.with(-1, field).join(".");
    throw new Error(`The write is held, so its answer's ${path} is not known yet: read it in a later script`);
  }
  if (name === "*") {
    const get = (plain: object, key: string | symbol, self: unknown): unknown =>
      typeof key === "symbol" || key in plain || /^(then|toJSON)$/.test(key)
        ? Reflect.get(plain, key, self)
        : refuse(key);
    return void Object.setPrototypeOf(holder, new Proxy({}, { get }));
  }
  Object.defineProperty(holder, name, {
    enumerable: false,
    get: () => refuse(name),
    set: (value) => Object.defineProperty(holder, name, { value, enumerable: true, writable: true }),
    configurable: true,
  });
}

/** The server compares these reads with what the script passes on, since a decision by a stand-in leaves no trace. */
function reportReads(holder: unknown): void {
  for (const [key, value] of Object.entries(typeof holder === "object" && holder || {})) {
    reportReads(value);
    if (typeof value === "object" || !/^(new_mc8yp_|8\d{15}$)/.test(String(value))) continue;
    let reads = 0;
    Object.defineProperty(holder, key, {
      get: () => (reads++ < MAX_REPORTED_READS && tell("readStandIn", String(value)), value),
      set: (value) => Object.defineProperty(holder, key, { value, writable: true }),
    });
  }
}

function decodeBody({ value: { format, outline, unknown }, content }: Answer<ResponseReply>): unknown {
  if (format === "none") return undefined;
  if (format === "text") return content;
  if (format === "bytes") return Uint8Array.fromBase64(content);
  if (format === "form") {
    return JSON.parse(
      content,
      (_key, part) => typeof part?.$bytes === "string" ? Uint8Array.fromBase64(part.$bytes) : part,
    );
  }
  let body;
  try {
    body = parseJson(content);
  } catch (error) {
    throw new Error(`The request was sent, but its answer is not the JSON that it claims to be: ${error}`);
  }
  if (outline) tell("outline", { id: outline, outline: outlineOf(body) });
  if (unknown) reportReads(body);
  for (const keys of unknown ?? []) refuseReading(body, keys);
  return body;
}

export async function request(options: unknown, ...extra: unknown[]): Promise<unknown> {
  const allowed = ["method", "path", "params", "query", "body", "headers", "as", "saveAs"];
  const { as, saveAs, ...call } = encodeCall(extra.length ? undefined : options, allowed, "request");
  if (as !== undefined && as !== "response") throw new TypeError(`Nothing was sent: "as" can only be "response"`);
  if (saveAs !== undefined) {
    if (as) throw new TypeError('Nothing was sent: give either "as" or "saveAs"');
    return (await callServer("download", { call, saveAs, item: currentItem() })).value;
  }
  const mayWrite = !/^(GET|HEAD)$/i.test(String(call.method ?? "GET"));
  const paging = mayWrite ? finishPaging(call) : undefined;
  if (paging) await paging;
  const answer = await callServer<ResponseReply>("request", { call, withHeaders: Boolean(as), item: currentItem() });
  const body = decodeBody(answer);
  return as ? { status: answer.value.status, headers: answer.value.headers, body } : body;
}

export function filter(texts: TemplateStringsArray, ...values: unknown[]): string {
  if (!Array.isArray(texts)) throw new TypeError("filter is a template tag: filter`name eq ${name}`");
  const missing = values.indexOf(undefined);
  if (missing >= 0) throw new TypeError(`The filter's value after "${texts[missing]}" is undefined`);
  const quoted = ask<string[]>("quote", JSON.parse(strictJson(values, "the filter's value", null)));
  return texts.reduce((text, part, index) => {
    const value = quoted[index - 1]!;
    // Quotes that the script put around the placeholder itself would end the value early.
    if (/'[^' ]*$/.test(texts[index - 1]!) && /^[^' ]*'/.test(part)) {
      throw new TypeError("Leave out the quotes around ${…} in a filter, and put any * in the value: it adds them");
    }
    return text + value + part;
  });
}
