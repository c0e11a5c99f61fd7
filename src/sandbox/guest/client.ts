import type { Answer, Guest } from "./runtime.ts";

/** The server's reply to a request; the body travels as the reply's payload. */
export interface ResponseReply {
  status: number;
  headers?: Record<string, string>;
  format: "none" | "json" | "text" | "bytes" | "form";
  /** Present when the server wants to see the answer's outline, under this number. */
  outline?: number;
}

/** The platform's client: `request`, `filter` and `undo`. */
export function installClient(guest: Guest): void {
  const rawNumber = (JSON as unknown as { rawJSON(digits: string): unknown }).rawJSON;

  /** JSON, but never with a `null` or `{}` that the script did not write: in an update those delete data. */
  function strictJson(root: unknown, what: string, missing: null | undefined, isUpdate = false): string {
    return JSON.stringify(root, function (this: Record<string, unknown>, key, value) {
      const isNumberless = typeof value === "number" && !Number.isFinite(value);
      if (isNumberless || (value === null && this[key] instanceof Date) || value instanceof Promise) {
        throw new TypeError(`Nothing was sent: ${what}${key && `.${key}`} is ${String(this[key])}`);
      }
      // An update replaces a nested object whole, so a field that JSON leaves out would be erased.
      const isNeeded = /[a-z]Id$/.test(key) && this === root || this !== root && (isUpdate || key === "id");
      if (value === undefined && what === "body" && isNeeded) {
        throw new TypeError(`Nothing was sent: "${key}" in the body is undefined; give it a value or leave it out`);
      }
      const holdsIds = what === "params" || /(^|_)ids?$|(Id|ID)s?$/.test(key) || (!key && Array.isArray(value));
      if (holdsIds && [value].flat().some((id) => Number.isInteger(id) && !Number.isSafeInteger(id))) {
        const place = `${what}${key && `.${key}`}`;
        throw new TypeError(
          `Nothing was sent: ${place} is too large for a number and may have lost digits; use a string`,
        );
      }
      if (typeof value === "bigint") return missing === null ? String(value) : rawNumber(String(value));
      if (value instanceof Map) return Object.fromEntries(value);
      if (value instanceof Set || value instanceof URLSearchParams) return [...value];
      const bytes = guest.bytesOf(value);
      return bytes ? { $bytes: bytes.toBase64() } : value ?? (value === null ? null : missing);
    });
  }

  function encodeBody(body: unknown, isUpdate: boolean): unknown {
    if (body === undefined || body === null) return undefined;
    if (typeof body === "string") return { kind: "text", text: body };
    if (body instanceof URLSearchParams) return { kind: "text", text: String(body) };
    const bytes = guest.bytesOf(body);
    return bytes
      ? { kind: "bytes", base64: bytes.toBase64() }
      : { kind: "json", text: strictJson(body, "body", undefined, isUpdate) };
  }

  guest.encodeCall = (options, allowed, what) => {
    const form = `${what}({ ${allowed.join(", ")} })`;
    if (typeof options !== "object" || options === null) throw new TypeError(`Nothing was sent: the form is ${form}`);
    const unknown = Object.keys(options).find((key) => !allowed.includes(key));
    if (unknown) throw new TypeError(`Nothing was sent: "${unknown}" is not an option of ${form}`);
    const { body, ...rest } = options as Record<string, unknown>;
    // An undefined filter goes to the server as null, so that it is noticed and not dropped.
    const defined = Object.entries(rest).filter(([, value]) => value !== undefined);
    const call = Object.fromEntries(defined.map(([key, value]) => [key, JSON.parse(strictJson(value, key, null))]));
    return { ...call, body: encodeBody(body, /^\s*(PUT|PATCH)/i.test(String(call.method))) };
  };

  function decodeBody({ value: { format, outline }, content }: Answer<ResponseReply>): unknown {
    if (format === "none") return undefined;
    if (format === "text") return content;
    if (format === "bytes") return Uint8Array.fromBase64(content);
    if (format === "form") {
      return JSON.parse(content, (_key, part) => part?.$bytes ? Uint8Array.fromBase64(part.$bytes) : part);
    }
    let body;
    try {
      body = guest.parseJson(content);
    } catch (error) {
      throw new Error(`The request was sent, but its answer is not the JSON that it claims to be: ${error}`);
    }
    if (outline) guest.tell("outline", { id: outline, outline: guest.outlineOf(body) });
    return body;
  }

  async function request(options: unknown, ...extra: unknown[]): Promise<unknown> {
    const allowed = ["method", "path", "params", "query", "body", "headers", "as"];
    const { as, ...call } = guest.encodeCall(extra.length ? undefined : options, allowed, "request");
    if (as !== undefined && as !== "response") throw new TypeError(`Nothing was sent: "as" can only be "response"`);
    const mayWrite = !/^(GET|HEAD)$/i.test(String(call.method ?? "GET"));
    const paging = mayWrite ? guest.finishPaging?.(call) : undefined;
    if (paging) await paging;
    const answer = await guest.call<ResponseReply>("request", { call, withHeaders: Boolean(as) });
    const body = decodeBody(answer);
    return as ? { status: answer.value.status, headers: answer.value.headers, body } : body;
  }

  function filter(texts: TemplateStringsArray, ...values: unknown[]): string {
    if (!Array.isArray(texts)) throw new TypeError("filter is a template tag: filter`name eq ${name}`");
    const quoted = guest.ask<string[]>(
      "quote",
      JSON.parse(strictJson(values, "the filter's value", null)).map(
        (value: unknown, index: number) => {
          if (values[index] === undefined) {
            throw new TypeError(`The filter's value after "${texts[index]}" is undefined`);
          }
          return value;
        },
      ),
    );
    return texts.reduce((text, part, index) => {
      const value = quoted[index - 1]!;
      // Quotes that the script put around the placeholder itself would end the value early.
      if (/'[^' ]*$/.test(texts[index - 1]!) && /^[^' ]*'/.test(part)) {
        throw new TypeError("Leave out the quotes around ${…} in a filter, and put any * in the value: it adds them");
      }
      return text + value + part;
    });
  }

  const undo = async (run: unknown): Promise<unknown> => (await guest.call("undo", run ?? null)).value;

  guest.onStart.push(({ client, hasFilter }) => {
    if (client) guest.define({ [client]: Object.assign(guest.client, { request, undo }, hasFilter && { filter }) });
  });
}
