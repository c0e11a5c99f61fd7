import assert from "node:assert/strict";
import { decode, encode } from "@toon-format/toon";
import * as fc from "fast-check";
import { fitValue } from "./truncate.ts";

const FORMATS = { toon: { read: decode, write: encode }, json: { read: JSON.parse, write: JSON.stringify } };
const rows = (length) => Array.from({ length }, (_, id) => ({ id, name: `Pump ${id}`, online: id % 3 > 0 }));
const count = (amount) => amount.toLocaleString("en-US");

function fit(value, format, maxChars = 24_000) {
  const { text, omitted } = fitValue(JSON.stringify(value), { format, maxChars });
  assert.ok(text.length <= maxChars, `${text.length} characters pass ${maxChars}`);
  return { text, omitted, shown: typeof value === "string" ? text : FORMATS[format].read(text) };
}

/** Asserts that `shown` holds nothing but starts of `whole`, and returns how each cut should be reported. */
function cutsBetween(shown, whole, path = "") {
  const name = path.replace(/^\./, "") || "the result";
  if (typeof whole === "string" && shown !== whole) {
    assert.ok(shown.endsWith("…") && shown.isWellFormed() && whole.startsWith(shown.slice(0, -1)));
    return [`${name}: showing the first ${count(shown.length - 1)} of ${count(whole.length)} characters`];
  }
  if (typeof whole !== "object" || whole === null) {
    assert.equal(shown, whole);
    return [];
  }
  const isList = Array.isArray(whole);
  assert.equal(Array.isArray(shown), isList);
  const [keys, total] = [Object.keys(shown), Object.keys(whole).length];
  const amount = `${count(keys.length)} of ${count(total)}`;
  const own = `${name}: showing ${isList ? `the first ${amount} items` : `${amount} fields`}`;
  return (keys.length < total ? [own] : []).concat(keys.flatMap((key) => {
    assert.ok(Object.hasOwn(whole, key));
    const step = isList ? `[${key}]` : /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    return cutsBetween(shown[key], whole[key], path + step);
  }));
}

const text = fc.string({ unit: fc.constantFrom(...'ab ,:"\\\n-😀é1'), maxLength: 300, size: "max" });
const key = fc.oneof(fc.string({ maxLength: 8 }), fc.constantFrom("id", "__proto__", "toJSON", "a.b"));
const leaf = fc.oneof(text, fc.integer(), fc.constantFrom(null, true, 1.5e-7, 1e21, ""));
const table = fc.array(fc.record({ id: fc.nat(), note: leaf }), { maxLength: 20, size: "max" });
const around = (member) =>
  fc.oneof(
    fc.array(member, { maxLength: 6 }),
    fc.array(fc.tuple(key, member), { maxLength: 6 }).map(Object.fromEntries),
  );
const nested = (depth) => depth === 0 ? leaf : fc.oneof(leaf, table, around(nested(depth - 1)));

for (const format of Object.keys(FORMATS)) {
  Deno.test(`${format}: any value fits, parses, is a true part of the whole, and has every cut reported`, () => {
    const property = fc.property(around(nested(3)), fc.integer({ min: 2, max: 3000 }), (value, maxChars) => {
      const { shown, omitted } = fit(value, format, maxChars);
      const cuts = cutsBetween(shown, value);
      assert.equal(cuts.length === 0, FORMATS[format].write(value).length <= maxChars);
      assert.equal(omitted.length, Math.min(cuts.length, 10));
      const named = cuts.filter((cut) => omitted.some((line) => line.startsWith(cut))).length;
      assert.equal(named, cuts.length > 10 ? 9 : cuts.length);
      if (cuts.length > 10) assert.ok(omitted[9].includes(`: ${cuts.length - 9} more`));
    });
    fc.assert(property, { seed: 5, numRuns: 400 });
  });

  Deno.test(`${format}: small fields survive on both sides of a big list, whose rows stay whole`, () => {
    const value = { site: "North", devices: rows(50_000), summary: { total: 50_000 } };
    const { text, shown, omitted } = fit(value, format);
    assert.deepEqual(shown, { ...value, devices: rows(shown.devices.length) });
    assert.deepEqual(omitted, [`devices: showing the first ${count(shown.devices.length)} of 50,000 items`]);
    assert.ok(text.length > 23_500);
  });

  Deno.test(`${format}: big lists share the room evenly, in an object or in a tuple`, () => {
    const parts = [rows(9000), rows(40), rows(3000), { total: 7 }];
    for (const value of [parts, { ...parts }]) {
      const { shown } = fit(value, format);
      assert.ok(shown[0].length > 200 && Math.abs(shown[0].length - shown[2].length) <= 1);
      assert.deepEqual([shown[1], shown[3]], [parts[1], parts[3]]);
    }
  });

  Deno.test(`${format}: one huge row does not hide the rows after it`, () => {
    const value = rows(5000).with(1, { id: 1, name: "x".repeat(100_000), online: true });
    const { shown, omitted } = fit(value, format);
    assert.ok(shown.length > 300);
    assert.deepEqual(omitted, cutsBetween(shown, value));
  });

  Deno.test(`${format}: a table by key keeps whole rows and the small field at its end`, () => {
    const value = { ...Object.fromEntries(rows(2000).map(({ id }) => [`d${id}`, rows(6)])), total: 2000 };
    const { shown, omitted } = fit(value, format);
    const kept = Object.keys(shown).length;
    assert.deepEqual(shown, { ...Object.fromEntries(Object.entries(value).slice(0, kept - 1)), total: 2000 });
    assert.equal(omitted.length, 1);
    assert.ok(omitted[0].startsWith(`the result: showing ${kept} of 2,001 fields, without "d${kept - 1}", `));
  });

  Deno.test(`${format}: nesting of any depth is cut and reported briefly`, () => {
    for (const depth of [3000, 200_000]) {
      const json = `{"deep":${'[{"a":'.repeat(depth)}1${"}]".repeat(depth)},"ok":true}`;
      const { text, omitted } = fitValue(json, { format, maxChars: 24_000 });
      assert.equal(FORMATS[format].read(text).ok, true);
      assert.match(omitted.join("\n"), /^deep\[0\].{10,100}$/);
    }
  });

  Deno.test(`${format}: a huge key costs only its own field`, () => {
    const { shown, omitted } = fit({ ["k".repeat(50_000)]: 1, list: rows(20) }, format);
    assert.deepEqual(shown, { list: rows(20) });
    assert.deepEqual(omitted, [`the result: showing 1 of 2 fields, without "${"k".repeat(39)}…"`]);
  });
}

Deno.test("a table that fits as TOON is whole, however long its JSON", () => {
  const value = Array.from({ length: 1000 }, (_, index) => ({ ["column".repeat(50)]: index }));
  assert.deepEqual(fit(value, "toon"), { text: encode(value), shown: value, omitted: [] });
});

Deno.test("a string is shown as it is, and cut at a line or between characters", () => {
  assert.equal(fit('a: "b"\n', "toon").text, 'a: "b"\n');
  assert.equal(fit("id,name\n1,Pump\n2,Valve\n", "toon", 20).text, "id,name\n1,Pump\n…");
  const { text, omitted } = fit("😀".repeat(9), "json", 6);
  assert.deepEqual([text, omitted], ["😀😀…", ["the result: showing the first 4 of 18 characters"]]);
});

Deno.test("half a surrogate pair does not stop TOON", () => {
  assert.deepEqual(fit({ "\udc00": "😀😀".slice(0, 3), path: "\\ud83d" }, "toon").shown, {
    "�": "😀�",
    path: "\\ud83d",
  });
});

Deno.test("a number is never shortened", () => {
  assert.deepEqual(fitValue("123456", { format: "json", maxChars: 3 }), {
    text: "",
    omitted: ["the result: none of it fits"],
  });
});
