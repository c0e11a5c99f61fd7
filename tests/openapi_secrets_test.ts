/** Secrets in the forms in which real APIs give them. */
import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { cli, startServer } from "./support/program.ts";
import { bodyText, documentOf, json, listOf, object, startApi, text } from "./support/small_api.ts";

const typed = (type, body) => new Response(body, { headers: { "content-type": type } });
const MARKED = object({
  pin: { type: "integer", format: "password" },
  vault: { "x-sensitive": true },
  key: { ...text, description: "The Base64 encoded secret key, empty when listing keys" },
  b: { ...text, description: "The name of the secret key" },
});

/** Each has the secret 4711, and the word "open" that must stay. */
const ANSWERS = {
  "a header's value": { authorization_header: "Bearer 4711", authorizationUri: "open" },
  "cloud keys": { serviceAccountKey: "4711", connectionString: "4711", credentialsFile: "4711", keyName: "open" },
  "a list": { apiKeys: ["4711", "a4711"], tags: ["open"] },
  "a marked number and object": { pin: 4711, vault: { a: [{ b: "4711" }], c: "4711" }, b: "open" },
  "marked by its description": { key: "4711", b: "open" },
  "keys by their cipher": [{ key: "fernet_key", value: "4711" }, { hmacKey: "4711", sortKey: "open" }],
  "a name and a value": [{ key: "mqttPassword", at: {}, value: "4711" }, { key: "door", value: "open" }],
  "a value and a name": [{ value: "4711", name: "DB_PASSWORD" }, { value: "open" }],
  "an address": { url: "amqps://open:4711@broker.example/a", password: "" },
  "a value under its name": { "gatewaytoken.key": { value: "4711" }, mode: { value: "open" } },
  "radio and SNMP keys": { mcNwkSKey: "4711", community: "4711", communityName: "open" },
  "a link": { authUrl: "otpauth://totp/a?issuer=open&secret=4711", next: "/a?pageToken=open" },
  "a configuration in a text": { value: 'url = "open"\npassword = "a 4711"\n', b: '{"apiKey":"4711"}' },
  "commands in a text": ["run -e EDGE_SECRET=4711 open", "cli --token 4711", "curl -H 'Authorization: Bearer 4711'"],
  "inside another value": {
    a: "command = 'login password=\"4711\" open'",
    b: "OPTS=A,API_TOKEN=4711",
    c: "/in?to=/a?token=4711",
    key: "API_TOKEN=4711",
  },
  "other forms in a text": ["url=open\ndb.password=4711", "CONNECTION_STRING=4711", 'password = "$2a$4711"'],
  "without quotes in a text": [
    "open the panel with password: 4711, then wait",
    "user=open password=4711",
    "Server=open,Pwd=4711",
    "user:open password:4711",
    "[mqtt]\npassword = a 4711\nmode = open",
  ],
  "called a pass": { pass: "4711", ftpPass: "4711", a: "PASS=4711", b: "FTP_PASS: 4711", lowPass: "open" },
  "after a colon alone": ["open token:4711", "apiKey:a4711"],
  "in a connection string": ["Password=a 4711;Server=b", "Server=b; Pwd=a 4711;Mode=open", "Server=b;Password=a 4711"],
  "on the next line": ["password:\n  two 4711\nmode: open", "Your token:\r\n4711\r\n"],
  "YAML in a text": { a: "mqtt:\n  password: two 4711\n  apiKey: |\n    4711\n    4711\n  mode: open\n" },
  "in an element's text": typed("text/xml", "<a><b>login password=4711</b><c>open</c></a>"),
  "in a YAML value": typed("application/yaml", "run: login --password 4711\nmode: open"),
  "a password with an at sign": { url: "amqp://open:a@4711@broker.example/a" },
  "values in a list under their name": { apiKeys: [{ name: "open", value: "4711" }] },
  // Either would outlast the call's time limit if each repeat began a new search to the end.
  "before a key's repeated heading": { b: "open", token: "4711", a: `-----BEGIN ${"PRIVATE KEY".repeat(3e5)}` },
  "before unclosed character data": typed("text/xml", `open<token>4711</token>${"<a><![CDATA[".repeat(3e5)}`),
  "a private key in a text": { pem: "open\n-----BEGIN EC PRIVATE KEY-----\n4711\n-----END EC PRIVATE KEY-----" },
  "TOML": typed("application/toml", 'token = "4711"\nurl = "open"'),
  "after a long text": { a: "open", password: "\n".repeat(5e6) + "4711" },
  "an escaped name": typed("application/json", '{"pass\\u0077ord":"4711","a":"open"}'),
  "JSON under another type": typed("text/plain", '{"token":"4711","a":"open"}'),
  "XML": typed("application/xml", `<a token='4711' b="open"><x:password c="d">4711</x:password></a>`),
  "XML with character data": typed("text/xml", "<a>open<secret><![CDATA[<4711]]></secret></a>"),
  "YAML": typed("application/yaml", "- password: 4711\n  privateKey: |\n    4711\n\n    4711\n  a: open\n"),
  "a form": typed("application/x-www-form-urlencoded", "access_token=4711&a=open"),
};

Deno.test("a secret is masked in any form that names it", async (t) => {
  const answers = Object.entries(ANSWERS);
  const paths = Object.fromEntries(answers.map(([name], index) => [
    `/a${index}`,
    { get: /marked|JSON/.test(name) ? { responses: { 200: json(MARKED) } } : {} },
  ]));
  paths["/table"] = { get: { responses: { 200: json(object({ password: text }), "text/csv") } } };
  const settings = json(listOf(object({ key: text, value: text }))).content;
  paths["/config"] = { get: { responses: { 200: { content: { ...settings, "text/plain": { schema: text } } } } } };
  paths["/users/{id}/activationLink"] = { get: {} };
  paths["/configs/{keyName}"] = { get: {} };
  paths["/connectivity"] = { get: { summary: "Get commands to publish device telemetry (getCommands)" } };
  paths["/qr"] = { get: { summary: "Get User Token" } };
  const SAYINGS = {
    acts: [
      { summary: "Restart device" },
      { summary: "Set device status" },
      { operationId: "deleteAlarm" },
      { summary: "handleMailOAuth2Callback" },
      { summary: "Valve", description: "Opens the valve." },
      { summary: "Get a message", description: "Returns the message and marks it as read." },
      { summary: "Get the counter", description: "Use with care. This also resets the counter." },
    ],
    reads: [
      { summary: "Update history" },
      { summary: "Set of tags" },
      { description: "Creates a report of the shift" },
      { summary: "Open alarms" },
      { summary: "Get user by token" },
      { summary: "List commands" },
      { summary: "Sync", description: "Returns the last one." },
      { summary: "List views", description: "Views limit exposure, and you can assign them to customers." },
    ],
  };
  for (const [kind, all] of Object.entries(SAYINGS)) all.forEach((get, index) => paths[`/${kind}${index}`] = { get });
  paths["/dashboards/{action}"] = { get: { summary: "Report action of User" } };
  const PROSE = {
    body: 'Your password: ask Ann. Set TOKEN=$TOKEN and key = "7"',
    help: "Use the --token flag, or USE_TOKEN=false. INVALID_TOKEN: The login has ended",
    hint: "It begins with -----BEGIN PRIVATE KEY----- and is in the safe",
    href: "/reset?token={token}",
    code: "if (token == 1) token = getToken();",
    scope: "arn:aws:secret:pump-1 token:create http://token:8080",
    rules: "password:\n  minLength: 8\nEnter the token:\nThen press Start",
    log: "--- PASS: TestPump\nLOW_PASS=50",
    tokenCount: "3",
  };
  paths["/vault/{path}"] = { get: { "x-mc8yp-secret": true } };
  paths["/files/{path}"] = { get: { "x-mc8yp-exclude": true } };
  await using api = startApi(
    documentOf(paths),
    ({ path }) =>
      path === "/large"
        ? typed("text/xml", `<a><token>4711</token>${" ".repeat(2 ** 21)}</a>`)
        : path === "/clash"
        ? Response.json({ password: "is too short", present: { token: "sesame" } }, { status: 409 })
        : answers[path.slice(2)]?.[1] ?? PROSE,
  );
  await using agent = await connect({ args: api.args });
  const read = async (path) => (await agent.execute(`api.request({ path: "${path}" })`)).all;
  for (const [index, [name]] of answers.entries()) {
    await t.step(name, async () => {
      const said = await read(`/a${index}`);
      assert.ok(!said.includes("4711") && /open[^]*are masked/.test(said), said);
    });
  }
  await t.step("in an error too, where it is not a remark on the field", async () => {
    const body = await agent.value('return api.request({ path: "/clash" }).catch((error) => error.body)');
    assert.deepEqual(body, { password: "is too short", present: { token: "[redacted credential]" } });
  });
  await t.step("also on its way to a file", async () => {
    const saving = 'await api.request({ path: "/large", saveAs: "a.xml" }); return files.text("a.xml").slice(0, 99)';
    assert.match(await agent.value(saving), /^<a><token>\[redacted/);
  });
  await t.step("a call is refused where it cannot be, and a slash in a last parameter is no way round", async () => {
    for (
      const path of [
        "/table",
        "/users/1/activationLink",
        "/vault/a/b",
        "/files/a/b",
        "/connectivity",
        "/qr",
        "/configs/a.token",
      ]
    ) {
      assert.match(await read(path), /^Request blocked/, path);
    }
    const asText = await agent.execute('api.request({ path: "/config", headers: { accept: "text/plain" } })');
    assert.match(asText.all, /^Request blocked/);
    // What curl and fetch send by default.
    assert.deepEqual(await agent.value('return api.request({ path: "/config", headers: { accept: "*/*" } })'), PROSE);
    assert.match(api.requests.at(-1).headers.get("accept"), /^application\/json/);
  });
  await t.step("a GET that says that it acts waits for approval, and a plain read comes whole", async () => {
    const pathsOf = (kind) => SAYINGS[kind].map((_, index) => `/${kind}${index}`);
    for (const path of [...pathsOf("acts"), "/dashboards/star"]) {
      assert.match(await read(path), /NOT DONE/, path);
      assert.ok(!api.targets.includes(path), path);
    }
    for (const path of [...pathsOf("reads"), "/configs/mode", "/config"]) {
      assert.deepEqual(await agent.value(`return api.request({ path: "${path}" })`), PROSE, path);
    }
  });
});

Deno.test("a masked secret in a list goes back to its own item, or not at all", async () => {
  const START = { users: ["a", "b", "c"].map((name) => ({ name, password: `of ${name}` })) };
  let stored;
  const asForm = { requestBody: json({}, "application/x-www-form-urlencoded") };
  await using api = startApi(
    documentOf({ "/broker": { get: {}, put: {}, post: asForm } }),
    (request) => request.method === "PUT" ? stored = JSON.parse(bodyText(request)) : stored,
  );
  await using agent = await connect({ args: api.args, elicit: approve });
  async function put(users) {
    stored = START;
    await agent.execute(`const { users } = await api.request({ path: "/broker" });
      await api.request({ method: "PUT", path: "/broker", body: { users: ${users} } })`);
    return stored.users;
  }
  assert.deepEqual(await put("users.slice(1)"), START.users.slice(1));
  assert.deepEqual(
    await put("users.toReversed().map((user) => ({ ...user, on: true }))"),
    START.users.toReversed().map((user) => ({ ...user, on: true })),
  );
  assert.deepEqual(await put('[{ ...users[1], name: "d" }]'), START.users);
  const { all } = await agent.execute(`const { users } = await api.request({ path: "/broker" });
    await api.request({ method: "POST", path: "/broker", body: users[0] })`);
  assert.match(all, /it would store the text/);
  for (
    const body of [
      "{ content: btoa(text) }",
      '{ content: btoa(" " + text) }',
      '{ content: btoa("  " + text) }',
      "{ url: new URL(`amqp://a:${users[0].password}@b`).href }",
      "new TextEncoder().encode(text)",
      '{ file: { filename: "a.json", data: text } }',
      'files.ref((await files.save("a.json", text)).name)',
    ]
  ) {
    const { all } = await agent.execute(`const { users } = await api.request({ path: "/broker" });
      const text = JSON.stringify(users);
      await api.request({ method: "POST", path: "/restore", body: ${body} })`);
    assert.match(all, /would store the text/, body);
  }
  assert.ok(api.requests.every(({ method }) => method !== "POST"));
});

Deno.test("a key in the query string is sent, and never shown", async () => {
  const KEY = "a+key/of-sixteen=";
  const parameters = [{ name: "key", in: "query", required: true }, { name: "page", in: "query" }];
  const document = documentOf({ "/me": { get: {} }, "/pumps": { get: { parameters } }, "/old": { get: {} } }, {
    components: { securitySchemes: { main: { type: "apiKey", in: "query", name: "key" } } },
  });
  await using api = startApi(document, ({ path, query }) => {
    if (String(query.getAll("key")) !== KEY) return Response.json({}, { status: 401 });
    if (path === "/old") return new Response("", { status: 301, headers: { location: `/me?${query}` } });
    const next = query.has("page") ? null : `/pumps?page=2&${query}`;
    return { items: [query.get("page")], next, self: api.targets.at(-1) };
  });
  const env = { MC8YP_TOKEN: KEY };
  await using agent = await connect({ args: api.args, env });
  assert.deepEqual(await agent.value('return api.paginate({ path: "/pumps" }).toArray()'), [null, "2"]);
  const shown = await agent.execute('api.request({ path: "/old", as: "response" })');
  assert.ok(!shown.isError && !shown.all.includes("sixteen"), shown.all);
  await agent.value('return api.request({ path: "/pumps", query: { key: "another" } })');
  const { stdout } = await cli(["audit", "--json", ...api.args], { env, home: agent.home });
  assert.ok(stdout.includes("/old") && !stdout.includes("sixteen"), stdout);

  await using server = await startServer({ args: api.args });
  for (const [token, status] of [[KEY, 200], ["wrong", 401]]) {
    const response = await fetch(`${server.url}/api/pumps`, { headers: { authorization: `Bearer ${token}` } });
    assert.doesNotMatch(await response.text(), /sixteen/);
    assert.equal(response.status, status);
  }
});
