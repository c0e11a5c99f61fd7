/** Takes the values of named fields out of a text. Nothing is parsed, so all else stays to the digit. */
import { CREDENTIAL_MASK } from "../../core/mod.ts";
import { isOwnMask } from "./own_masks.ts";

export interface Secrecy {
  /** `marked` is the document's word, and holds for a value of any type. `named` is a guess, for texts alone. */
  of(name: string, isList?: boolean): "marked" | "named" | undefined;
  /** Whether a value stays, whatever its name. */
  spares?(value: string): boolean;
  /** The names whose values have been masked. */
  masked: Set<string>;
}

/** As in `{ "name": "DB_PASSWORD", "value": "…" }`. */
export const NAMES_A_VALUE = /^(name|key)$/i;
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
      const secretName = secrecy.of(field, isList) ? field : undefined;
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
        hideInside([start, end]);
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

/** `head` finds a `name` and all else before its value. `value` is tried only after a secret's, so others may hold one. */
type Field = [head: RegExp, value: RegExp];

function maskFields(text: string, [head, value]: Field, secrecy: Secrecy): string {
  let [shown, copiedTo, readTo] = ["", 0, 0];
  for (const match of text.matchAll(head)) {
    const name = match.groups!.name!;
    if (match.index < readTo || !secrecy.of(name)) continue;
    const start = value.lastIndex = match.index + match[0].length;
    const found = value.exec(text)?.[0];
    if (!found) continue;
    readTo = start + found.length;
    if (secrecy.spares?.(found)) continue;
    secrecy.masked.add(name);
    shown += text.slice(copiedTo, start) + CREDENTIAL_MASK;
    copiedTo = readTo;
  }
  return shown + text.slice(copiedTo);
}

const XML_ELEMENT: Field = [
  /<(?:[\w.-]+:)?(?<name>[\w.-]+)(?:\s[^<>]*)?(?<!\/)>/g,
  /(?!\s*<(?!!\[))(?:[^<]+|<!\[CDATA\[[^]*?(?:\]\]>|$))+/y,
];
const XML_ATTRIBUTE: Field = [/[\s:](?<name>[\w.-]+)\s*=\s*["']/g, /(?<=")[^"<]+(?=")|(?<=')[^'<]+(?=')/y];

export const maskXml = (text: string, secrecy: Secrecy): string =>
  maskText(maskFields(maskFields(text, XML_ELEMENT, secrecy), XML_ATTRIBUTE, secrecy), secrecy);

const YAML_FIELD = /^([ -]*)["']?(\w[\w.-]*)["']?: +(?=\S)/;
const YAML_FLOW_FIELD: Field = [
  /[{,]\s*["']?(?<name>[\w.-]+)["']?: +["']?/g,
  /(?<=")[^"\\]*(?:\\.[^"\\]*)*|(?<=')[^']*|[^\s,{}[\]](?:[^,}\n]*[^\s,}"'])?/y,
];

export function maskYaml(text: string, secrecy: Secrecy): string {
  // A value goes on in the lines that are indented further than its name.
  let secretIndent = Infinity;
  const lines = text.split("\n").flatMap((line) => {
    if (secretIndent < Infinity && (!line.trim() || line.search(/\S/) > secretIndent)) return [];
    const [head, indent, name] = YAML_FIELD.exec(line) ?? [];
    secretIndent = name && secrecy.of(name) ? indent!.length : Infinity;
    if (secretIndent === Infinity) return line;
    secrecy.masked.add(name!);
    return `${head}"${CREDENTIAL_MASK}"`;
  });
  return maskText(maskFields(lines.join("\n"), YAML_FLOW_FIELD, secrecy), secrecy);
}

export const maskForm = (text: string, secrecy: Secrecy): string =>
  maskFields(text, [/(?:^|&)(?<name>[^&=]+)=/g, /[^&]+/y], secrecy);

/** The password in an address, and the values of its secret parameters. The text may be JSON. */
export function maskAddresses(text: string, { masked }: Secrecy, isSecret: (parameter: string) => boolean): string {
  const secrecy: Secrecy = { masked, of: (name) => isSecret(name) ? "named" : undefined };
  text = text.replace(
    /(:(?:\\?\/){2}[^\s"'<>\\/:@?#]*:)([^\s"<>\\/?#]+)(?=@)/g,
    (whole, head, password) => isOwnMask(password) ? whole : (masked.add("an address"), head + CREDENTIAL_MASK),
  );
  return maskFields(text, [/(?:[?&;]|\\u0026)(?<name>[\w.$-]+)=/g, /(?!\{)[^\s"'<>\\&#;[]+/y], secrecy);
}

/** A text without one of these has nothing for `maskText`. */
const HINTS_AT_SECRET = /pass|pwd|secret|token|key|authorization|psk|community|credential|connection|backup|recovery/i;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,40}-----\s*)([^]*?)(\r?\n?-----END|$)/g;
const WORD = /(?!<\/)[^\s"']+?(?=<\/|[\s"']|$)/y;
/** The rest of the line, or the indented lines of a YAML block. */
const LINE = /(?=[|>])(?<=^( *)[^ \n].{0,200})[|>][+-]?(?:[\r\n]+\1 .*)+|[^\s"'](?:.*\S)?/my;
const IN_QUOTES = /(?<=")[^"\\\n]*(?:\\.[^"\\\n]*)*(?=")|(?<=')[^'\\\n]*(?:\\.[^'\\\n]*)*(?=')/y;
/** Indented, or one word. A field or a comment there means that the name has no value. */
const NEXT_LINE = /(?!#|.*:(?:\s|$))(?:(?<=[ \t])\S.*|\S+$)/my;
/** `PASS:` is a test's result. */
const ASSIGNMENTS: Field[] = [
  [/\b(?<name>Authorization): *(?:Bearer|Basic|Token) +/gi, WORD],
  [/(?<![\w.-])(?<name>[\w.-]{1,80})["']?[ \t]*[=:][ \t]*["']/g, IN_QUOTES],
  [/^[ \t-]{0,80}(?!PASS:)(?<name>\w[\w.-]{0,80})(?::| {1,40}=)[ \t]+/gm, LINE],
  [/(?<![\w.-])(?<name>[\w.-]{1,80}):[ \t]*\r?\n[ \t]*/g, NEXT_LINE],
  // A value in a connection string may have spaces.
  [/;(?<==[^;\n]{0,200};) ?(?<name>\w{1,80})=/g, /[^;\n"'<]+/y],
  [/^(?<name>\w{1,80})=/gm, /[^;\n"']+(?=; ?[\w ]{1,80}=)/y],
  // Not in `arn:aws:secret:pump-1`, an address or a scope such as `token:create`.
  [/(?<![\w.:/@-])(?<name>[\w.-]{1,80}):(?=\S{0,80}\d)/g, WORD],
  // Not in an address, whose parameter may lead to the next page.
  [/(?<![\w.?&-])(?!PASS:)(?<name>[\w.-]{1,80})(?:=| {1,40}= *|:[ \t]+|(?<=password):)(?!=)/gi, WORD],
  [/(?<![\w-])--(?<name>[\w-]{1,80})(?:=| +)["']?(?!-)/g, WORD],
];
/** Such as `$TOKEN`, `<token>` or `getToken()`. */
const PLACEHOLDER = /^([<{[]|\$([{(]|[A-Z_][A-Z\d_]*\b|[a-z_]+\b)|[A-Za-z_.]+\((\w*\)[;,]?)?$)/;
/** As in `USE_TOKEN=false`, "the --token flag" and "Your password: ask Ann". */
const PLAIN_WORD = new RegExp(
  "^(true|false|null|none|yes|not?|on|off|flag|option|argument|is|to|and|or|for|with|the|an?|ask|see|your|must|" +
    "required|optional|missing|invalid|expired|signature|string|bearer|basic|token)\\W?$",
  "i",
);

/** Secrets inside a text, such as a configuration file or a command. */
export function maskText(text: string, secrecy: Secrecy): string {
  text = text.replace(PRIVATE_KEY, (whole, head, key, end) => {
    // With neither an end nor a line of a key, the text only speaks of one.
    if (!end && !/[A-Za-z\d+/]{40}/.test(key)) return whole;
    secrecy.masked.add("a private key");
    return head + CREDENTIAL_MASK + end;
  });
  const spares = (value: string) => PLACEHOLDER.test(value) || PLAIN_WORD.test(value) || !!secrecy.spares?.(value);
  return ASSIGNMENTS.reduce((text, field) => maskFields(text, field, { ...secrecy, spares }), text);
}
