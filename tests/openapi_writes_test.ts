import assert from "node:assert/strict";
import { approve, connect } from "./support/agent.ts";
import { bodyText, documentOf, integer, json, listOf, object, startApi, text } from "./support/small_api.ts";

const entityId = object({ id: text, entityType: text });
const device = object({
  id: entityId,
  firmwareId: entityId,
  name: text,
  label: text,
  version: integer,
  tags: listOf(text),
});
const post = (path, body) => `await api.request({ method: "POST", path: ${path}, body: ${body} })`;

Deno.test("a held answer has the declared shape, and later steps get the real values with their types", async (t) => {
  const answering = (schema) => ({ post: { responses: { 201: json(schema) } } });
  const paths = {
    "/devices": answering(device),
    "/counters": answering(object({ id: integer, "@odata.etag": text })),
    "/bulk": answering(listOf(object({ id: integer, name: text }))),
    "/form": { post: { requestBody: json({}, "application/x-www-form-urlencoded") } },
    "/use/{id}": { post: { parameters: [{ name: "n", in: "query" }] } },
  };
  const ANSWERS = {
    "/devices": '{"id":{"id":"a&b/c","entityType":"DEVICE"},"firmwareId":null,"name":"Pump","version":7}',
    "/counters": '{"id":9007199254740993,"@odata.etag":"W/\\"1\\""}',
    "/bulk": '[{"id":11},{"id":12}]',
  };
  await using api = startApi(
    documentOf(paths),
    ({ path }) => new Response(ANSWERS[path] ?? "{}", { status: 201, headers: { "content-type": "application/json" } }),
  );
  await using agent = await connect({ args: api.args, elicit: approve });
  let count = 0;
  // Each script is a new one, since a plan that repeats another is questioned.
  const made = () => `const made = ${post('"/devices"', `{ name: "Pump", run: ${++count} }`)};`;
  const last = () => [api.targets.at(-1), bodyText(api.requests.at(-1))];

  await t.step("the script sees each type, and its result shows no made-up number", async () => {
    const script =
      `${made()} console.log(made.version); return [typeof made.id.id, typeof made.version, made.name, made.version]`;
    const { all } = await agent.execute(script, { dryRun: true });
    assert.match(all, /string,number,Pump,"?new_mc8yp_/);
    assert.doesNotMatch(all, /\b8\d{15}\b/);
  });
  await t.step("in a path, a query, a text and an untyped body", async () => {
    const { all } = await agent.execute(`${made()}
      await api.request({ method: "POST", path: "/use/{id}", params: { id: made.id.id }, query: { n: made.version },
        body: { entity: made.id, versions: [made.version], text: String(made.version), note: \`v\${made.version}.\` } })`);
    assert.deepEqual(last(), [
      "/use/a%26b%2Fc?n=7",
      '{"entity":{"id":"a&b/c","entityType":"DEVICE"},"versions":[7],"text":"7","note":"v7."}',
    ], all);
  });
  await t.step("in a form, from a list, and with every digit", async () => {
    await agent.execute(`${made()} ${post('"/form"', "{ id: made.id.id, at: { v: made.version } }")}`);
    assert.equal(last()[1], "id=a%26b%2Fc&at=%7B%22v%22%3A7%7D");
    await agent.execute(`const all = ${post('"/bulk"', '[{ name: "a" }, { name: "b" }]')};
      const counter = ${post('"/counters"', "{}")};
      ${post('"/use/1"', '[all[1].id, counter.id, counter["@odata.etag"]]')}`);
    assert.equal(last()[1], '[12,9007199254740993,"W/\\"1\\""]');
  });
  await t.step("an answer that is sent on whole has only what the real one has", async () => {
    await agent.execute(`${made()} ${post('"/use/2"', '{ ...made, name: "Fan" }')}`);
    assert.deepEqual(JSON.parse(last()[1]), { ...JSON.parse(ANSWERS["/devices"]), name: "Fan" });
  });
  await t.step(
    "a value that the real answer lacks stops the step, and so does sum or read with a stand-in",
    async () => {
      assert.match(
        (await agent.execute(`${made()} ${post('"/use/3"', "{ to: made.label }")}`)).all,
        /step 1 gave no label/,
      );
      assert.match((await agent.execute(`${made()} ${post('"/use/3"', "[made.version + 1]")}`)).all, /worked out from/);
      assert.match(
        (await agent.execute(`${made()} await api.request({ path: "/use/" + made.version })`)).all,
        /stands in/,
      );
      assert.ok(api.targets.every((target) => !/^\/use\/(3|7|8\d+)/.test(target)));
    },
  );
  await t.step("a decision by a stand-in is told to the approver, and passing one on is not", async () => {
    const plan = async (script) => (await agent.execute(`${made()} ${script}`, { dryRun: true })).all;
    const WARNING = /Before step 2 the script read "version" in the answer to step 1/;
    assert.match(await plan(`if (made.version > 5) ${post('"/use/3"', "[made.version]")}`), WARNING);
    assert.match(await plan(post('"/use/3"', "[made.version % 2]")), WARNING);
    assert.match(await plan(post('"/use/3"', "[made.label.toUpperCase()]")), /text that was worked out from/);
    const skipping = `if (made.label === "open") ${post('"/use/3"', "{}")}`;
    assert.match(await plan(skipping), /After the last step the script read "label" .* the plan may lack steps/);
    for (const end of ["return made", "console.log(made)", "return `Made ${made.version}`"]) {
      assert.doesNotMatch(await plan(end), /made-up/);
    }
    const passing = `const { version } = made; ${
      post('"/use/3"', "{ ...made, a: made.label, b: made.id }")
    }; return version`;
    assert.doesNotMatch(await plan(passing), /made-up/);
  });
  await t.step("an answer that is not declared can be passed on, and its unknown fields cannot be read", async () => {
    const used = `const used = ${post('"/use/4"', "{ n: 4 }")};`;
    assert.match((await agent.execute(`${used} return used.state`)).all, /state is not known yet/);
    const passing = `${used} console.log(used); structuredClone(used); await files.save("used.csv", [used]);
      ${post('"/use/5"', "used")}; ${post('"/use/6"', "{ list: [used] }")}; ${post('"/form"', "used")}; return used`;
    const { all, plan } = await agent.execute(passing, { dryRun: true });
    assert.ok(plan, all);
  });
  await t.step("a saved file holds no made-up number, and so cannot be sent later", async () => {
    for (
      const [name, data] of [["v.csv", "[{ v: made.version }]"], ["v.json", "[made.version]"], [
        "v.txt",
        '"v" + made.version',
      ]]
    ) {
      await agent.execute(`${made()} await files.save("${name}", ${data})`);
      assert.match((await agent.execute(`files.ref("${name}")`)).text, /cannot be sent: it holds "new_.*version/);
    }
    assert.match(await agent.value('return JSON.parse(files.text("v.json"))[0]'), /^new_/);
  });
  await t.step("real data that looks like a stand-in goes as it is", async () => {
    const real = '{"n":8123456700000050,"text":"new_abcdef_1 8123456700000050"}';
    await agent.execute(`${made()} ${post('"/use/4"', real)}`);
    assert.equal(last()[1], real);
  });
});

function mergePatch(target, patch) {
  if (typeof patch !== "object" || Array.isArray(patch)) return patch;
  const entries = Object.entries(patch).map((
    [key, value],
  ) => [key, value === null ? null : mergePatch(target?.[key], value)]);
  return Object.fromEntries(
    Object.entries({ ...target, ...Object.fromEntries(entries) }).filter(([, value]) => value !== null),
  );
}

Deno.test("an update whose object can be read is undone", async (t) => {
  const fields = { id: text, name: text, note: text, version: integer, limits: { type: "object" } };
  const get = { responses: { 200: json(object(fields)) } };
  const taking = (type) => ({ requestBody: json(object({ ...fields, owner: text, pin: text }), type) });
  const paths = {
    "/things": { post: { summary: "Create or update a thing", ...taking() } },
    "/settings": { get, post: { summary: "Update the settings", requestBody: json(object(fields)) } },
    "/things/{id}": { get, put: taking(), patch: taking() },
    "/merged/{id}": { get, patch: taking("application/merge-patch+json") },
    "/stepped/{id}": { get, patch: { requestBody: json({}, "application/json-patch+json") } },
  };
  const START = { id: "1", name: "Pump", limits: { low: 1 }, owner: { id: "u1", login: "ada" } };
  let [thing, version] = [undefined, 0];
  await using api = startApi(documentOf(paths), (request) => {
    const { method, path } = request;
    const sent = method === "GET" ? undefined : JSON.parse(bodyText(request));
    if (sent?.version && sent.version !== version) return Response.json({ message: "Stale" }, { status: 409 });
    if (path.startsWith("/stepped")) { for (const { path, value } of sent ?? []) thing[path.slice(1)] = value; }
    else if (path.startsWith("/merged") && sent) thing = mergePatch(thing, sent);
    else if (sent) {
      thing = { ...method === "PATCH" ? thing : { id: "1", owner: thing.owner }, ...sent, version: undefined };
    }
    return { ...thing, version: sent ? ++version : version };
  });
  let meanwhile;
  const elicit = (question) => (meanwhile = void meanwhile?.(), approve(question));
  await using agent = await connect({ args: api.args, elicit });
  const state = () => JSON.parse(JSON.stringify(thing));
  async function changeAndUndo(method, path, body, edit) {
    thing = structuredClone(START);
    const { run, all } = await agent.execute(`const { owner, ...read } = await api.request({ path: "/things/1" });
      await api.request({ method: "${method}", path: "${path}", body: ${body} })`);
    assert.notDeepEqual(state(), START, all);
    Object.assign(thing, edit);
    return (await agent.execute(`api.undo("${run}")`)).all;
  }

  const updates = {
    "a PATCH": ["PATCH", "/things/1", '{ name: "Fan" }'],
    "a PUT with a version and a new field": ["PUT", "/things/1", '{ ...read, name: "Fan", note: "new" }'],
    "a PUT that cleared what it left out": ["PUT", "/things/1", '{ name: "Fan" }'],
    "a POST that updates": ["POST", "/things", '{ ...read, name: "Fan" }'],
    "a POST to settings": ["POST", "/settings", '{ ...read, name: "Fan" }'],
    "a merge patch that added keys": ["PATCH", "/merged/1", '{ note: "new", limits: { high: 9 } }'],
    "a JSON Patch": [
      "PATCH",
      "/stepped/1",
      '[{ op: "replace", path: "/name", value: "Fan" }, { op: "add", path: "/note", value: "new" }]',
    ],
  };
  for (const [name, update] of Object.entries(updates)) {
    await t.step(name, async () => {
      const said = await changeAndUndo(...update);
      assert.deepEqual(state(), START, said);
    });
  }
  await t.step(
    "not where the old value is unseen, could be named by either of two keys, or cannot be cleared",
    async () => {
      for (const body of ['{ pin: "1" }', '{ owner: "bob" }', '{ note: "new" }', "{ limits: { low: 1, high: 9 } }"]) {
        assert.match(await changeAndUndo("PATCH", "/things/1", body), /irreversible/, body);
      }
    },
  );
  await t.step("beside such a value the others go back, and undo names what stays", async () => {
    assert.match(await changeAndUndo("PATCH", "/things/1", '{ name: "Fan", note: "new" }'), /value of note stays/);
    assert.deepEqual(state(), { ...START, note: "new" });
  });
  const put = (fields) =>
    `await api.request({ method: "PUT", path: "/things/1", body: { id: "1", limits: { low: 1 }, ${fields} } });`;
  await t.step("a field that a colleague has filled is cleared by neither a PUT nor its undo", async () => {
    const said = await changeAndUndo("PUT", "/things/1", '{ ...read, name: "Fan" }', { note: "Bob's" });
    assert.equal(thing.note, "Bob's", said);
    assert.match(said, /note changed since/);
    thing = structuredClone(START);
    meanwhile = () => thing.note = "Bob's";
    assert.match((await agent.execute(put('name: "Valve"'))).all, /conflict[^]*also clear note/);
    assert.deepEqual(state(), { ...START, note: "Bob's" });
  });
  await t.step("but one that the run itself has filled is", async () => {
    for (const last of ['note: "b"', ""]) {
      thing = structuredClone(START);
      const { run, all } = await agent.execute(
        put('name: "A"') + put('name: "B", note: "a"') + put(`name: "C", ${last}`),
      );
      assert.equal(thing.name, "C", all);
      const said = await agent.execute(`api.undo("${run}")`);
      assert.deepEqual(state(), START, said.all);
    }
  });
  await t.step("what a PUT left out and the API kept is not sent back", async () => {
    const said = await changeAndUndo("PUT", "/things/1", '{ ...read, name: "Fan" }', { owner: { id: "u2" } });
    assert.deepEqual(state(), { ...START, owner: { id: "u2" } }, said);
  });
});

Deno.test("an update that does not answer with its object is undone, though the API has altered or replaced it", async () => {
  let thing = { id: "1", name: "Pump", updatedAt: "1" };
  const paths = {
    "/things/{id}": { get: {}, put: {} },
    "/rules": { post: { description: "Post a new rule or update an existing one" } },
    "/rule/{ruleID}": { get: {} },
  };
  await using api = startApi(documentOf(paths), (request) => {
    if (request.method === "GET") return request.path.endsWith(thing.id) ? thing : Response.json({}, { status: 404 });
    const { id, name } = JSON.parse(bodyText(request));
    if (id !== thing.id) return Response.json({}, { status: 404 });
    thing = { id, name: name.trim(), updatedAt: `${thing.updatedAt}1` };
    return request.method === "POST" ? { ruleID: thing.id += "0" } : new Response(null, { status: 204 });
  });
  await using agent = await connect({ args: api.args, elicit: approve });
  const { run } = await agent.execute(`const path = "/things/1";
    await api.request({ method: "PUT", path, body: { ...await api.request({ path }), name: "Fan " } })`);
  assert.equal(thing.name, "Fan");
  const { all } = await agent.execute(`api.undo("${run}")`);
  assert.equal(thing.name, "Pump", all);

  const replaced = await agent.execute(post('"/rules"', '{ id: "1", name: "Fan" }'));
  assert.match((await agent.execute(`api.undo("${replaced.run}")`)).all, /replaced 1 with 10 /);
  assert.deepEqual([thing.id, thing.name], ["100", "Pump"]);
});

Deno.test("what real servers do otherwise than their documents suggest", async (t) => {
  const records = listOf({ ...object({ name: text, changetype: text }), required: ["name", "changetype"] });
  const fields = object({
    name: text,
    port: integer,
    extra: text,
    url: text,
    note: text,
    kept: { ...text, "x-mc8yp-secret": false },
    seen: integer,
    records,
    rights: listOf(text),
  });
  const update = { requestBody: json(fields) };
  const paths = { "/things/{thing_id}": { get: { responses: { 200: json(fields) } }, patch: update, put: update } };
  let thing;
  await using api = startApi(documentOf(paths), (request) => {
    if (request.path !== `/things/${thing.id}`) return Response.json({}, { status: 404 });
    const { records, rights, ...sent } = request.method === "GET" ? {} : JSON.parse(bodyText(request));
    Object.assign(thing, sent, sent.name && { id: `${sent.name}.` });
    thing.records?.push(...(records ?? []).map(({ name }) => ({ name })));
    thing.rights?.push(...rights ?? []);
    if (thing.seen) thing.seen++;
    return JSON.parse(JSON.stringify(thing).replace(/secret-\d/g, "***"));
  });
  let question;
  await using agent = await connect({ args: api.args, elicit: ({ message }) => (question = message, approve()) });
  const write = (body, method = "PATCH") =>
    agent.execute(`const path = "/things/${thing.id}", read = await api.request({ path });
      await api.request({ method: "${method}", path, body: ${body} })`);
  const undo = async ({ run }) => (await agent.execute(`api.undo("${run}")`)).all;

  await t.step("the API's own mask is stored over a secret by neither an update nor its undo", async () => {
    const START = { id: "1", port: 80, extra: '{"api_key":"secret-1","site":"a"}', url: "amqp://a:secret-2@b/c" };
    thing = { ...START, note: '[x] Write "***"' };
    assert.match((await write("{ ...read, port: 81 }")).all, /extra, url holds what the API shows in a secret's place/);
    assert.match((await write(`{ extra: read.extra.replace('"a"', '"b"') }`)).all, /Leave it out/);
    await write("{ note: `${read.note}!` }");
    assert.deepEqual(thing, { ...START, note: '[x] Write "***"!' });

    const extra = '{"api_key":"secret-3"}';
    assert.match(await undo(await write(JSON.stringify({ port: 81, extra }))), /new value of extra stays/);
    assert.deepEqual([thing.port, thing.extra], [80, extra]);
    assert.match((await write("{ ...read, port: 82 }", "PUT")).all, /secret's place.* Give the real value/);
    const whole = await write(JSON.stringify({ ...thing, port: 83 }), "PUT");
    assert.match(await undo(whole), /cannot be undone/);
    assert.deepEqual([thing.port, thing.extra, thing.url], [83, extra, START.url]);
  });
  await t.step("unless the operator says that the API knows its mask again", async () => {
    thing = { id: "1", port: 80, kept: "***" };
    await undo(await write("{ ...read, port: 81 }", "PUT"));
    assert.deepEqual(api.requests.filter(({ method }) => method === "PUT").slice(-2).map(bodyText), [
      '{"id":"1","port":81,"kept":"***"}',
      '{"id":"1","port":80,"kept":"***"}',
    ]);
  });
  await t.step("undo leaves a number that moves by itself", async () => {
    thing = { id: "1", note: "a", seen: 1 };
    const said = await undo(await write('{ note: "b" }'));
    assert.equal(thing.note, "a", said);
  });
  await t.step("orders for single items are not taken for the new list", async () => {
    thing = { id: "1", records: [{ name: "a" }] };
    const { all } = await agent.execute(`for (const name of ["b", "c"]) {
      await api.request({ method: "PATCH", path: "/things/1", body: { records: [{ name, changetype: "REPLACE" }] } }) }`);
    assert.deepEqual(thing.records.map(({ name }) => name), ["a", "b", "c"], all);
    assert.match(question, /2 writes cannot be undone/);
    assert.doesNotMatch(question, /→/);
  });
  await t.step("a list that was added to, and not replaced, is not done", async () => {
    thing = { id: "1", rights: ["write"] };
    assert.match((await write('{ rights: ["read"] }')).all, /1 sent[^]*added to rights, and removed none/);
  });
  await t.step("undo follows an id that is made from the name", async () => {
    thing = { id: "pump.", name: "pump" };
    const said = await undo(await write('{ name: "fan" }', "PUT"));
    assert.deepEqual(thing, { id: "pump.", name: "pump" }, said);
  });
});
