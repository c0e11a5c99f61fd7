import { decodeLoosely, METHODS, splitPath } from "../../core/mod.ts";
import type { Reading } from "../../platforms/mod.ts";

/** Plain data, so that a plan can keep the rules that it was made under. */
export interface Rule {
  /** As it was written. */
  text: string;
  /** Absent for any method. */
  method?: string;
  /** `**`, or a segment as the decoded texts between its stars. */
  segments: ("**" | string[])[];
}

/** Throws a `SyntaxError` whose message is the reason. */
export function parseRule(written: string): Rule {
  const text = written.trim();
  const [, word, path = text] = /^([^/:]*):(.*)$/s.exec(text)?.map((part) => part.trim()) ?? [];
  const method = word?.toUpperCase();
  // QUERY is a method of HTTP too, though no request here has it.
  if (method !== undefined && ![...METHODS, "QUERY", "*"].includes(method)) {
    throw new SyntaxError(`the method must be one of ${METHODS.join(", ")} or *`);
  }
  if (!path.startsWith("/")) throw new SyntaxError('the path must begin with "/", as in GET:/alarm/**');
  if (/[?#]/.test(path)) throw new SyntaxError('the path cannot hold "?" or "#": a query string plays no part');
  if (path.includes("//")) throw new SyntaxError('the path cannot hold "//"');
  // Taken as text these would match nothing, and a deny rule would be lost without a word.
  if (/[{}]/.test(path)) throw new SyntaxError('write "*" in place of a {placeholder}');
  if (/[,\s]\s*([a-z*]+:)?\//i.test(path)) throw new SyntaxError("it looks like two rules: give each by itself");
  const segments = splitPath(path).map((segment) => {
    if (segment === "." || segment === "..") throw new SyntaxError(`the path cannot hold a "${segment}" segment`);
    if (segment === "**") return segment;
    if (segment.includes("**")) throw new SyntaxError('"**" must be a segment of its own');
    return segment.split("*").map(decodeLoosely);
  });
  return { text, method: method === "*" ? undefined : method, segments };
}

/** Upper case first, since some servers take the dotless ı for i and the long ſ for s. */
export const foldCase = (text: string): string => text.toUpperCase().toLowerCase();

export function covers(rule: Rule, method: string, reading: Reading, { ignoreCase = false } = {}): boolean {
  if (rule.method && rule.method !== method) return false;
  // The lengths of the reading's beginnings that the rule's segments so far can match. Never backtracks.
  let ends = [0];
  for (const pattern of rule.segments) {
    const first = ends[0];
    if (first === undefined) return false;
    ends = pattern === "**"
      ? Array.from({ length: reading.length - first + 1 }, (_, index) => first + index)
      : ends.filter((end) => end < reading.length && matches(pattern, reading[end]!, ignoreCase)).map((end) => end + 1);
  }
  return ends.at(-1) === reading.length;
}

function matches(pattern: string[], segment: string, ignoreCase: boolean): boolean {
  const [first = "", ...parts] = ignoreCase ? pattern.map(foldCase) : pattern;
  const text = ignoreCase ? foldCase(segment) : segment;
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.length - at >= last.length && text.endsWith(last);
}
