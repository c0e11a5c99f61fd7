import assert from "node:assert/strict";
import { join } from "node:path";
import { startTenant } from "../src/simulator/mod.ts";
import { writesTo } from "./support/agent.ts";
import { program, testWith } from "./support/needs.ts";
import { consentAt, statusWith } from "./support/oauth.ts";
import { cli, inTerminal, scratch, spawn, startServer, until } from "./support/program.ts";

Deno.test("the command line is a client of the gateway", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--oauth"] });
  using folder = scratch();
  const home = folder.path;
  const file = join(home, "tokens.json");
  const mc8yp = async (code, args, options) => {
    const result = await cli(args, { home, ...options });
    assert.equal(result.code, code, result.stdout + result.stderr);
    return result;
  };
  const saved = (all = JSON.parse(Deno.readTextFileSync(file))) => all[server.url]?.[`${server.url}/mcp`];
  const alter = (fields) => {
    const all = JSON.parse(Deno.readTextFileSync(file));
    Object.assign(saved(all), fields);
    Deno.writeTextFileSync(file, JSON.stringify(all));
  };
  async function logIn(change = () => {}) {
    await using running = spawn(["auth", "login", "--oauth", "--no-browser"], { home });
    const [address] = await until(() =>
      /http\S+authorize\S+(?=\n)/.exec(running.stderr) ?? (running.code && assert.fail(running.stderr))
    );
    const back = await consentAt(address, tenant.accounts.admin);
    change(back);
    await (await fetch(back)).text();
    return { code: await running.ended, stderr: running.stderr };
  }
  const [alarm] = tenant.state.alarms.values();

  await t.step("takes the address as it is typed, and exits 3 without a login", async () => {
    await mc8yp(1, ["config", "set", "gateway", "http://gateway.example"]);
    await mc8yp(0, ["config", "set", "gateway", `${new URL(server.url).host}/mcp/`]);
    assert.match((await mc8yp(3, ["tools", "list"])).stderr, /auth login --oauth/);
  });

  await t.step("refuses a code from another issuer, and keeps a good login privately", async () => {
    const mixed = await logIn((back) => back.searchParams.set("iss", `${server.url}/other`));
    assert.deepEqual([mixed.code, /"iss"/.test(mixed.stderr)], [3, true]);
    const { code, stderr } = await logIn();
    assert.equal(code, 0, stderr);
    if (Deno.build.os !== "windows") assert.equal(Deno.statSync(file).mode & 0o777, 0o600);
    const { stdout } = await mc8yp(0, ["auth", "status"]);
    assert.ok(JSON.parse(stdout).scopes.includes("mcp:tools:call:high") && !stdout.includes(saved().accessToken));
  });

  await t.step("calls tools, with 1 for a tool's error and for a held write", async () => {
    const call = (code, script, flags = []) =>
      mc8yp(code, ["tools", "call", "execute", "--args", "-", ...flags], {
        stdin: `\uFEFF${JSON.stringify({ code: script })}`,
      })
        .then(({ stdout }) => JSON.parse(stdout));
    assert.equal((await call(0, "6 * 7")).content[0].text, "42");
    const write =
      `cumulocity.request({ method: "PUT", path: "/alarm/alarms/${alarm.id}", body: { status: "CLEARED" } })`;
    assert.match((await call(1, write)).held, /^plan_/);
    assert.match((await call(1, write, ["--read-only"])).content[0].text, /^Request blocked/);
    assert.deepEqual(writesTo(tenant), []);
  });

  await t.step("a file of arguments keeps its letters, or is refused for its encoding", async () => {
    using folder = scratch();
    const [path, text] = [join(folder.path, "args.json"), JSON.stringify({ code: "'Größe'" })];
    const call = (code) => mc8yp(code, ["tools", "call", "execute", "--args", `@${path}`]);
    Deno.writeTextFileSync(path, text);
    assert.equal(JSON.parse((await call(0)).stdout).content[0].text, "Größe");
    Deno.writeFileSync(path, Uint8Array.from(text, (letter) => letter.charCodeAt(0)));
    assert.match((await call(1)).stderr, /not UTF-8 text; save it as UTF-8/);
  });

  await t.step("sends REST requests with the same login", async () => {
    const path = `/alarm/alarms/${alarm.id}`;
    assert.equal(JSON.parse((await mc8yp(0, ["api", "get", path])).stdout).id, alarm.id);
    const held = await mc8yp(1, ["api", "PUT", path, "--body", '{"status":"CLEARED"}']);
    assert.equal(JSON.parse(held.stdout).plan.status, "pending");
    assert.match((await mc8yp(1, ["api", "GET", "/alarm/alarms/999999999"])).stderr, /failed with 404/);
    assert.match((await mc8yp(1, ["api", "DELETE", `${path}/..`])).stderr, /give a platform path/);
  });

  await t.step("commands that run at once refresh silently, and only once", async () => {
    const { refreshToken } = saved();
    alter({ expiresAt: 0 });
    await Promise.all([1, 2, 3].map(() => mc8yp(0, ["api", "GET", "/alarm/alarms"])));
    assert.notEqual(saved().refreshToken, refreshToken);
    alter({ accessToken: "no.longer.good" });
    assert.equal(JSON.parse((await mc8yp(0, ["tools", "list"])).stdout)[0].name, "query");
  });

  await t.step("logout revokes the grant", async () => {
    const { accessToken } = saved();
    await mc8yp(0, ["auth", "logout"]);
    assert.deepEqual([saved(), await statusWith(server.url, accessToken)], [undefined, 401]);
    await mc8yp(3, ["auth", "status"]);
  });

  await t.step("a client logs in with its id and secret, and renews by itself", async () => {
    const added = await mc8yp(0, ["clients", "add", "nightly", "--json"], { tenant, home: server.home });
    const { client_id, client_secret } = JSON.parse(added.stdout);
    const login = ["auth", "login", "--oauth", "--client-id", client_id];
    await mc8yp(3, [...login, "--client-secret", "wrong"]);
    await mc8yp(0, login, { stdin: `${client_secret}\r\n` });
    alter({ expiresAt: 0, accessToken: "ended" });
    await mc8yp(0, ["api", "GET", "/alarm/alarms"]);
  });

  await t.step("exits 2 when the gateway is gone", async () => {
    await server.stop();
    await mc8yp(2, ["tools", "list"]);
  });
});

testWith(program("script"), "a terminal gets tables, from a server without OAuth too", async () => {
  await using server = await startServer({ args: ["--demo"] });
  const { home } = server;
  await cli(["config", "set", "gateway", server.url], { home });
  assert.match((await inTerminal(["tools", "list"], [], { home })).screen, /NAME +DOES +DESCRIPTION\s+query +reads/);
  const { screen } = await inTerminal(["api", "GET", "/alarm/alarms?pageSize=2"], [], { home });
  assert.match(screen, /^id +\w+ .*\r\n\d+ .*\r\n\d+ .*\r\n[^]*next: /m);
});
