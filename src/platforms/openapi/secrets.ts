/** Secrets in answers, by the names and marks that a document gives them. */
import {
  type ApiRequest,
  type ApiResponse,
  bareName,
  isJsonType,
  type JsonObject,
  responseText,
} from "../../core/mod.ts";
import { hasFields, responseJson } from "../../core/mod.ts";
import { type Operation, responseContent } from "../../catalog/mod.ts";
import { itemsOf, propertiesOf, typesIn, variantsOf } from "../shared/schemas.ts";
import { textAt, valueAt } from "../shared/values.ts";
import type { Reading } from "../platform.ts";
import {
  maskAddresses,
  maskForm,
  maskJson,
  maskText,
  maskXml,
  maskYaml,
  NAMES_A_VALUE,
  type Secrecy,
} from "./masks.ts";
import { isOwnMask } from "./own_masks.ts";

/** Narrower than what the audit hides, since a script loses these values. */
const SECRET_FIELD =
  /(pass(word|wd|phrase)|pwd|(db|user|admin|mqtt|smtp)pass|secret|token|credentials(id|value|file)?|authorization(header)?|connectionstring|psk|^(snmp)?community(string)?|(backup|recovery)code|(api|access|account|aes|provisiondevice|private|secret|signing|session|shared|master|encryption|fernet|hmac|cipher|token|apps?|nwks?|wors|senc|sint|tls)key)$/;
/** `pass` as a word of its own, except of a filter or a production run. */
const ENDS_IN_PASS = /(^|[^a-zA-Z])(pass|Pass|PASS)$|[a-z]Pass$/;
const OTHER_PASS = /(low|high|band|all|by|first|second|last|single|multi|test|tests|is)pass$/;
const CURSOR_FIELD = /(page|paging|pagination|next|continuation|skip|sync|delta)token$/;
const GIVES_SECRETS = /(tokens?|credentials?|(api|access|private)keys?|(activation|reset|login)link(info)?)$/;
/** A write to these sets a secret, and does not answer with one. */
const HOLDS_SECRETS = /(secrets?|password)$/;

/** What a sentence seldom has. */
const NO_WORDS = /\S{20}|[a-z]\d|\d[a-z]|\d{4}/i;
const COMPLAINT =
  /\b(is|are|has|was|must|should|does|can(no|')t|not?|too|required|missing|(in)?valid|incorrect|wrong|blank|empty|expired)\b/i;

export const isSecretField = (name: string): boolean =>
  (SECRET_FIELD.test(bareName(name)) && !CURSOR_FIELD.test(bareName(name))) ||
  (ENDS_IN_PASS.test(name) && !OTHER_PASS.test(bareName(name)));
/** As in "The Base64 encoded secret key", and not "The name of the secret key" or "The private key's size". */
const DESCRIBES_SECRET =
  /^((?!(of|for|to|in|by|with|if|whether) )[\w-]+ ){0,4}((secret|private) key|shared secret)(?=$|[.,;:]| (\(|(of|for|to|in|with|that|which|used)\b))/i;
const isDescribedAsSecret = (schema: JsonObject): boolean => DESCRIBES_SECRET.test(textAt(schema, "description") ?? "");
const isMarked = (schema: JsonObject): boolean =>
  schema.format === "password" ||
  ["writeOnly", "x-mc8yp-secret", "x-sensitive", "x-secret", "x-ms-secret"].some((mark) => schema[mark] === true);

/** Whether a secret is the whole point of the call. `names` are the path's segments, without its placeholders. */
export function namesSecret(method: string, names: Reading): boolean {
  const last = bareName(names.at(-1) ?? "");
  if (method === "GET" || method === "HEAD") return GIVES_SECRETS.test(last) || HOLDS_SECRETS.test(last);
  return method === "POST" && GIVES_SECRETS.test(last);
}

/** Whether the path asks for one setting by its name, and that is a secret's. Its answer need not repeat the name. */
export const asksForSecret = ({ method, path }: Operation, reading: Reading): boolean =>
  method === "GET" && /\{(\w*key(_?name)?|(setting|property|variable)(_?name)?)\}$/i.test(path) &&
  isSecretField(reading.at(-1) ?? "");

interface Secrets {
  /** Those that are secret, or that the operator says are not. */
  fields: Map<string, ReturnType<Secrecy["of"]>>;
  /** Texts that are named by the data, as in `{ "key": "smtp_password", "value": "…" }`. */
  hasSettings: boolean;
}

const declared = new WeakMap<Operation, Secrets>();

/** At any depth of the documented answer. */
function declaredSecrets(operation: Operation): Secrets {
  return declared.getOrInsertComputed(operation, () => {
    const { spec } = operation.document;
    const found: Secrets["fields"] = new Map();
    let hasSettings = false;
    const roots = Object.values(responseContent(operation)).map((media) => valueAt(media, "schema"));
    // By their properties or items, since following a reference can make a new object each time.
    const seen = new Set<unknown>();
    const pending = variantsOf(spec, roots);
    for (const schema of pending) {
      const inner = schema.properties ?? schema.items ?? schema.additionalProperties;
      if (!inner || seen.has(inner)) continue;
      seen.add(inner);
      pending.push(...itemsOf(spec, [schema]), ...variantsOf(spec, [schema.additionalProperties]));
      const properties = propertiesOf(spec, [schema]);
      hasSettings ||= typesIn(properties.get("value") ?? []).includes("string") &&
        properties.keys().some((name) => NAMES_A_VALUE.test(name));
      for (const [name, schemas] of properties) {
        pending.push(...schemas);
        if (schemas.some((each) => each["x-mc8yp-secret"] === false)) found.set(name, found.get(name));
        else if (schemas.some(isMarked)) found.set(name, "marked");
        else if ((isSecretField(name) || schemas.some(isDescribedAsSecret)) && typesIn(schemas).includes("string")) {
          found.set(name, found.get(name) ?? "named");
        }
      }
    }
    return { fields: found, hasSettings };
  });
}

/**
 * Whether the request asks for secrets in a form in which they cannot be found: a part of the answer, or a type such as
 * CSV.
 */
export function escapesMask({ headers = {} }: ApiRequest, operation: Operation): boolean {
  const types = (headers.accept ?? "application/json").replace(/, \*\/\*;q=0\.8$/, "").split(",");
  const wantsJson = types.every((type) => isJsonType(type) && !/;\s*q=/i.test(type));
  const { responseTypes } = operation;
  const canMask = responseTypes.some((type) => type === "*/*" || hasFields(type));
  if (wantsJson && !headers.range && canMask) return false;
  const { fields, hasSettings } = declaredSecrets(operation);
  // Few settings are secret, so they are refused only in a type that is offered beside JSON.
  const hasChoice = responseTypes.some(isJsonType) && !responseTypes.every(isJsonType);
  return fields.values().some(Boolean) || (hasSettings && hasChoice && !wantsJson);
}

const MASKS = [[/json/i, maskJson], [/xml/i, maskXml], [/ya?ml/i, maskYaml], [/toml/i, maskText]] as const;

function maskFor(response: ApiResponse, operation: Operation | undefined): typeof maskJson | undefined {
  const type = response.headers.get("content-type") ?? "";
  if (hasFields(type)) {
    return MASKS.find(([pattern]) => pattern.test(type))?.[1] ?? maskForm;
  }
  // Many servers give JSON no type, or a wrong one. Any other text may be a file, which must stay whole.
  const isJson = operation?.responseTypes.some(isJsonType) && /^text\/plain|^$/i.test(type) &&
    responseJson(response) !== undefined;
  return isJson ? maskJson : undefined;
}

/** `key` is the query parameter that holds the credential, which links repeat. */
export function maskSecrets(response: ApiResponse, operation: Operation | undefined, key?: string): ApiResponse {
  const mask = maskFor(response, operation);
  if (!mask) return response;
  const secrets = operation && declaredSecrets(operation).fields;
  const known = new Map<string, ReturnType<Secrecy["of"]>>();
  const byName = (name: string) => known.getOrInsertComputed(name, () => isSecretField(name) ? "named" : undefined);
  const secrecy: Secrecy = {
    masked: new Set(),
    spares: (value) =>
      // Under our mask, the API's own would be sent back unnoticed.
      isOwnMask(value.replace(/^"|"$/g, "")) ||
      // An error's fields are named after what was wrong, and hold words about it.
      (response.status >= 400 && COMPLAINT.test(value) && !NO_WORDS.test(value)),
    of: (name, isList) =>
      secrets?.has(name) ? secrets.get(name) : byName(name) ?? (isList ? byName(name.replace(/s$/, "")) : undefined),
  };
  // A parameter of the operation itself, such as `token`, may be what leads to its next page.
  const isSecret = (name: string) =>
    name === key || (!!secrecy.of(name) && !operation?.parameters.some((each) => each.name === name));
  const text = maskAddresses(mask(responseText(response), secrecy), secrecy, isSecret);
  const masked = [...secrecy.masked];
  return masked.length ? { ...response, masked, body: new TextEncoder().encode(text) } : response;
}
