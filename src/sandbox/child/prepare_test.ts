import assert from "node:assert/strict";
import * as fc from "fast-check";
import { prepareScript, SourceError } from "./prepare.ts";

const AsyncFunction = (async () => {}).constructor;
const PIECES = [
  ...[
    "async ",
    "function ",
    "main",
    "()",
    "(",
    ")",
    "=>",
    "{",
    "}",
    ";",
    "\n",
    "\r\n",
    "return ",
    "await ",
    "const a = ",
    "1",
    "a",
    ",",
    " ",
  ],
  ...[
    "export ",
    "default ",
    ": number",
    "```",
    "```ts\n",
    "// c",
    "/* c */",
    "'s'",
    "`t`",
    "<T>",
    "if (1) ",
    "class A {}",
    "\uFEFF",
    "😀",
  ],
];

Deno.test("any text gives a SourceError, or a body that compiles with its lines in place", () => {
  let prepared = 0;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 9 }), (pieces) => {
      const code = pieces.join("");
      let body;
      try {
        body = prepareScript(code);
      } catch (error) {
        return assert.ok(error instanceof SourceError, error);
      }
      prepared++;
      new AsyncFunction(body);
      const lineOf = (text) => text.slice(0, text.indexOf("'s'")).split("\n").length;
      if (code.split("'s'").length === 2 && body.includes("'s'")) assert.equal(lineOf(body), lineOf(code));
    }),
    { seed: 1, numRuns: 20_000 },
  );
  assert.ok(prepared > 1000);
});
