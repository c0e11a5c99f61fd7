/** Secrets in answers, by the names and marks that a document gives them. */
import {
  type ApiRequest,
  type ApiResponse,
  bareName,
  isJsonType,
  type JsonObject,
  responseText,
} from "../../core/mod.ts";
import { CREDENTIAL_MASK } from "../../core/mod.ts";
import { type Operation, responseContent } from "../../catalog/mod.ts";
import { itemsOf, propertiesOf, typesIn, variantsOf } from "../shared/schemas.ts";
import { valueAt } from "../shared/values.ts";
import type { Reading } from "../platform.ts";

/** Narrower than what the audit hides, since a script loses these values. */
const SECRET_FIELD =
  /(pass(word|wd|phrase)|secret|token|credentials(id|value)|(api|access|private|secret|signing|session|shared|master|encryption|app|apps|nwk|senc|sint|tls)key)$/;
const CURSOR_FIELD = /(page|paging|pagination|next|continuation|skip|sync|delta)token$/;
const GIVES_SECRETS = /(tokens?|credentials?|(api|access|private)keys?)$/;
/** A write to these sets a secret, and does not answer with one. */
const HOLDS_SECRETS = /(secrets?|password)$/;
const TEXT_FIELD = /"([^"\\]{1,80})"(\s*:\s*)"(?!")[^"\\]*(?:\\.[^"\\]*)*"/g;

const isSecretField = (name: string): boolean =>
  SECRET_FIELD.test(bareName(name)) && !CURSOR_FIELD.test(bareName(name));
const isMarked = (schema: JsonObject): boolean =>
  schema.format === "password" ||
  ["writeOnly", "x-mc8yp-secret", "x-sensitive", "x-secret", "x-ms-secret"].some((mark) => schema[mark] === true);

/** Whether a secret is the whole point of the call. `names` are the path's segments, without its placeholders. */
export function namesSecret(method: string, names: Reading): boolean {
  const last = bareName(names.at(-1) ?? "");
  if (method === "GET" || method === "HEAD") return GIVES_SECRETS.test(last) || HOLDS_SECRETS.test(last);
  return method === "POST" && GIVES_SECRETS.test(last);
}

const declared = new WeakMap<Operation, Map<string, boolean>>();

/** The fields, at any depth of the documented answer, that are secret or that the operator says are not. */
function declaredSecrets(operation: Operation): Map<string, boolean> {
  return declared.getOrInsertComputed(operation, () => {
    const { spec } = operation.document;
    const found = new Map<string, boolean>();
    const roots = Object.values(responseContent(operation)).map((media) => valueAt(media, "schema"));
    // By their properties or items, since following a reference can make a new object each time.
    const seen = new Set<unknown>();
    const pending = variantsOf(spec, roots);
    for (const schema of pending) {
      const inner = schema.properties ?? schema.items ?? schema.additionalProperties;
      if (!inner || seen.has(inner)) continue;
      seen.add(inner);
      pending.push(...itemsOf(spec, [schema]), ...variantsOf(spec, [schema.additionalProperties]));
      for (const [name, schemas] of propertiesOf(spec, [schema])) {
        pending.push(...schemas);
        if (schemas.some((each) => each["x-mc8yp-secret"] === false)) found.set(name, found.get(name) ?? false);
        else if (schemas.some(isMarked) || (isSecretField(name) && typesIn(schemas).includes("string"))) {
          found.set(name, true);
        }
      }
    }
    return found;
  });
}

/** Whether the request asks for secrets in a form in which they cannot be found: a part of the answer, or not JSON. */
export function escapesMask({ headers = {} }: ApiRequest, operation: Operation): boolean {
  const types = (headers.accept ?? "application/json").replace(/, \*\/\*;q=0\.8$/, "").split(",");
  const isPlain = !headers.range && types.every((type) => isJsonType(type) && !/;\s*q=/i.test(type));
  return !isPlain && declaredSecrets(operation).values().some(Boolean);
}

/** Works on the text, which keeps every digit of large numbers. */
export function maskSecrets(response: ApiResponse, operation: Operation | undefined): ApiResponse {
  if (!/json/i.test(response.headers.get("content-type") ?? "")) return response;
  const secrecy = new Map(operation && declaredSecrets(operation));
  const masked = new Set<string>();
  const text = responseText(response).replace(TEXT_FIELD, (whole, name, colon) => {
    if (!secrecy.getOrInsertComputed(name, isSecretField)) return whole;
    masked.add(name);
    return `"${name}"${colon}"${CREDENTIAL_MASK}"`;
  });
  return masked.size ? { ...response, masked: [...masked], body: new TextEncoder().encode(text) } : response;
}
