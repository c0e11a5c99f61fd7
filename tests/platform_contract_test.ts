/** What holds on every platform, through the real program and a real MCP client. */
import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { program, testWith } from "./support/needs.ts";
import { FIXTURES, on } from "./support/platform_fixtures.ts";
import { cli, inTerminal, startServer } from "./support/program.ts";

const BLOCKED = /^Request blocked by MCP connection policy\./;

/** A script that makes the fixture's calls on its first item. */
const script = ({ client, list }, ...calls) =>
  `const [item] = await ${client}.paginate({ ...${list}, limit: 1 }).toArray(), name = "Renamed";
  ${calls.map((call) => `await ${client}.request(${call});`).join("\n")}`;

for (const [platform, start] of Object.entries(FIXTURES)) {
  Deno.test(`${platform}: query finds operations and execute reads`, async (t) => {
    await using fixture = await start();
    const { client, list, nameField, operation } = fixture;
    await using agent = await connect(on(fixture));

    await t.step("search and describe know the list, and the tool names the client", async () => {
      const hits = await agent.value(`return search(${JSON.stringify(fixture.search)})`, "query");
      assert.deepEqual(hits.filter((hit) => hit.operation === operation).map((hit) => [hit.risk, hit.allowed]), [
        ["low", true],
      ]);
      assert.match((await agent.query(`describe("${operation}")`)).text, new RegExp(`Call: await ${client}\\.`));
      const { tools } = await agent.client.listTools();
      assert.ok(tools.find(({ name }) => name === "execute").description.includes(`${client}.request`));
    });
    await t.step("paginate gives every item once, or as many as the limit", async () => {
      const names = (limit) =>
        agent.value(
          `return (await ${client}.paginate({ ...${list}, limit: ${limit} }).toArray()).map((each) => each.${nameField})`,
        );
      assert.deepEqual((await names(undefined)).sort(), fixture.names().sort());
      assert.equal((await names(13)).length, 13);
    });
    await t.step("one page of several comes with a notice", async () => {
      assert.match((await agent.execute(`await ${client}.request(${list})`)).all, /Notice: .*paginate reads them all/);
    });
    await t.step("the platform's error has its status, for the agent and for the script", async () => {
      const failed = await agent.execute(`await ${client}.request(${fixture.missing})`);
      assert.ok(failed.isError && failed.text.startsWith(`${fixture.title} request failed with 404`), failed.text);
      assert.equal(
        await agent.value(`return ${client}.request(${fixture.missing}).catch((error) => error.status)`),
        404,
      );
    });
  });

  Deno.test(`${platform}: rules decide what is sent`, async (t) => {
    await using fixture = await start();
    const before = fixture.names();
    const outcomeOf = async (flags, call) => {
      const { code, stderr } = await cli(["run", "-e", script(fixture, call), ...fixture.args, ...flags], fixture);
      return code === 0 ? "sent" : BLOCKED.test(stderr) ? "blocked" : /NOT DONE/.test(stderr) ? "held" : stderr;
    };

    await t.step("a deny rule beats a pre-approval, in any letter case, and search shows it", async () => {
      await using agent = await connect(on(fixture, "-r", fixture.removal.toUpperCase(), "--pre-approve", "/**"));
      assert.match((await agent.execute(script(fixture, fixture.remove))).text, BLOCKED);
      const hits = await agent.value('return search("delete a device, managed object or order")', "query");
      assert.ok(hits.some(({ allowed, risk }) => !allowed && risk === "high"), JSON.stringify(hits));
    });
    await t.step("--read-only, an allow list and a disabled family block", async () => {
      for (const flags of [["--read-only"], ["-a", "/elsewhere/**"], ["-d", fixture.family]]) {
        assert.equal(await outcomeOf(flags, fixture.rename), "blocked", flags.join(" "));
      }
    });
    await t.step("--allow-writes sends medium risk, and holds high risk and unknown writes", async () => {
      assert.equal(await outcomeOf(["--allow-writes"], fixture.remove), "held");
      assert.equal(await outcomeOf(["--allow-writes"], '{ method: "POST", path: "/unknown", body: {} }'), "held");
      assert.deepEqual(fixture.names(), before);
      assert.equal(await outcomeOf(["--allow-writes"], fixture.rename), "sent");
      assert.ok(fixture.names().includes("Renamed"));
    });
  });

  Deno.test(`${platform}: a plan is sent only when a person approves it, and is audited`, async () => {
    await using fixture = await start();
    const before = fixture.names();
    const questions = [];
    const elicit = ({ message }) => questions.push(message) === 1 ? { action: "decline" } : approve();
    await using agent = await connect({ ...on(fixture), elicit });

    const declined = await agent.execute(script(fixture, fixture.rename));
    assert.match(declined.all, /NOT DONE/);
    assert.match(questions[0], /→ "Renamed"/);
    assert.deepEqual(fixture.names(), before);

    const applied = await agent.execute(script(fixture, fixture.remove));
    assert.match(applied.all, /Applied plan_/);
    assert.match(questions[1], /high risk · IRREVERSIBLE/);
    assert.doesNotMatch(questions[1], /changes nothing/);
    assert.ok(fixture.names().length < before.length);

    const { stdout } = await cli(["audit", "--json"], { home: agent.home });
    const writes = JSON.parse(stdout).flatMap(({ requests }) => requests).filter(({ risk }) => risk !== "low");
    assert.deepEqual(writes.map(({ risk, status }) => `${risk} ${status}`).sort(), [
      "high done",
      "high held",
      "medium held",
    ]);
    assert.ok(writes.find(({ status }) => status === "done").approver);
    assert.ok(!(stdout + agent.stderr + applied.all).includes(fixture.secret));
  });

  testWith(program("script"), `${platform}: apply sends a plan approved in a terminal, once`, async () => {
    await using fixture = await start();
    await using agent = await connect(on(fixture));
    const { plan } = await agent.execute(script(fixture, fixture.rename));
    assert.equal((await agent.call("apply", { plan })).isError, true);
    assert.ok(!fixture.names().includes("Renamed"));

    await inTerminal(["plans", "approve", plan], [["y/N", "y"]], { home: agent.home });
    assert.match((await agent.call("apply", { plan })).text, /^Applied/);
    assert.ok(fixture.names().includes("Renamed"));
    const count = fixture.server.requests.length;
    await agent.call("apply", { plan });
    assert.equal(fixture.server.requests.length, count);
  });

  Deno.test(`${platform}: under serve, each caller is the platform's to accept and has plans of their own`, async () => {
    await using fixture = await start();
    await using server = await startServer(on(fixture));
    const url = `${server.url}/mcp`;
    for (const headers of [{}, fixture.stranger]) {
      const response = await fetch(url, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json", accept: "application/json, text/event-stream" },
        body: JSON.stringify({
          jsonrpc: "2.0",
          id: 1,
          method: "tools/call",
          params: { name: "query", arguments: { code: "1" } },
        }),
      });
      assert.equal(response.status, 401, await response.text());
    }
    await using first = await connect({ url, headers: fixture.callers[0] });
    await using second = await connect({ url, headers: fixture.callers[1] });
    const { plan } = await first.execute(script(fixture, fixture.remove));
    assert.match((await first.call("apply", { plan })).text, /held for approval/);
    assert.match((await second.call("apply", { plan })).text, /There is no plan/);
  });
}
