/** Takes the values of named fields out of a text. Nothing is parsed, so all else stays to the digit. */
import { CREDENTIAL_MASK } from "../../core/mod.ts";

export interface Secrecy {
  /** `marked` is the document's word, and holds for a value of any type. `named` is a guess, for texts alone. */
  of(name: string, isList?: boolean): "marked" | "named" | undefined;
  /** Whether a value stays, whatever its name. */
  spares?(value: string): boolean;
  /** The names whose values have been masked. */
  masked: Set<string>;
}

/** As in `{ "name": "DB_PASSWORD", "value": "…" }`. */
const NAMES_A_VALUE = /^(name|key)$/i;
const MAX_NAME_CHARS = 80;

/** `shown` takes its place, where that is more than the mask. */
type Span = [start: number, end: number, shown?: string];

/** An object or a list that has begun and not ended. */
interface Holder {
  isList: boolean;
  /** The next text is a field's name. */
  isAtName: boolean;
  /** The field that is being read; in a list, the list's own. */
  field: string;
  /** The marked field that all of this is inside. */
  within?: string;
  secretName?: string;
  values: Span[];
}

function unquoted(text: string): string {
  try {
    return text.includes("\\") ? JSON.parse(text) : text.slice(1, -1);
  } catch {
    return text.slice(1, -1);
  }
}

/** Not by a regular expression, which runs out of stack on a long text. */
function endOfText(json: string, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== '"') at += json[at] === "\\" ? 2 : 1;
  return at + 1;
}

export function maskJson(text: string, secrecy: Secrecy): string {
  const spans: Span[] = [];
  const holders: Holder[] = [];
  function hide(name: string, span: Span): void {
    if (secrecy.spares?.(text.slice(span[0], span[1]))) return;
    secrecy.masked.add(name);
    spans.push(span);
  }
  function hideInside([start, end]: Span): void {
    const quoted = text.slice(start, end);
    if (!HINTS_AT_SECRET.test(quoted)) return;
    const inner = unquoted(quoted);
    const shown = maskText(inner, secrecy);
    if (shown !== inner) spans.push([start, end, shown]);
  }
  const outside = (): Holder => ({ isList: false, field: "", isAtName: false, values: [] });
  let holder = outside();
  for (let start = 0, end; start < text.length; start = end) {
    const first = text[start]!;
    end = start + 1;
    const { field, within, isList } = holder;
    if (first === "{" || first === "[") {
      holders.push(holder);
      const marked = within ?? (secrecy.of(field) === "marked" ? field : undefined);
      // As in `{ "apiKey": { "value": "…" } }`.
      const secretName = secrecy.of(field) ? field : undefined;
      holder = { isList: first === "[", isAtName: first === "{", field, within: marked, secretName, values: [] };
    } else if (first === "}" || first === "]") {
      for (const span of holder.values) holder.secretName ? hide(holder.secretName, span) : hideInside(span);
      holder = holders.pop() ?? outside();
    } else if (first === "," || first === ":") {
      holder.isAtName = first === "," && !isList;
    } else if (first === '"') {
      end = endOfText(text, start);
      if (holder.isAtName) holder.field = unquoted(text.slice(start, end));
      else if (end === start + 2) continue;
      else if (within || secrecy.of(field, isList)) hide(within ?? field, [start, end]);
      else if (!isList && /^([vV]alue|data)$/.test(field)) holder.values.push([start, end]);
      else if (!isList && NAMES_A_VALUE.test(field) && end - start <= MAX_NAME_CHARS) {
        const name = unquoted(text.slice(start, end));
        if (secrecy.of(name)) holder.secretName = name;
      } else hideInside([start, end]);
    } else if (first === "-" || (first >= "0" && first <= "9")) {
      while (end < text.length && "0123456789.eE+-".includes(text[end]!)) end++;
      if (within || secrecy.of(field) === "marked") hide(within ?? field, [start, end]);
    }
  }
  spans.sort(([a], [b]) => a - b);
  const parts = spans.map(([start, , shown = CREDENTIAL_MASK], index) =>
    text.slice(spans[index - 1]?.[1] ?? 0, start) + JSON.stringify(shown)
  );
  return parts.join("") + text.slice(spans.at(-1)?.[1] ?? 0);
}

/** Each match of `pattern` is a field: `name` and what else comes before its value are in `head`. */
function maskMatches(text: string, pattern: RegExp, secrecy: Secrecy, mask = CREDENTIAL_MASK): string {
  return text.replace(pattern, (whole, ...rest) => {
    const { head, name } = rest.at(-1);
    if (!secrecy.of(name) || secrecy.spares?.(whole.slice(head.length))) return whole;
    secrecy.masked.add(name);
    return head + mask;
  });
}

const XML_ELEMENT =
  /(?<head><(?:[\w.-]+:)?(?<name>[\w.-]+)(?:\s[^<>]*)?(?<!\/)>)(?!\s*<(?!!\[))(?:[^<]+|<!\[CDATA\[[^]*?\]\]>)+/g;
const XML_ATTRIBUTE = /(?<head>[\s:](?<name>[\w.-]+)\s*=\s*)(?:"[^"<]+"|'[^'<]+')/g;

export const maskXml = (text: string, secrecy: Secrecy): string =>
  maskMatches(maskMatches(text, XML_ELEMENT, secrecy), XML_ATTRIBUTE, secrecy, `"${CREDENTIAL_MASK}"`);

const YAML_FIELD = /^([ -]*)["']?(\w[\w.-]*)["']?: +(?=\S)/;
const YAML_FLOW_FIELD =
  /(?<head>[{,]\s*["']?(?<name>[\w.-]+)["']?: +)(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s,{}[\]][^,}\n]*)/g;

export function maskYaml(text: string, secrecy: Secrecy): string {
  const mask = `"${CREDENTIAL_MASK}"`;
  // A value goes on in the lines that are indented further than its name.
  let secretIndent = Infinity;
  const lines = text.split("\n").flatMap((line) => {
    if (secretIndent < Infinity && (!line.trim() || line.search(/\S/) > secretIndent)) return [];
    const [head, indent, name] = YAML_FIELD.exec(line) ?? [];
    secretIndent = name && secrecy.of(name) ? indent!.length : Infinity;
    if (secretIndent === Infinity) return line;
    secrecy.masked.add(name!);
    return head + mask;
  });
  return maskMatches(lines.join("\n"), YAML_FLOW_FIELD, secrecy, mask);
}

export const maskForm = (text: string, secrecy: Secrecy): string =>
  maskMatches(text, /(?<head>(?:^|&)(?<name>[^&=]+)=)[^&]+/g, secrecy);

/** The password in an address, and the values of its secret parameters. The text may be JSON. */
export function maskAddresses(text: string, { masked }: Secrecy, isSecret: (parameter: string) => boolean): string {
  const secrecy: Secrecy = { masked, of: (name) => isSecret(name) ? "named" : undefined };
  text = text.replace(
    /(:(?:\\?\/){2}[^\s"'<>\\/:@?#]*:)[^\s"<>\\/@?#]+(?=@)/g,
    (_whole, head) => (masked.add("an address"), head + CREDENTIAL_MASK),
  );
  return maskMatches(text, /(?<head>(?:[?&;]|\\u0026)(?<name>[\w.$-]+)=)[^\s"'<>\\&#;[]+/g, secrecy);
}

/** A text without one of these has nothing for `maskText`. */
const HINTS_AT_SECRET = /pass|secret|token|key|authorization|psk|community/i;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*)[^]*?(?=\r?\n?-----END|$)/g;
/** Only forms that prose does not have. A value such as `$TOKEN` or `<token>` is a place for a secret. */
const ASSIGNMENTS = [
  /(?<head>(?<![\w.-])(?<name>[\w.-]{1,80})["']?[ \t]*[=:][ \t]*(?<quote>["']))(?![$<{[])(?:\\.|(?!\k<quote>)[^\\\n]){1,8000}(?=\k<quote>)/g,
  /(?<head>(?<![\w.-])(?<name>[A-Z][A-Z\d_]{1,80})(?:=|:[ \t]+))(?![$<{[])[^\s"']+/g,
  /(?<head>(?<![\w-])--(?<name>[\w-]{1,80})(?:=| +)["']?)(?![$<{[-])[^\s"']+/g,
  /(?<head>\b(?<name>Authorization): *(?:Bearer|Basic|Token) +)(?![$<{[])[^\s"']+/gi,
];

/** Secrets inside a text, such as a configuration file or a command. */
export function maskText(text: string, secrecy: Secrecy): string {
  text = text.replace(PRIVATE_KEY, (_whole, head) => (secrecy.masked.add("a private key"), head + CREDENTIAL_MASK));
  return ASSIGNMENTS.reduce((text, pattern) => maskMatches(text, pattern, secrecy), text);
}
