import assert from "node:assert/strict";
import * as fc from "fast-check";
import { connect } from "../_testing.ts";
import { misreadingOf, quote } from "./query_language.ts";

const path = "/inventory/managedObjects";
const awkward = fc.string({ unit: fc.constantFrom(..."ab '\\()[]{}.+?|^$,", " eq ", "$orderby=", "has(name)", "1.5") });

Deno.test("quote() writes each kind of value as the language wants it", () => {
  assert.deepEqual(
    ["Baker's oven", "Pump (2)", "v1.*", 12, -3.5, 0.1, 1e-7, true, null, [1, 2]].map(quote),
    ["'Baker''s oven'", "'Pump \\(2\\)'", "'v1\\.*'", "12", "-3.5d", "0.1d", "0.0000001d", "true", "null", "1,2"],
  );
  for (const value of [undefined, NaN, {}, []]) assert.throws(() => quote(value), { code: "INVALID" });
});

Deno.test("a name with an apostrophe is found, and a hand-written one gets the tenant's 422", async () => {
  await using plant = await connect();
  const found = await plant.request({ path, query: { query: `name eq ${quote("Baker's oven")}` } });
  assert.equal(plant.tenant.requests[0].query.get("query"), "name eq 'Baker''s oven'");
  assert.deepEqual(found.managedObjects.map(({ name }) => name), ["Baker's oven"]);
  await assert.rejects(plant.request({ path, query: { query: "name eq 'Baker's oven'" } }), { status: 422 });
});

Deno.test("any quoted name finds its own device and no other, whole or as a prefix", async () => {
  await using plant = await connect({ devices: 5 });
  const [device] = plant.devices;
  await fc.assert(
    fc.asyncProperty(awkward, fc.constantFrom("", "*"), async (text, wildcard) => {
      device.name = `x${text}`;
      const found = await plant.request({ path, query: { q: `name eq ${quote(device.name + wildcard)}` } });
      assert.deepEqual(found.managedObjects.map(({ id }) => id), [device.id]);
    }),
    { seed: 7, numRuns: 150 },
  );
});

Deno.test("a query that would be misread is given its right form, which passes", () => {
  for (
    const [wrong, right] of [
      ["has(a) $orderby=name", "$filter=has(a) $orderby=name"],
      ["$filter=(id eq 123)", "id eq '123'"],
      ["not has(name)", "name eq '*'"],
      ["hasany(a, owner)", "owner eq '*'"],
      ["lastUpdated lt '2026-01-01'", "lastUpdated.date lt '2026-01-01'"],
      ["a eq 1 and c8y_Position.lng gt 6.6", "c8y_Position.lng gt 6.6d"],
      ["name eq 'Pump (A)*'", "name eq 'Pump \\(A\\)*'"],
    ]
  ) {
    assert.ok(misreadingOf(wrong)?.includes(`Write ${right}`), `${wrong}: ${misreadingOf(wrong)}`);
    assert.equal(misreadingOf(right), undefined);
  }
  assert.equal(misreadingOf("$orderby=creationTime desc"), undefined);
});

Deno.test("quoted text neither trips the scanner nor hides a fault from it, and no input makes it throw", () => {
  fc.assert(
    fc.property(awkward, fc.constantFrom("", "*"), fc.string({ unit: "binary" }), (text, wildcard, noise) => {
      const sound = `name eq ${quote(text + wildcard)}`;
      assert.equal(misreadingOf(sound), undefined);
      assert.match(misreadingOf(`${sound} or id eq 5`), /id eq '5'/);
      assert.match(typeof misreadingOf(text + noise), /string|undefined/);
    }),
    { seed: 11, numRuns: 2000 },
  );
});
