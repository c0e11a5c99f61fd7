import assert from "node:assert/strict";
import { join } from "node:path";
import { startTenant } from "../src/simulator/mod.ts";
import { cli, scratch } from "./support/program.ts";

async function doctor(options, args = []) {
  const { code, stdout, stderr } = await cli(["doctor", ...args], options);
  const failures = [...stdout.matchAll(/^FAILED +(\w+)/gm)].map(([, topic]) => topic);
  return { outcome: [code, ...failures], text: stdout + stderr };
}

Deno.test("doctor says what is wrong and what to do", async (t) => {
  await using tenant = await startTenant({ devices: 8 });

  await t.step("a sound set-up passes every check, with reads alone", async () => {
    const { outcome, text } = await doctor({ tenant });
    assert.deepEqual(outcome, [0], text);
    const topics = [...text.matchAll(/^(?:ok|note) +(\w+)/gm)].map(([, topic]) => topic);
    assert.deepEqual(topics, ["credentials", "tenant", "keyring", "snapshots", "store", "sandbox"]);
    assert.match(text, /accepts admin of t100/);
    assert.ok(!text.includes(tenant.accounts.admin.password));
    assert.ok(tenant.requests.every(({ method }) => method === "GET"));
  });

  await t.step("missing and wrong credentials exit with 3", async () => {
    const none = await doctor({});
    assert.deepEqual(none.outcome, [3, "credentials"]);
    assert.match(none.text, /C8Y_HOST with C8Y_TOKEN/);
    const wrong = await doctor({ tenant, env: { C8Y_PASSWORD: "not-the-one" } });
    assert.deepEqual(wrong.outcome, [3, "tenant"]);
    assert.match(wrong.text, /did not accept[^]*creds add/);
    assert.ok(!wrong.text.includes("not-the-one"));
  });

  await t.step("a tenant that does not answer exits with 2, and a database's password is not shown", async () => {
    await using gone = await startTenant({ devices: 8 });
    await gone.close();
    const database = `postgres://me:db-secret@${new URL(gone.url).host}/plans`;
    const { outcome, text } = await doctor({ tenant: gone }, ["--database", database]);
    assert.deepEqual(outcome, [2, "tenant", "store"], text);
    assert.match(text, /Check the address[^]*Check the database/);
    assert.ok(!text.includes("db-secret"));
  });

  await t.step("a missing snapshot, a damaged store and a sandbox that cannot run each fail alone", async () => {
    using home = scratch();
    Deno.writeTextFileSync(join(home.path, "mc8yp.db"), "This is not a database. ".repeat(100));
    const options = { tenant, home: home.path, env: { MC8YP_OPENAPI_DIR: home.path } };
    const { outcome, text } = await doctor(options, ["--spec", "2024", "--max-script-kb", "0.02"]);
    assert.deepEqual(outcome, [1, "snapshots", "store", "sandbox"], text);
    assert.match(text, /add the file to MC8YP_OPENAPI_DIR[^]*Set MC8YP_HOME[^]*--max-script-kb/);
  });
});
