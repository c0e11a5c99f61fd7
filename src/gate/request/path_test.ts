import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Failure, segmentsOf } from "../../core/mod.ts";
import { canonicalPath, readingsOf } from "./path.ts";

const unit = fc.constantFrom(..."/.;%\\?# aé{}:@\t", "..", "%2e", "%2F", "%25", "%00", "%ff", "\uD800", "😀");

function orRefused(work) {
  try {
    return work();
  } catch (error) {
    assert.ok(error instanceof Failure && error.code === "INVALID", error);
  }
}

Deno.test("a canonical path is its own canonical form, and no URL parser changes it", () => {
  let accepted = 0;
  fc.assert(
    fc.property(fc.string({ unit }), (written) => {
      const path = orRefused(() => canonicalPath(`/${written}`));
      if (path === undefined) return;
      accepted++;
      assert.equal(canonicalPath(path), path);
      assert.equal(new URL(`https://tenant.example${path}`).href, `https://tenant.example${path}`);
      assert.doesNotMatch(path, /\/\/|.\/$|[;\\?#]/);
    }),
    { seed: 1, numRuns: 10_000 },
  );
  assert.ok(accepted > 1000);
});

Deno.test("a parameter stays one segment with its own text, or is refused", () => {
  fc.assert(
    fc.property(fc.string({ unit }), (value) => {
      const path = orRefused(() => canonicalPath("/a/{value}/b", { value }));
      if (path === undefined) assert.ok(["", ".", ".."].includes(value));
      else assert.deepEqual(segmentsOf(canonicalPath(path)), ["a", value.toWellFormed(), "b"]);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

Deno.test("every disguise of a path is refused, or has that path among its readings", () => {
  const encode = (text) => [...text].map((letter) => `%${letter.charCodeAt(0).toString(16).padStart(2, "0")}`).join("");
  const disguise = fc.constantFrom(
    String,
    encode,
    (text) => encode(encode(text)),
    (text) => `${text};v=1`,
    (text) => `${text}%20`,
    (text) => `x%2F..%2F${text}`,
    (text) => `%252e/${text}`,
  );
  const separator = fc.constantFrom("/", "//", "%2F", "%2f", "%5C", "%252F");
  let judged = 0;
  fc.assert(
    fc.property(
      disguise,
      separator,
      disguise,
      fc.constantFrom("", "/", "%3Fx", "%23", "%00"),
      (first, slash, second, end) => {
        const readings = orRefused(() =>
          readingsOf(canonicalPath(`/${first("alarm")}${slash}${second("alarms")}${end}`))
        );
        if (readings) assert.ok(judged++ >= 0 && readings.some((reading) => reading.join("/") === "alarm/alarms"));
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
  assert.ok(judged > 800);
});
