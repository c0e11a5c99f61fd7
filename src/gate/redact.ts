import { type ApiRequest, type Body, isObject, parseJson, requestJson, targetOf } from "../api/mod.ts";

export const REDACTED = "[redacted]";
const SECRET_NAME =
  /pass(w|phrase|code|$)|pwd|secret|token|credential|authorization|bearer|cookie|(api|access|private|host|signing)[-_. ]?key|tfa[-_]?code|^(pin|otp)$/i;
/** A secret inside a text, such as a device's configuration, a shell command or a URL. */
const SECRET_IN_TEXT =
  /((?:passw\w*|passphrase|pwd|secret|token|api[-_]?key|bearer)["']?(?:[ \t]*[=:][ \t]*|[ \t]+))("[^"]*"|'[^']*'|[^\s&;,]+)|(:\/\/[^\s/:@]+:)[^\s/@]+(?=@)/gi;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

function redactText(text: string, found?: Set<string>): string {
  return text.replace(SECRET_IN_TEXT, (match, label = "", _value, userInfo = "") => {
    found?.add(match.slice(label.length + userInfo.length));
    return label + userInfo + REDACTED;
  });
}

/** A setting such as `{ key: "credentials.mqtt", value: … }` is named by the fields beside its value. */
const labelOf = (holder: unknown): string =>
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

export function withoutSecrets(text: string, secrets: Iterable<string>): string {
  // Anything shorter would match by chance, and could be guessed anyway.
  for (const secret of secrets) if (secret.length >= 4) text = text.replaceAll(secret, REDACTED);
  return text;
}

const LITERAL = /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|`(?:\\[^]|[^`\\])*`?/g;
const HARMLESS_LITERAL = /^.(GET|POST|PUT|PATCH|DELETE|(\/[\w.{}$-]+){2,}).$/;

/** The script with every text and comment taken out, but for its methods and paths. They are added to `found`. */
export function withoutLiterals(code: string, found?: Set<string>): string {
  return code.replace(LITERAL, (text) => {
    if (HARMLESS_LITERAL.test(text)) return text;
    found?.add(text.slice(1, -1));
    return text[0] === "/" ? "" : `"${REDACTED}"`;
  });
}

/**
 * A secret can be put together in ways that no pattern follows, so a script that so much as speaks of one, or that
 * sent one, loses its literals. They are added to `secrets`.
 */
export function redactScript(code: string, secrets: Set<string>): string {
  const plain = withoutSecrets(code, secrets);
  const isSuspect = plain !== code || plain.match(/[\w-]+/g)?.some(isSecretName) || redactText(code) !== code;
  return isSuspect ? withoutLiterals(plain, secrets) : code;
}
