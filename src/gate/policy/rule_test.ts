import assert from "node:assert/strict";
import * as fc from "fast-check";
import { covers, parseRule } from "./rule.ts";

const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 4 });
const pattern = fc.oneof(fc.constant("**"), word("abB*").filter((text) => !text.includes("**")));

Deno.test("a rule covers exactly what the regular expression of its meaning does", () => {
  let covered = 0;
  fc.assert(
    fc.property(
      fc.array(pattern, { maxLength: 4 }),
      fc.array(word("abB"), { maxLength: 5 }),
      fc.boolean(),
      (parts, reading, ignoreCase) => {
        const source = parts.map((part) => part === "**" ? "(/[^/]+)*" : `/(?=[^/])${part.replaceAll("*", "[^/]*")}`)
          .join("");
        const expected = new RegExp(`^${source}$`, ignoreCase ? "i" : "").test(
          reading.map((segment) => `/${segment}`).join(""),
        );
        covered += expected;
        assert.equal(covers(parseRule(`/${parts.join("/")}`), "GET", reading, { ignoreCase }), expected);
      },
    ),
    { seed: 1, numRuns: 10_000 },
  );
  assert.ok(covered > 1000);
});

Deno.test("a method is read in any letter case, and a colon in a path is text", () => {
  const reading = ["a", "b:c"];
  for (const text of ["get:/a/*", " GET : /a/** ", "*:/a/b:c", "/a/b:c/", "/a/b%3Ac"]) {
    assert.ok(covers(parseRule(text), "GET", reading), text);
  }
  assert.ok(!covers(parseRule("POST:/**"), "GET", reading));
});

Deno.test("an invalid rule is refused with its reason", () => {
  const reasons = {
    "": /begin with/,
    "GET:alarm/**": /begin with/,
    "FETCH:/a": /method must be/,
    "/i**": /segment of its own/,
    "/a//b": /"\/\/"/,
    "/a/./b": /"\." segment/,
    "/a/..": /"\.\." segment/,
    "/a?b=1": /query string/,
    "/a#b": /"#"/,
    "/a/{id}": /placeholder/,
    "/a/**,DELETE:/b": /two rules/,
    "GET /alarm/**": /begin with/,
  };
  for (const [text, reason] of Object.entries(reasons)) assert.throws(() => parseRule(text), reason, text);
});

Deno.test("any text is a rule or a SyntaxError, and matching never explodes", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."/*:.%2Fa ?é", "GET", "\uD800") }), (text) => {
      try {
        assert.equal(typeof covers(parseRule(text), "GET", ["a"]), "boolean");
      } catch (error) {
        assert.ok(error instanceof SyntaxError, error);
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
  assert.ok(!covers(parseRule(`${"/**/a*a*a*a".repeat(50)}/b`), "GET", Array(500).fill("a".repeat(50))));
});
