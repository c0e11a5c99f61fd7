import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { bodyText, documentOf, integer, json, listOf, object, startApi, text } from "./support/small_api.ts";

const COLOR = { R: 100, G: 200 };
const [asList, asObject] = [{ schema: listOf(text) }, { schema: object({ R: integer, G: integer }) }];

/** The parameter `c`, its value, and what follows `/p/` or `?`. Most are from the standard's own table of styles. */
const PARAMETERS = [
  [{ in: "path", ...asList }, ["blue", "black"], "blue,black"],
  [{ in: "path", ...asObject }, COLOR, "R,100,G,200"],
  [{ in: "path", explode: true, ...asObject }, COLOR, "R=100,G=200"],
  [{ in: "path", style: "label" }, "blue", ".blue"],
  [{ in: "path", style: "label", ...asList }, ["blue", "black"], ".blue,black"],
  [{ in: "path", style: "label", explode: true, ...asObject }, COLOR, ".R=100.G=200"],
  [{ in: "path", style: "matrix" }, "blue", ";c=blue"],
  [{ in: "path", style: "matrix", ...asObject }, COLOR, ";c=R,100,G,200"],
  [{ in: "path", style: "matrix", explode: true, ...asList }, ["blue", "black"], ";c=blue;c=black"],
  [{ in: "path" }, "a;b,c/d", "a%3Bb%2Cc%2Fd"],
  [{ in: "query", ...asList }, ["blue", "black"], "c=blue&c=black"],
  [{ in: "query", ...asObject }, COLOR, "R=100&G=200"],
  [{ in: "query", explode: false, ...asObject }, COLOR, "c=R,100,G,200"],
  [{ in: "query", style: "spaceDelimited", ...asList }, ["blue", "black"], "c=blue%20black"],
  [{ in: "query", style: "pipeDelimited", ...asObject }, COLOR, "c=R%7C100%7CG%7C200"],
  [{ in: "query", style: "deepObject" }, { qty: { gte: 5 }, ids: ["a"] }, "c%5Bqty%5D%5Bgte%5D=5&c%5Bids%5D%5B0%5D=a"],
  [{ in: "query", ...json({ type: "object" }) }, { a: [1], b: null }, "c=%7B%22a%22%3A%5B1%5D%2C%22b%22%3Anull%7D"],
  [{ in: "query", ...json(text) }, "5", "c=%225%22"],
  [{ in: "query", allowReserved: true }, "a/b:c&d#e", "c=a/b:c%26d%23e"],
  [{ in: "query", allowEmptyValue: true }, "", "c="],
];

const FORM = "application/x-www-form-urlencoded";
const form = (type, properties, encoding) => ({ content: { [type]: { schema: object(properties), encoding } } });
const PATCHES = { content: { "application/json-patch+json": {}, "application/merge-patch+json": {} } };
const STEPS = [{ op: "remove", path: "/a" }];

/** The declared body, what the script gives, and the type and text that arrive. */
const BODIES = [
  [json(text), "Hall 1", "application/json", '"Hall 1"'],
  [json(text), "12", "application/json", '"12"'],
  [json(integer), "12", "application/json", "12"],
  [json(text, "text/plain"), "Hall 1", "text/plain", "Hall 1"],
  [PATCHES, { a: null }, "application/merge-patch+json", '{"a":null}'],
  [PATCHES, STEPS, "application/json-patch+json", JSON.stringify(STEPS)],
  [form(FORM, {}, { tags: { style: "deepObject" } }), { tags: { line: "2" } }, FORM, "tags%5Bline%5D=2"],
  [form(FORM, {}, { ids: { explode: false } }), { ids: [1, 2], all: [3, 4] }, FORM, "ids=1%2C2&all=3&all=4"],
  [{ content: { "multipart/form-data": {}, [FORM]: {} } }, { at: { x: 1 } }, FORM, "at=%7B%22x%22%3A1%7D"],
];

Deno.test("parameters and bodies go as the document declares, through a plan too", async (t) => {
  const post = (parameters, requestBody) => ({ post: { parameters, requestBody } });
  const pathOf = ({ in: place }, index) => `/p${index}${place === "path" ? "/{c}" : ""}`;
  const paths = {
    ...Object.fromEntries(PARAMETERS.map(([own], index) => [pathOf(own, index), post([{ name: "c", ...own }])])),
    ...Object.fromEntries(BODIES.map(([declared], index) => [`/b${index}`, post([], declared)])),
    "/headers": post([
      { name: "X-Ids", in: "header", ...asList },
      { name: "X-Color", in: "header", explode: true, ...asObject },
      ...["site", "session"].map((name) => ({ name, in: "cookie" })),
    ]),
    "/parts": post([], form("multipart/form-data", { tags: listOf(text) }, { image: { contentType: "image/png" } })),
    "/import": post([], json(object({ file: { type: "string", format: "binary" } }))),
    "/xml": post([], json({}, "application/xml")),
    "/steps": post([], json({}, "application/json-patch+json")),
    "/object": post([], json(object({}))),
  };
  const securitySchemes = {
    session: { type: "apiKey", in: "cookie", name: "session" },
    token: { type: "apiKey", in: "query", name: "token" },
    sudo: { type: "apiKey", in: "query", name: "sudo" },
  };
  await using api = startApi(documentOf(paths, { components: { securitySchemes } }));
  await using agent = await connect({ args: [...api.args, "--header", "Cookie: session=own"], elicit: approve });
  const send = async (call) => (await agent.execute(`api.request(${JSON.stringify({ method: "POST", ...call })})`)).all;
  const last = () => api.requests.at(-1);

  await t.step("each style of a path or query parameter", async () => {
    for (const [index, [own, c, expected]] of PARAMETERS.entries()) {
      const said = await send({ path: pathOf(own, index), [own.in === "path" ? "params" : "query"]: { c } });
      assert.equal(api.targets.at(-1), `/p${index}${own.in === "path" ? "/" : "?"}${expected}`, said);
    }
  });
  await t.step("each kind of body", async () => {
    for (const [index, [, body, ...expected]] of BODIES.entries()) {
      const said = await send({ path: `/b${index}`, body });
      assert.deepEqual(
        [last().path, last().headers.get("content-type"), bodyText(last())],
        [`/b${index}`, ...expected],
        said,
      );
    }
  });
  await t.step("headers, and cookies beside the credential's", async () => {
    await send({
      path: "/headers",
      headers: { "X-Ids": [1, 2], "X-Color": COLOR, cookie: { site: "Hall 1; admin=%" } },
    });
    assert.deepEqual(["x-ids", "x-color", "cookie"].map((name) => last().headers.get(name)), [
      "1,2",
      "R=100,G=200",
      "site=Hall%201%3B%20admin=%25; session=own",
    ]);
    assert.match((await agent.query('describe("POST /headers")')).text, /cookie\??: \{[^}]*site/);
  });
  await t.step("a multipart body's parts have their types, and a list is a part for each item", async () => {
    await send({
      path: "/parts",
      body: { tags: ["a", "b"], meta: { x: 1 }, image: { filename: 'a".png', data: "P" } },
    });
    const parts = await new Response(last().body, { headers: last().headers }).formData();
    assert.deepEqual([parts.getAll("tags"), parts.get("meta"), parts.get("image").type], [
      ["a", "b"],
      '{"x":1}',
      "image/png",
    ]);
    assert.match(bodyText(last()), /name="meta"\r\nContent-Type: application\/json\r\n[^]*filename="a%22.png"/);
  });
  await t.step("an upload that is declared as JSON with a binary field goes as multipart", async () => {
    await send({ path: "/import", body: { file: { $bytes: "UA==" } } });
    assert.match(last().headers.get("content-type"), /^multipart/);
  });
  await t.step("what cannot go as declared is refused", async () => {
    const before = api.requests.length;
    const refusals = [
      [{ path: "/xml", body: { a: 1 } }, /takes application\/xml/],
      [{ path: "/steps", body: { a: 1 } }, /a list of steps/],
      [{ path: "/object", body: "Hall 1" }, /takes a JSON object/],
      [{ path: "/p0/{c}", params: { c: ["a,b"] } }, /would be read as several/],
      [{ path: "/p0/{c}", params: { c: [] } }, /not empty/],
      [{ path: "/p8/{c}", params: { c: [] } }, /not empty/],
      [{ path: "/p15", query: { c: { qty: { gte: null } } } }, /empty or undefined/],
      [{ path: "/p11", query: { c: { _method: "DELETE" } } }, /would replace the method/],
      [{ path: "/headers", headers: { cookie: "other=1" } }, /"other" cannot be set/],
      [{ path: "/headers", headers: { cookie: { session: "else" } } }, /one of the API's credentials/],
      [{ method: "GET", path: "/headers", query: { sudo: "root" } }, /one of the API's credentials/],
    ];
    for (const [call, reason] of refusals) assert.match(await send(call), reason);
    assert.equal(api.requests.length, before);
  });
});

Deno.test("secrets in answers are guarded", async (t) => {
  const schema = object({
    name: text,
    securityToken: text,
    pin: { format: "password" },
    pushToken: { "x-mc8yp-secret": false },
  });
  const answer = { responses: { 200: json(schema) } };
  const paths = {
    "/targets/{id}": { get: answer, put: { ...answer, requestBody: json(schema) } },
    "/targets": { get: { parameters: [{ name: "pageToken", in: "query" }] } },
    "/runners/registration-token": { get: {}, post: {} },
    "/devices/{id}/credentials": { get: {} },
    "/design/tokens": { get: { "x-mc8yp-secret": false } },
    "/secrets/{name}": { put: {} },
  };
  let stored = { name: "Pump", securityToken: 'real "one"', pin: "1234", pushToken: "open" };
  await using api = startApi(documentOf(paths), (request) => {
    if (request.method === "PUT" && request.body.length) stored = JSON.parse(bodyText(request));
    if (request.path === "/export") return { ...stored, filler: "x".repeat(2 ** 21) };
    if (request.path !== "/targets") return request.path.startsWith("/targets") ? stored : { token: "whole" };
    return request.query.size ? { items: [] } : { items: [{ auth: { api_key: "real" } }], nextPageToken: "2" };
  });
  await using agent = await connect({ args: [...api.args, "--allow-secrets", "GET:/targets/2"], elicit: approve });
  const request = async (call) => (await agent.execute(`api.request(${JSON.stringify(call)})`)).all;

  await t.step(
    "a call that is plainly for a secret needs --allow-secrets, unless the operator says that it is none",
    async () => {
      for (const path of ["/runners/registration-token", "/devices/1/credentials", "/undocumented/api-keys"]) {
        assert.match(await request({ path }), /blocked[^]*--allow-secrets/);
      }
      assert.match(
        await request({ method: "POST", path: "/runners/registration-token" }),
        /blocked[^]*--allow-secrets/,
      );
      assert.deepEqual(api.requests, []);
      assert.match(await request({ path: "/design/tokens" }), /token: whole/);
      assert.doesNotMatch(await request({ method: "PUT", path: "/secrets/a" }), /blocked/);
    },
  );
  await t.step("a secret field of an ordinary answer is masked, and a page's token is not", async () => {
    const { name, securityToken, pin, pushToken } = await agent.value('return api.request({ path: "/targets/1" })');
    assert.deepEqual([name, pushToken, pin], ["Pump", "open", securityToken]);
    assert.match(pin, /^\[.*\]$/);
    assert.deepEqual(await agent.value('return api.paginate({ path: "/targets" }).toArray()'), [{
      auth: { api_key: pin },
    }]);
    assert.match(await request({ path: "/targets/1" }), /--allow-secrets/);
    assert.deepEqual(await agent.value('return api.request({ path: "/targets/2" })'), stored);
  });
  await t.step("it cannot be had in another form, or by way of a file", async () => {
    const saving = 'await api.request({ path: "/export", saveAs: "a.json" }); return files.text("a.json").slice(0, 99)';
    assert.match(await agent.value(saving), /"securityToken":"\[redacted/);
    for (const headers of [{ range: "bytes=30-" }, { accept: "application/json;q=0.1, application/xml" }]) {
      assert.match(await request({ path: "/targets/1", headers }), /blocked[^]*--allow-secrets/);
    }
  });
  await t.step("sending the object back keeps the secret, and copying it elsewhere is refused", async () => {
    const put = (change) =>
      agent.execute(`const target = await api.request({ path: "/targets/1" });
        return api.request({ method: "PUT", path: "/targets/1", body: { ...target, ${change} } })`);
    const { all, run } = await put('name: "Fan"');
    assert.deepEqual(stored, { name: "Fan", securityToken: 'real "one"', pin: "1234", pushToken: "open" }, all);
    assert.doesNotMatch(all + (await agent.execute(`result("${/plan_\w+/.exec(all)}")`)).all, /1234|real/);
    assert.ok((await put("name: target.pin")).isError);
    await agent.execute(`api.undo("${run}")`);
    assert.deepEqual(stored, { name: "Pump", securityToken: 'real "one"', pin: "1234", pushToken: "open" });
  });
});
