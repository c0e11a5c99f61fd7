/** The usual script is one function, which the engine can tell by itself, and far sooner than a parser that is cold. */
import vm from "node:vm";

/** Only type arguments, as in `f<T>(x)`, are JavaScript too and mean something else there. */
export const mayHaveTypeArguments = (code: string): boolean => /[\w$]</.test(code) && /[^=]>\s*[(`]/.test(code);

/** What `prepareScript` would make of code that is one expression and begins as a function does. */
export function prepareExpression(code: string): string | undefined {
  if (!/^\s*(async *)?\(/.test(code) || mayHaveTypeArguments(code)) return undefined;
  const expression = code.trimEnd().replace(/;$/, "");
  try {
    // In two kinds of bracket, since code could close one and open another. Nothing runs.
    for (const [open, close] of ["()", "[]"]) new vm.Script(`async () => ${open}${expression}\n${close}`);
    return `return (${expression}\n)`;
  } catch {
    return undefined;
  }
}
