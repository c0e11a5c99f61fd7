/** What docs/migrating.md says of the other mc8yp's settings and scripts. */
import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { officialDocuments, testWith } from "./support/needs.ts";

const GUIDE = Deno.readTextFileSync(new URL("../docs/migrating.md", import.meta.url));

testWith(officialDocuments, "coming from the other mc8yp", async (t) => {
  await using tenant = await startTenant();
  const flags =
    "-r /user/** --restrict QUERY:/** --restriction /audit/** -a /** --allow GET:/alarm/** --allowed *:/event/** " +
    "--disableOpenapi doors -d billing -s 2025 --spec release --no-mcp a --no-mcp=b";
  await using agent = await connect({ tenant, args: flags.split(" ") });

  await t.step("its flags are taken", async () => {
    const guide = await agent.value('return docs("guide")', "query");
    assert.match(guide, /Denied by the operator: \/user\/\*\*, QUERY:\/\*\*, \/audit\/\*\*/);
    assert.match(guide, /disabled by the operator: doors, billing\n.*left out by the operator: a, b/);
  });

  await t.step("its parameters and headers are taken, and its shell is not offered", async () => {
    const headers = {
      "mc8yp-restriction": "/user/**",
      "mc8yp-allow": "/**",
      "mc8yp-no-mcp": "",
      "mc8yp-enable-sandbox": "true",
    };
    await using remote = await connect({
      tenant,
      transport: "http",
      headers,
      search: "?noMcp&enableSandbox&r=/audit/**",
    });
    assert.match(
      await remote.value('return docs("guide")', "query"),
      /Denied by this connection: \/audit\/\*\*, \/user/,
    );
    assert.equal(await remote.value("return typeof sandbox"), "undefined");
  });

  await t.step("the scripts of 2.2 to 2.5 run", async () => {
    const paths = await agent.query(
      "() => [coreSpec.paths['/alarm/alarms'].get.summary, typeof serviceSpecs, specsEnabled.core]",
    );
    assert.deepEqual(JSON.parse(paths.text), ["Retrieve all alarms", "object", true]);
    const code =
      "async () => (await cumulocity.request({ method: 'GET', path: '/alarm/alarms?pageSize=2' })).alarms.length";
    assert.equal((await agent.execute(code, { tenantUrl: tenant.url })).text, "2");
  });

  await t.step("each call that the guide gives in place of one of its own runs", async () => {
    const calls = [
      ...GUIDE.matchAll(/^\|.*\| `((?:search|describe|docs|refreshServices|cumulocity\.request)\(.*\))` +\|$/gm),
    ];
    assert.equal(calls.length, 6);
    for (const [, call] of calls) {
      const { isError, all } = await agent.execute(`return await ${call}`);
      assert.equal(isError, false, `${call}: ${all}`);
    }
    assert.match(await agent.value('return describe("getAlarmCollectionResource")'), /^GET \/alarm\/alarms:/);
  });
});
