import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { connect } from "./support/agent.ts";
import { busAt, keyringPrograms, startKeyring } from "./support/keyring.ts";
import { program, testWith } from "./support/needs.ts";
import { dc3Fixture } from "./support/platform_fixtures.ts";
import { cli, inTerminal, scratch } from "./support/program.ts";

const WHO = `(await cumulocity.request({ path: "/user/currentUser" })).userName`;

testWith([...keyringPrograms, program("script")], "logins are kept in a real Secret Service", async (t) => {
  await using keyring = await startKeyring();
  const { env } = keyring;
  await using a = await startTenant({ tenantId: "t100", devices: 8 });
  await using b = await startTenant({ tenantId: "t200", devices: 8 });
  await using c = await startTenant({ tenantId: "t300", devices: 8 });
  const listed = async () => {
    const rows = JSON.parse((await cli(["creds", "list", "--json"], { env })).stdout);
    return Object.fromEntries(rows.map(({ tenantUrl, ...row }) => [tenantUrl, row]));
  };

  await t.step("a wrong password exits with 3 and saves nothing", async () => {
    const { code, stderr } = await cli(["creds", "add", a.url, "--user", "admin"], { env, stdin: "not-the-one\n" });
    assert.equal(code, 3);
    assert.match(stderr, /did not accept the user name and password/);
    assert.deepEqual(await listed(), {});
  });

  await t.step("the prompt masks the password, and takes an address from a browser", async () => {
    const { user, password } = a.accounts.operator;
    const address = `${a.url.slice("http://".length)}/apps/cockpit/index.html#/`;
    const answers = [["address", address], ["User name", ` ${user} `], ["Password", password]];
    const { code, screen } = await inTerminal(["creds", "add"], answers, { env });
    assert.equal(code, 0, screen);
    assert.ok(!screen.includes(password), screen);
    assert.deepEqual(await listed(), { [a.url]: { tenantId: "t100", user } });
  });

  await t.step("a TOTP login asks for the code, and keeps a token that expires", async () => {
    const { user, password, code: oneTimeCode } = b.accounts.totp;
    const stdin = `\uFEFF${user}\r\n${password}\r\n${oneTimeCode()}\r\n`;
    const { code, stderr } = await cli(["creds", "add", b.url], { env, stdin });
    assert.equal(code, 0, stderr);
    assert.ok(Date.parse((await listed())[b.url].expires) > Date.now());
  });

  await using agent = await connect({ env });

  await t.step("list-credentials names the tenants and no secret", async () => {
    const { all } = await agent.call("list-credentials", {});
    for (const shown of [a.url, b.url, "t100", "t200"]) assert.ok(all.includes(shown), all);
    for (const secret of [a.accounts.operator.password, ...b.state.sessions.keys()]) assert.ok(!all.includes(secret));
  });

  await t.step("each tenant sees only its own login, and none stands in for another", async () => {
    const seenByA = a.requests.length;
    assert.equal((await agent.execute(WHO, { tenantUrl: `${b.url}/` })).text, "totp-user");
    assert.match(b.requests.at(-1).headers.get("authorization"), /^Bearer /);
    assert.match((await agent.execute(WHO)).text, /Several tenants are known/);
    assert.match((await agent.execute(WHO, { tenantUrl: c.url })).text, /There are no credentials for/);
    assert.equal((await cli(["run", "-e", WHO], { env: { ...env, C8Y_HOST: c.url } })).code, 3);
    assert.deepEqual([a.requests.length, c.requests.length], [seenByA, 0]);
  });

  await t.step("the other mc8yp's entry works, and goes by the address inside it", async () => {
    const login = { tenantUrl: `${c.url}/`, ...c.accounts.reader, tenantId: "t300" };
    const broken = JSON.stringify({ tenantUrl: "http://127.0.0.1:1", user: 7 });
    await keyring.put([[`${a.url}/`, JSON.stringify(login)], ["notes", "not JSON"], ["broken", broken]]);
    assert.equal((await cli(["run", "-e", WHO, "--url", c.url], { env })).stdout.trim(), "reader");
    const { code, stdout } = await cli(["doctor"], { env });
    assert.equal(code, 0, stdout);
    assert.match(stdout, /accepts operator of t100[^]*3 logins saved/);
  });

  await t.step("a DC3 login is saved without the documents, apart from Cumulocity's, and runs scripts", async () => {
    await using dc3 = dc3Fixture({ devices: 6 });
    const { url, plant: { accounts: { viewer } } } = dc3.server;
    const creds = (args, stdin) => cli(["creds", ...args, "--platform", "dc3"], { env, stdin });
    assert.equal((await creds(["add", url, "--user", viewer.user], "wrong\n")).code, 3);
    const added = await creds(["add"], `${url}/api/v3/\n${viewer.user}\n${viewer.password}\n`);
    assert.equal(added.code, 0, added.stderr);
    assert.ok(!(url in await listed()));
    const script = `(await dc3.paginate(${dc3.list}).toArray()).length`;
    const ran = await cli(["run", "-e", script, "--platform", "dc3", "--openapi", dc3.folder], { env });
    assert.equal(ran.stdout.trim(), "6", ran.stderr);
    assert.equal((await creds(["remove", url])).code, 0);
  });

  await t.step("remove forgets one login, however its address is spelt", async () => {
    assert.equal((await cli(["creds", "remove", `${c.url.toUpperCase()}/`], { env })).code, 0);
    assert.deepEqual(Object.keys(await listed()).sort(), [a.url, b.url].sort());
    const again = await cli(["creds", "remove", c.url], { env });
    assert.equal(again.code, 1);
    assert.match(again.stderr, /No login is saved for/);
  });
});

// Other systems always have a keyring, which is the developer's own.
const linux = { missing: Deno.build.os === "linux" ? undefined : "this is not Linux" };

testWith(linux, "with no keyring, the message says so and names the variables", async () => {
  using folder = scratch();
  for (const args of [["creds", "add", "127.0.0.1:1"], ["run", "-e", WHO]]) {
    const { code, stderr } = await cli(args, { env: busAt(folder.path) });
    assert.equal(code, args[0] === "run" ? 3 : 1);
    assert.match(stderr, /No keyring can be used here.*C8Y_HOST with C8Y_TOKEN/);
  }
});

Deno.test("a keyring that is turned off is not opened", async () => {
  const { code, stderr } = await cli(["creds", "list"]);
  assert.equal(code, 1);
  assert.match(stderr, /MC8YP_KEYRING=off.*C8Y_HOST/);
});

Deno.test("the C8Y variables work as people type them, and half a login is named", async () => {
  await using tenant = await startTenant({ devices: 8 });
  const { user, password } = tenant.accounts.reader;
  const body = new URLSearchParams({ grant_type: "PASSWORD", username: user, password });
  const { access_token } = await (await fetch(`${tenant.url}/tenant/oauth/token`, { method: "POST", body })).json();
  const run = (env) => cli(["run", "-e", WHO], { env });
  for (
    const env of [
      {
        C8Y_HOST: "",
        C8Y_URL: ` ${tenant.url.slice(7)}/\r`,
        C8Y_USERNAME: `t100/${user}\r`,
        C8Y_PASSWORD: `${password}\r`,
      },
      { C8Y_BASEURL: `${tenant.url.toUpperCase()}/apps/cockpit/#/`, C8Y_TOKEN: `Bearer ${access_token}\n` },
    ]
  ) {
    const { stdout, stderr } = await run(env);
    assert.equal(stdout.trim(), user, stderr);
  }
  const half = await run({ C8Y_HOST: tenant.url, C8Y_USER: user });
  assert.equal(half.code, 3);
  assert.match(half.stderr, /C8Y_USER is set, so set C8Y_PASSWORD/);
});
