import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { RateLimit } from "../src/http/middleware/rate_limit.ts";
import { connect } from "./support/agent.ts";
import { basic, startServer } from "./support/program.ts";

Deno.test("a bucket holds a minute's calls, and refills evenly", () => {
  const limit = new RateLimit(6);
  assert.deepEqual([limit.take("a", 6, 0), limit.take("a", 1, 0), limit.take("b", 1, 0)], [0, 10, 0]);
  assert.deepEqual([limit.take("a", 1, 9000), limit.take("a", 1, 10_000), limit.take("a", 1, 10_000)], [1, 0, 10]);
  assert.deepEqual([limit.take("a", 6, 900_000), limit.take("a", 1, 900_000)], [0, 10]);
  const odd = new RateLimit(7);
  assert.equal(Array.from({ length: 9 }, () => odd.take("a", 1, 1234.567)).filter((wait) => wait === 0).length, 7);
});

Deno.test("a server limits, counts and logs its calls", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--rate-limit", "3"] });
  const { admin } = tenant.accounts;
  await using agent = await connect({ tenant, url: `${server.url}/mcp` });
  const read = async (account) => {
    const headers = { authorization: basic(account, tenant.tenantId), "user-agent": 'x"\u009b' };
    const response = await fetch(`${server.url}/api/user/currentUser`, { headers });
    await response.body.cancel();
    return response;
  };
  let run;

  await t.step("one caller's calls count together on both transports, and not against another's", async () => {
    assert.equal(await agent.value("return 1"), 1);
    await assert.rejects(agent.call("private name", {}), /There is no tool/);
    run = (await read(admin)).headers.get("mc8yp-run");
    const refused = await read(admin);
    assert.equal(refused.status, 429);
    assert.match(refused.headers.get("retry-after"), /^[1-9]\d?$/);
    await assert.rejects(agent.execute("1"), { code: 429, message: /--rate-limit/ });
    assert.equal((await agent.client.listTools()).tools.length, 3);
    assert.equal((await read(Object.values(tenant.accounts).find((each) => each !== admin && !each.code))).status, 200);
  });

  await t.step("/metrics has the counts, and nothing of the tenant or the caller", async () => {
    const text = await (await fetch(`${server.url}/metrics`)).text();
    const lines = text.trimEnd().split("\n");
    for (const line of lines) assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]+",?)+\})? [\d.]+)$/);
    for (
      const line of [
        'mc8yp_calls_total{tool="api",status="ok"} 2',
        'mc8yp_calls_total{tool="other",status="failed"} 1',
        'mc8yp_http_responses_total{route="api",status="429"} 1',
        'mc8yp_call_duration_seconds_bucket{tool="execute",le="+Inf"} 2',
      ]
    ) assert.ok(lines.includes(line), `${line} in\n${text}`);
    for (const word of ["private", "currentUser", admin.user, tenant.tenantId]) assert.ok(!text.includes(word), word);
  });

  await t.step("every log line is JSON, and a call's names its run", async () => {
    await server.stop();
    const lines = server.stderr.trimEnd().split("\n").map((line) => JSON.parse(line));
    assert.ok(lines.some(({ message }) => message.includes(`at ${server.url}/mcp`)));
    const { tool, status, user } = lines.find((line) => line.run === run);
    assert.deepEqual([tool, status, user], ["api", "ok", admin.user]);
    assert.equal(lines.filter((line) => line.run).length, 6);
    assert.ok(!server.stderr.includes(admin.password) && !server.stderr.includes("\u009b"));
  });
});
