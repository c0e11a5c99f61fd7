import {
  type ApiRequest,
  type Binary,
  type Body,
  byteCount,
  isObject,
  parseJson,
  requestJson,
  targetOf,
} from "../core/mod.ts";
import { isSecretName, REDACTED, redactText } from "./redact_text.ts";

/** A setting such as `{ key: "credentials.mqtt", value: … }` is named by the fields beside its value. */
export const labelOf = (holder: unknown): string =>
  isObject(holder) ? [holder.key, holder.name].filter((each) => typeof each === "string").join(" ") : "";

/** The value without what looks like a secret. `name` is the field that holds it; secrets are added to `found`. */
export function redact(value: unknown, name = "", found?: Set<string>): unknown {
  if (isSecretName(name) && value !== null && value !== undefined && typeof value !== "boolean") {
    JSON.stringify(value, (_key, leaf) => (typeof leaf === "object" || found?.add(String(leaf)), leaf));
    return REDACTED;
  }
  if (typeof value === "string") return redactText(value, found);
  if (Array.isArray(value)) return value.map((item) => redact(item, "", found));
  if (!isObject(value)) return value;
  const label = labelOf(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, redact(item, key === "value" ? label : key, found)]),
  );
}

/** The name under which a field of the request goes. That of `value` is in the path or beside it. */
export const fieldName = (request: ApiRequest, field: string): string =>
  field === "value" ? `${labelOf(requestJson(request))} ${request.path.split("/").at(-1)}` : field;

export function redactTarget({ path, query }: ApiRequest, found?: Set<string>): string {
  const safe = query.map(([name, value]): [string, string] => [name, String(redact(value, name, found))]);
  return targetOf({ path, query: safe }).replaceAll(encodeURIComponent(REDACTED), REDACTED);
}

const sizeOf = (binary: Binary): string =>
  `(${byteCount(binary)} bytes${"file" in binary ? `, SHA-256 ${binary.file.sha256}` : ""})`;

/** The body as it is, but for files, which are given by name and size. */
export function bodyText(body: Body): string {
  if (body.kind !== "form") return body.kind === "bytes" ? sizeOf(body) : body.text;
  const parts = body.parts.map((
    part,
  ) => [part.name, "text" in part ? part.text : `${part.filename} ${sizeOf(part)}`]);
  return `{${parts.map((pair) => pair.map((text) => JSON.stringify(text)).join(":"))}}`;
}

/** The body without what looks like a secret. */
export function redactBody(request: ApiRequest, found?: Set<string>): string | undefined {
  const { body } = request;
  if (!body) return undefined;
  const name = fieldName(request, "value");
  if (body.kind === "bytes" || body.kind === "text") return String(redact(bodyText(body), name, found));
  const value = parseJson(bodyText(body));
  if (!isObject(value)) return JSON.stringify(redact(value, name, found));
  const isSetting = "value" in value && isSecretName(name);
  return JSON.stringify(
    redact(isSetting ? { ...value, value: redact(value.value, "secret", found) } : value, "", found),
  );
}
