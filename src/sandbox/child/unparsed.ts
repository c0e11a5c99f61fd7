/** The two usual forms of script, which the engine can tell by itself, and far sooner than a parser that is cold. */
import vm from "node:vm";

/** Only type arguments, as in `f<T>(x)`, are JavaScript too and mean something else there. */
export const mayHaveTypeArguments = (code: string): boolean => /[\w$]</.test(code) && /[^=]>\s*[(`]/.test(code);

/** Nothing runs. */
function compile(...sources: string[]): boolean {
  try {
    for (const source of sources) new vm.Script(source);
    return true;
  } catch {
    return false;
  }
}

// Each is tried in two kinds of bracket, since code could close one and open another.
const isExpression = (code: string): boolean => compile(`async () => (${code}\n)`, `async () => [${code}\n]`);
const isBody = (code: string): boolean => compile(`async () => {${code}}`, `({ async f() {${code}} })`);

/** Code before a `return` is a whole body only if that `return` is in no block, condition, text or comment. */
function returnsAtTopLevel(code: string): boolean {
  const at = [...code.matchAll(/(?<=^|[\n;] ?)return(?=[ ;({["'`])/g)].at(-1)?.index;
  return at !== undefined && isBody(code.slice(0, at)) && isBody(`${code}\n`);
}

/** What `prepareScript` would make of statements with a `return`, or of one expression that begins as a function does. */
export function prepareUnparsed(code: string): string | undefined {
  if (mayHaveTypeArguments(code) || /^\s*[{`]/.test(code)) return undefined;
  const expression = code.trimEnd().replace(/;$/, "");
  if (/^\s*(async *)?\(/.test(code) && isExpression(expression)) return `return (${expression}\n)`;
  return returnsAtTopLevel(code) ? code : undefined;
}
