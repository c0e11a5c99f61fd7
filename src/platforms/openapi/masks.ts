/** Takes the values of named fields out of a text. Nothing is parsed, so all else stays to the digit. */
import { CREDENTIAL_MASK } from "../../core/mod.ts";

export interface Secrecy {
  /** `marked` is the document's word, and holds for a value of any type. `named` is a guess, for texts alone. */
  of(name: string, isList?: boolean): "marked" | "named" | undefined;
  /** The names whose values have been masked. */
  masked: Set<string>;
}

/** As in `{ "name": "DB_PASSWORD", "value": "…" }`. */
const NAMES_A_VALUE = /^(name|key)$/i;
const MAX_NAME_CHARS = 80;

type Span = [start: number, end: number];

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
  value?: Span;
}

const unquoted = (text: string): string =>
  text.slice(1, -1).replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));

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
    secrecy.masked.add(name);
    spans.push(span);
  }
  let holder: Holder = { isList: false, field: "", isAtName: false };
  for (let start = 0, end; start < text.length; start = end) {
    const first = text[start]!;
    end = start + 1;
    const { field, within, isList } = holder;
    if (first === "{" || first === "[") {
      holders.push(holder);
      const marked = within ?? (secrecy.of(field) === "marked" ? field : undefined);
      holder = { isList: first === "[", isAtName: first === "{", field, within: marked };
    } else if (first === "}" || first === "]") {
      if (holder.secretName && holder.value) hide(holder.secretName, holder.value);
      holder = holders.pop() ?? { isList: false, field: "", isAtName: false };
    } else if (first === "," || first === ":") {
      holder.isAtName = first === "," && !isList;
    } else if (first === '"') {
      end = endOfText(text, start);
      if (holder.isAtName) holder.field = unquoted(text.slice(start, end));
      else if (end === start + 2) continue;
      else if (within || secrecy.of(field, isList)) hide(within ?? field, [start, end]);
      else if (isList) continue;
      else if (field === "value" || field === "Value") holder.value = [start, end];
      else if (NAMES_A_VALUE.test(field) && end - start <= MAX_NAME_CHARS) {
        const name = unquoted(text.slice(start, end));
        if (secrecy.of(name)) holder.secretName = name;
      }
    } else if (first === "-" || (first >= "0" && first <= "9")) {
      while (end < text.length && "0123456789.eE+-".includes(text[end]!)) end++;
      if (within || secrecy.of(field) === "marked") hide(within ?? field, [start, end]);
    }
  }
  spans.sort(([a], [b]) => a - b);
  return [...spans, [text.length]].map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start))
    .join(`"${CREDENTIAL_MASK}"`);
}

/** Each match of `pattern` is a field: `name` and what else comes before its value are in `head`. */
function maskMatches(text: string, pattern: RegExp, secrecy: Secrecy, mask = CREDENTIAL_MASK): string {
  return text.replace(pattern, (whole, ...rest) => {
    const { head, name } = rest.at(-1);
    if (!secrecy.of(name)) return whole;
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

/** The password in an address, and the value of the query parameter `key`. The text may be JSON. */
export function maskAddresses(text: string, { masked }: Secrecy, key: string | undefined): string {
  const hide = (name: string) => (_whole: string, head: string) => (masked.add(name), head + CREDENTIAL_MASK);
  text = text.replace(/(:(?:\\?\/){2}[^\s"'<>\\/:@?#]*:)[^\s"<>\\/@?#]+(?=@)/g, hide("an address"));
  const given = key && new RegExp(String.raw`((?:[?&;]|\\u0026)${RegExp.escape(key)}=)[^\s"'<>\\&#[]+`, "g");
  return given ? text.replace(given, hide(key)) : text;
}
