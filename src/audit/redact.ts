import { type ApiRequest, type Body, isObject, parseJson, requestJson, targetOf } from "../core/mod.ts";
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

/** The body, fit to keep and to show. */
export function redactBody(request: ApiRequest, found?: Set<string>): string | undefined {
  return request.body && summarize(request, request.body, found);
}

function summarize(request: ApiRequest, body: Body, found?: Set<string>): string {
  const size = (base64: string): string => `(${Math.floor(base64.replace(/=+$/, "").length * 0.75)} bytes)`;
  if (body.kind === "bytes") return size(body.base64);
  if (body.kind === "form") {
    const parts = body.parts.map((
      part,
    ) => [part.name, "text" in part ? part.text : `${part.filename} ${size(part.base64)}`]);
    return JSON.stringify(redact(Object.fromEntries(parts), "", found));
  }
  if (body.kind === "text") {
    return String(redact(body.text, fieldName(request, "value"), found));
  }
  const value = parseJson(body.text);
  if (!isObject(value)) return JSON.stringify(redact(value, fieldName(request, "value"), found));
  const isSetting = "value" in value && isSecretName(fieldName(request, "value"));
  return JSON.stringify(
    redact(isSetting ? { ...value, value: redact(value.value, "secret", found) } : value, "", found),
  );
}
