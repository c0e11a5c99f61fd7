import assert from "node:assert/strict";
import { join } from "node:path";
import { connect } from "./support/agent.ts";
import { makersDocuments, OPENAPI_DIR, testWith } from "./support/needs.ts";
import { basic, cli, startServer } from "./support/program.ts";
import { bodyText, documentOf, startApi } from "./support/small_api.ts";

const denied = () => Response.json({ error: "invalid_client" }, { status: 401 });
const secured = (paths, scheme, scopes = []) =>
  documentOf(paths, { components: { securitySchemes: { main: scheme } }, security: [{ main: scopes }] });
const clients = (tokenUrl) => ({ type: "oauth2", flows: { clientCredentials: { tokenUrl, scopes: {} } } });
const CLIENT = { MC8YP_CLIENT_ID: "line:7", MC8YP_CLIENT_SECRET: "a secret+of the client" };

function startIssuingApi(tokenUrl = "/oauth/token") {
  const state = { issued: 0, valid: undefined, life: 3600 };
  const document = secured({ "/me": { get: {} }, "/pumps": { get: {}, post: {} } }, clients(tokenUrl), [
    "read",
    "write",
  ]);
  const api = startApi(document, ({ path, headers }) => {
    const given = headers.get("authorization");
    if (path !== "/oauth/token") return state.valid && given === `Bearer ${state.valid}` ? { seen: given } : denied();
    if (given !== `Basic ${btoa("line%3A7:a+secret%2Bof+the+client")}`) return denied();
    return { access_token: state.valid = `issued-token-number-${++state.issued}`, expires_in: state.life };
  });
  return Object.assign(api, { state });
}

Deno.test("client credentials are exchanged once, and again when the token has ended", async () => {
  await using api = startIssuingApi();
  await using agent = await connect({ args: [...api.args, "--pre-approve", "/**"], env: CLIENT });
  const read = 'return Promise.all([1, 2, 3].map(async () => (await api.request({ path: "/pumps" })).seen))';
  assert.doesNotMatch(String(await agent.value(read)), /issued-token/);
  assert.equal(api.state.issued, 1);
  assert.equal(bodyText(api.requests[0]), "grant_type=client_credentials&scope=read+write");

  Object.assign(api.state, { valid: undefined, life: 1 });
  await agent.value('await api.request({ method: "POST", path: "/pumps" })');
  assert.equal(api.state.issued, 2);
  // The server would still take this token, so only its stated life can bring a new one.
  await agent.value('await new Promise((done) => setTimeout(done, 1000)); await api.request({ path: "/pumps" })');
  assert.ok(api.state.issued > 2);
});

Deno.test("a client's secret goes to another host only on the operator's word, and a wrong one is named", async () => {
  await using issuer = startIssuingApi();
  await using api = startApi(secured({ "/pumps": { get: {} } }, clients(`${issuer.url}/oauth/token`)));
  const run = (env) =>
    cli(["run", "-e", 'api.request({ path: "/pumps" })', ...api.args], { env: { ...CLIENT, ...env } });
  assert.match((await run()).stderr, /another host.*MC8YP_TOKEN_URL=/);
  assert.deepEqual(issuer.requests, []);
  const named = { MC8YP_TOKEN_URL: `${issuer.url}/oauth/token` };
  assert.equal((await run(named)).code, 0);
  assert.equal(api.requests.at(-1).headers.get("authorization"), "Bearer issued-token-number-1");
  const { code, stderr } = await run({ ...named, MC8YP_CLIENT_SECRET: "wrong" });
  assert.ok(code === 3 && /no token for the client line:7: 401, invalid_client/.test(stderr), stderr);
});

const status = async (server, headers, path = "/pumps") => {
  const response = await fetch(`${server.url}/api${path}`, { headers });
  await response.body.cancel();
  return response.status;
};

Deno.test("callers of serve can bring a client's id and secret", async () => {
  const document = secured({ "/me": { get: {} }, "/pumps": { get: {} } }, clients("/token"));
  await using api = startApi(document, ({ path, headers }) => {
    const expected = path === "/token" ? basic({ user: "a", password: "b" }) : "Bearer t";
    return headers.get("authorization") === expected ? { access_token: "t" } : denied();
  });
  await using server = await startServer({ args: api.args });
  assert.equal(await status(server, { authorization: basic({ user: "a", password: "b" }) }), 200);
  assert.equal(await status(server, { authorization: basic({ user: "a", password: "c" }) }), 401);
});

Deno.test("with no operation that says who is calling, serve and doctor check a token on a list", async () => {
  const list = { get: { parameters: [{ name: "offset", in: "query" }] } };
  const paths = { "/a": list, "/open": list, "/pumps": list, "/x": { get: { summary: "Acts" } } };
  await using api = startApi(secured(paths, { type: "apiKey", in: "header", name: "X-Key" }), ({ path, headers }) => {
    if (path === "/a") return new Response("", { status: 400 });
    return path === "/open" || headers.get("x-key") === "good" ? [] : denied();
  });
  const doctor = (MC8YP_TOKEN) => cli(["doctor", ...api.args], { env: { MC8YP_TOKEN } });
  assert.equal((await doctor("good")).code, 0);
  const wrong = await doctor("wrong");
  assert.ok(wrong.code === 3 && /FAILED +tenant .*GET \/pumps gave 401/.test(wrong.stdout), wrong.stdout);
  assert.doesNotMatch(wrong.stdout, /creds add/);

  const headers = ["--header", "X-Api-Version: 2", "--header", "X-Key: good"];
  await using server = await startServer({ args: [...api.args, ...headers] });
  assert.deepEqual([await status(server, {}), await status(server, { "x-key": "wrong" })], [401, 401]);
  assert.equal(await status(server, { authorization: "Bearer good" }), 200);
  assert.equal(api.requests.at(-1).headers.get("x-api-version"), "2");
  assert.match(server.stderr + server.stdout, /every caller, from --header: x-api-version\. Not sent.*x-key/);
  assert.ok(api.requests.every(({ path }) => path !== "/x"));
});

testWith(makersDocuments, "a token goes where each maker's document says, with its prefix", async () => {
  const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhIn0.c2ln";
  const cases = [
    ["thingsboard.json", "tb_abc", "x-authorization", "ApiKey tb_abc"],
    ["thingsboard.json", jwt, "x-authorization", `Bearer ${jwt}`],
    ["chirpstack.json", jwt, "grpc-metadata-authorization", `Bearer ${jwt}`],
    ["influxdb.yml", "abc==", "authorization", "Token abc=="],
    ["hawkbit.json", "abc", "authorization", "Bearer abc"],
  ];
  for (const [name, MC8YP_TOKEN, header, value] of cases) {
    await using api = startApi({}, ({ headers }) => headers.get(header) === value ? {} : denied());
    const args = ["doctor", ...api.args.slice(0, -1), join(OPENAPI_DIR, "real", name)];
    const { code, stdout } = await cli(args, { env: { MC8YP_TOKEN } });
    assert.ok(code === 0 && /ok +tenant/.test(stdout), `${name}: ${stdout}`);
  }
});
