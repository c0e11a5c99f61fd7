import assert from "node:assert/strict";
import * as fc from "fast-check";
import { prepareUnparsed } from "./unparsed.ts";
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
        body = prepareScript(code).body;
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

Deno.test("the quick way takes only code to which the parser gives the same value", async () => {
  const valueOf = (body) => new AsyncFunction("a", body)(2).then(String, (error) => error.name);
  const pieces = [...PIECES, "[", "]", "); (", "]; [", "...", "+"];
  const starts = ["async () => ", "() => 1", "(a)", "async () => {}", "("];
  let taken = 0;
  const codes = fc.tuple(fc.constantFrom(...starts), fc.array(fc.constantFrom(...pieces), { maxLength: 4 }));
  for (const [start, rest] of await fc.sample(codes, { seed: 1, numRuns: 4000 })) {
    const code = start + rest.join("");
    const quick = prepareUnparsed(code);
    if (quick === undefined) continue;
    taken++;
    assert.equal(await valueOf(quick), await valueOf(prepareScript(code).body), code);
  }
  assert.ok(taken > 300);
});

Deno.test("the quick way takes statements only where the parser would leave them as they are", async () => {
  const pieces = [
    ...PIECES,
    "\nreturn a",
    "; return 1",
    "`",
    "/*",
    "*/",
    "//",
    "else ",
    "a: ",
    "}; {",
    "}, f() {",
    ".",
  ];
  const some = fc.array(fc.constantFrom(...pieces), { maxLength: 3 }).map((parts) => parts.join(""));
  let taken = 0;
  for (
    const parts of await fc.sample(fc.tuple(some, fc.constantFrom("\nreturn a", ";return(1)"), some), {
      seed: 1,
      numRuns: 8000,
    })
  ) {
    const code = parts.join("");
    if (prepareUnparsed(code) !== code) continue;
    taken++;
    assert.equal(prepareScript(code).body.trim(), code.trim());
  }
  assert.ok(taken > 300, taken);
});
