import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { tuningAccuracy } from "../../../../bench/search/accuracy.ts";
import { officialDocuments, OPENAPI_DIR, testWith } from "../../../../tests/support/needs.ts";
import { createCatalog, parseDocument } from "../../../catalog/mod.ts";
import { HINTS } from "./hints.ts";
import { EXAMPLE_OPTIONS } from "./examples.ts";
import { loadSnapshots, SPECS } from "./snapshots.ts";
import TRAPS from "./traps.json" with { type: "json" };
import SEARCH_PHRASES from "./search_phrases.json" with { type: "json" };

const LOW = { risk: "low", allowed: true };
const AsyncFunction = (async () => {}).constructor;

async function official(spec) {
  const { documents } = await loadSnapshots({ spec, folder: OPENAPI_DIR, cache: "", download: false });
  return createCatalog(documents, HINTS);
}

/** Checks the size of each description, and runs its call to see that it asks for that operation. */
async function checkDescriptions(catalog) {
  const client = { request: (call) => call, paginate: (call) => ({ toArray: () => call }), filter: String.raw };
  for (const operation of catalog.operations) {
    const text = await catalog.describe(operation, LOW);
    assert.ok(encode(text).length < 1500, operation.key);
    assert.doesNotMatch(text, /\$ref\b|<\/\w+>|<br/, operation.key);
    const call = await new AsyncFunction("cumulocity", `return ${/^Call: (.*)/m.exec(text)[1]}`)(client);
    assert.equal(`${call.method ?? "GET"} ${call.path}`, operation.key);
    for (const [place, given = {}] of [["path", call.params], ["query", call.query]]) {
      const declared = operation.parameters.filter((parameter) => parameter.in === place);
      for (const { name, required } of declared) assert.ok(!required || name in given, `${operation.key} ${name}`);
      for (const name in given) assert.ok(declared.some((it) => it.name === name), `${operation.key} ${name}`);
    }
  }
}

for (const spec of SPECS) {
  testWith(
    officialDocuments,
    `each operation of ${spec} and DTM has a short description and a valid call`,
    async () => {
      await checkDescriptions(await official(spec));
    },
  );
}

testWith(officialDocuments, "each operation of DC3 has a short description and is found by its summary", async () => {
  const documents = await Promise.all(["auth", "manager", "data", "agentic"].map((family) => {
    const source = join(OPENAPI_DIR, "dc3", `${family}.json`);
    return parseDocument(readFileSync(source), { source, family, prefix: family });
  }));
  const catalog = createCatalog(documents, { client: "cumulocity" });
  await checkDescriptions(catalog);
  for (const operation of catalog.operations) {
    assert.ok((await catalog.search(operation.summary, 5)).includes(operation), operation.key);
  }
});

testWith(officialDocuments, "every job, trap and example belongs to a real operation", async () => {
  const known = new Set((await official()).operations.map(({ key }) => key));
  const withTraps = Object.keys(TRAPS).flatMap((keys) => keys.split("; "));
  const named = [...Object.keys(SEARCH_PHRASES), ...Object.keys(EXAMPLE_OPTIONS), ...withTraps];
  assert.deepEqual(named.filter((key) => !known.has(key)), []);
});

testWith(officialDocuments, "roles are read from the prose of core and of DTM", async () => {
  const catalog = await official();
  assert.match(HINTS.roles(catalog.find("POST /alarm/alarms")), /^ROLE_ALARM_ADMIN OR /);
  assert.match(HINTS.roles(catalog.find("PUT /service/dtm/definitions/assets")), /^ROLE_\w+ AND ROLE_INVENTORY_ADMIN$/);
});

testWith(officialDocuments, "docs() finds the query language, within its budget", async () => {
  const catalog = await official();
  assert.match(await catalog.docs("query language", ""), /bygroupid/);
  for (const words of ["query language", "notifications", "usage statistics", "status codes", "system options"]) {
    assert.ok(encode(await catalog.docs(words, "")).length < 1500, words);
  }
});

testWith(officialDocuments, "the first three hits answer 95% of the tuning questions", async () => {
  const { top3 } = await tuningAccuracy("Cumulocity", OPENAPI_DIR);
  assert.ok(top3 >= 0.95, String(top3));
});

testWith(officialDocuments, "the vocabulary buries no operation: each is found by its own summary", async () => {
  const catalog = await official();
  const buried = [];
  for (const operation of catalog.operations) {
    if (!(await catalog.search(operation.summary, 5)).includes(operation)) buried.push(operation.summary);
  }
  assert.deepEqual(buried, []);
});

testWith(officialDocuments, "search reads people's names, equipment labels and indirect orders", async () => {
  const catalog = await official();
  const expected = {
    "which apps can Paul open": "GET /application/applicationsByUser/{username}",
    "delete lena@example.com": "DELETE /user/{tenantId}/users/{userId}",
    "rename XK-12": "PUT /inventory/managedObjects/{id}",
    "free space by deleting a file": "DELETE /inventory/binaries/{id}",
    "the fan shouldn't be in this group": "DELETE /inventory/managedObjects/{id}/childAssets/{childId}",
  };
  for (const [words, key] of Object.entries(expected)) {
    assert.ok((await catalog.search(words, 3)).some((operation) => operation.key === key), words);
  }
});

Deno.test("operators' words find the everyday operations in the essentials", async () => {
  const catalog = createCatalog((await loadSnapshots({ cache: "no-such-folder", download: false })).documents, HINTS);
  const expected = {
    "reboot the pump": "POST /devicecontrol/operations",
    "find a device by serial number": "GET /identity/externalIds/{type}/{externalId}",
    "clear all alarms of a device": "PUT /alarm/alarms",
    "latest sensor readings": "GET /measurement/measurements",
  };
  for (const [words, key] of Object.entries(expected)) assert.equal((await catalog.search(words))[0].key, key);
  await checkDescriptions(catalog);
});
