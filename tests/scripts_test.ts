import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { officialDocuments, testWith } from "./support/needs.ts";
import { cli, scratch } from "./support/program.ts";

const FORMS = [
  "async () => 4",
  "async () => { return 4 };",
  "() => 4 // the answer",
  "async function () { return 4 }",
  "function() { return 4 };",
  "async function main() { return 4 }",
  "async function main() { return 4 }\nmain()",
  "async function main() { return two() * 2 }\nfunction two() { return 2 }",
  "const two = () => 2\nconst run = async () => two() * 2",
  "const two = 2;\nasync () => two * 2",
  "function two() { return 2 }\nasync function () { return two() * 2 }",
  "(async () => { return 4 })();",
  "await (async () => 4)()",
  "export default async function () { return 4 }",
  "export const two = 2;\nexport default async () => two * two;",
  "export async function main() { return 4 }",
  "// count() gives the number\nasync function count() { return Math.max(4) }",
  "function getdomain() { return 4 }\nasync function main(n = 1) { 'main() started'; return getdomain() * n }\nexport { main }",
  "async function request() { return typeof cumulocity.request === 'function' && 4 }",
  "const [v, lo, hi] = [1, 0, 2]; [v < hi, v > (lo)].length * 2",
  "2 + 2",
  "1, 4",
  "const n = await Promise.resolve(2)\nn * 2 /* done */",
  "if (true) { return 4 }",
  "return twice(2)\nfunction twice(n) { return n * 2 }",
  "const n: number = 2; return n * 2;",
  "interface P { n: number }\nconst p = { n: 4 } as P\np.n!",
  "new Set<string>(['a', 'b', 'c', 'd']).size",
  "enum Level { High = 4 }\nreturn Level.High",
  "async (): Promise<number> => 4",
  "```js\nasync () => 4\n```",
  "  ```TypeScript\r\nconst n: number = 2;\r\nreturn n * 2;\r\n```\r\n",
  "```\nreturn `${4}`\n```",
  "```js return 4```",
  "\uFEFFreturn 4",
  "#!/usr/bin/env mc8yp\nreturn 4",
  "'use strict';\nreturn 4",
];

Deno.test("scripts run as models write them", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--allow-writes"] });

  await t.step("every form gives its value", async () => {
    for (const code of FORMS) assert.equal((await agent.execute(code)).all, "4", code);
    assert.equal((await agent.query("{ a: 1, b: [2] }")).text, '{"a":1,"b":[2]}');
    assert.equal((await agent.query("{ const a = 3; return a }")).text, "3");
  });

  await t.step("a function that the script calls is not called again", async () => {
    const forms = [
      "main();",
      "await main(); console.log('end')",
      "const value = await main();",
      "main().then(() => 1)",
    ];
    for (const form of forms) {
      for (
        const code of [
          `async function main() { console.log("ran") }\n${form}`,
          `${form}\nasync function main() { console.log("ran") }`,
        ]
      ) {
        assert.equal((await agent.execute(code)).all.match(/^ran$/gm).length, 1, code);
      }
    }
  });

  await t.step("errors point at the submitted line", async () => {
    const cases = [
      ["```ts\ntype A = {\n  a: 1 }\nconst x: A = null;\nx.a\n```", /^TypeError.*\n +at line 5: x\.a$/],
      ["async () => {\r\n  await 1;\r\n  throw new Error('no')\r\n}", /^no\n +at line 3/],
      [
        "1;\nawait cumulocity.request({ path: '/alarm/alarms/9' })",
        /^Cumulocity request failed with 404.*\n +at line 2/,
      ],
      ["enum A { B }\nconst x = null;\nx.a;\nreturn A.B", /^TypeError[^\n]*$/],
      ["let a;\nlet a;", /^SyntaxError.*\n +at line 2/],
      ["\nimport fs from 'node:fs'", /cannot import.*\n +at line 2/],
      ["fetch('/x')", /fetch is not defined[^]*cumulocity\.request/],
      ["throw { reason: 1 }", /threw {"reason":1}/],
      ["await new Promise(() => setTimeout(() => { throw new Error('late') }))", /^late/],
      [" \n", /empty/],
    ];
    for (const [code, expected] of cases) {
      const { text, isError } = await agent.execute(code);
      assert.match(text, expected);
      assert.ok(isError);
    }
  });

  await t.step("logs come back after the value, and after a failure", async () => {
    assert.deepEqual((await agent.execute("console.log('a', { b: 1 }); console.warn(2); return 'x'")).texts, [
      "x",
      'Log:\na {"b":1}\nwarn: 2',
    ]);
    assert.equal((await agent.execute("console.log('before'); null.x")).texts[1], "Log:\nbefore");
  });

  await t.step("timers, the clock and Intl work", async () => {
    const [order, elapsed, number] = await agent.value(`const order = [], start = Date.now();
      clearTimeout(setTimeout(() => order.push("never"), 1));
      setTimeout(() => order.push("b"), 20); setTimeout(() => { order.push("a"); Promise.resolve().then(() => order.push("job")) }, 5);
      await new Promise((resolve) => { let n = 0; const id = setInterval(() => ++n === 3 && (clearInterval(id), resolve()), 15) });
      setTimeout(() => {}, 1e6);
      return [order, Date.now() - start, new Intl.NumberFormat("de-DE").format(1234.5)]`);
    assert.deepEqual([order, number], [["a", "job", "b"], "1.234,5"]);
    assert.ok(elapsed >= 45);
  });

  await t.step("the web's helpers give what the runtime's own give", async () => {
    const probe = () => {
      const url = new URL("../b?x=1&y=a b#h", "https://example.com:8443/a/c/");
      url.searchParams.set("x", "ü&");
      url.searchParams.append("y", "2");
      url.pathname += "/é";
      const params = new URLSearchParams({ z: "1", a: "2" });
      params.sort();
      const original = { when: new Date(5), map: new Map([[1, { n: 2 }]]), list: [1] };
      original.self = original;
      const copy = structuredClone(original);
      const bytes = new TextEncoder().encode("€ü");
      return [
        [url.href, url.origin, url.searchParams.getAll("y"), [...params.keys()], String(params), URL.canParse("nope")],
        [copy.self === copy, copy.map.get(1) === original.map.get(1), copy.map.get(1).n, +copy.when],
        [
          [...bytes],
          new TextDecoder().decode(bytes),
          new TextDecoder("latin1").decode(bytes),
          btoa("aü"),
          atob("Yfw="),
        ],
      ];
    };
    assert.deepEqual(await agent.value(`return (${probe})()`), probe());
  });

  await t.step("nothing lasts from one run to the next", async () => {
    await agent.execute("globalThis.kept = 1; Array.prototype.map = null; JSON.parse = null");
    await agent.query("delete coreSpec.paths['/alarm/alarms']");
    assert.equal(
      (await agent.query("[typeof kept, [1].map(String), '/alarm/alarms' in coreSpec.paths]")).text,
      '["undefined",["1"],true]',
    );
  });

  await t.step("a write that the script did not await is waited for and listed", async () => {
    const [id] = tenant.state.managedObjects.keys();
    const { all } = await agent.execute(`["a", "b"].forEach(async (text) => {
      await cumulocity.request({ method: "POST", path: "/event/events", body: { source: { id: "${id}" }, time: new Date(), type: "t", text } }) }); "sent"`);
    assert.match(all, /made 2 writes: 2 done/);
    assert.equal(writesTo(tenant).length, 2);
    assert.match(all, /before 2 requests had been answered: is an await missing/);
  });

  await t.step("work that the script did not await runs to its end, and its failure is the run's", async () => {
    const STEPS = `async function main() { for (const n of [1, 2]) { await new Promise((r) => setTimeout(r, 5));
      await cumulocity.request({ path: "/alarm/alarms/count" }); console.log(n) } } main();`;
    for (const end of ["console.log(0)", "console.log(0); 'started'"]) {
      assert.match((await agent.execute(STEPS + end)).all, /Log:\n0\n1\n2$/);
    }
    const failures = {
      [`[1].forEach(() => cumulocity.request({ method: "PUT", path: "/x", data: {} })); "updated"`]:
        /"data" is not an option/,
      [`cumulocity.request({ path: "/alarm/alarms/9" }); "read"`]: /failed with 404/,
      [`[1].forEach(async () => { throw new Error("inside") }); "fine"`]: /^inside/,
    };
    for (const [code, expected] of Object.entries(failures)) assert.match((await agent.execute(code)).text, expected);
    assert.equal(
      (await agent.execute(
        `const late = Promise.reject(new Error("x")); await cumulocity.request({ path: "/alarm/alarms/count" }); await late.catch(() => {}); 4`,
      )).all,
      "4",
    );
    for (
      const code of [
        "setTimeout(() => {}, 60_000); 4",
        "setTimeout(() => {}, 60_000); return",
        "(async () => { for (;;) await new Promise((r) => setTimeout(r, 900)) })(); 4",
      ]
    ) {
      assert.match((await agent.execute(code)).all, /^(4|undefined).*\n.*1 timer pending/);
    }
  });

  await t.step(
    "a function whose call is commented out, or that a working script leaves aside, does not run",
    async () => {
      const scripts = [
        "const x = await 1; async function cleanup() { BODY }",
        "function a() { BODY }\nfunction b() { BODY }",
        "console.log(1); const dry = true; async function wipe() { BODY }",
        "async function main() { BODY }\n// await main()",
        "const wipe = () => { BODY }\n/* wipe() */",
      ];
      for (const code of scripts) {
        assert.doesNotMatch(
          (await agent.execute(code.replace("BODY", "console.log('ran')"))).all,
          /^ran$/m,
        );
      }
    },
  );

  await t.step("query has no client, and execute no documents", async () => {
    assert.match((await agent.query("cumulocity.request({ path: '/alarm/alarms' })")).text, /query reaches no tenant/);
    assert.match((await agent.execute("coreSpec.paths")).text, /documents are in the query tool/);
  });
});

Deno.test("references read as what they point to, and circles do no harm", async () => {
  using folder = scratch();
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  await Deno.writeTextFile(
    `${folder.path}/tree.json`,
    JSON.stringify({
      openapi: "3.1.0",
      paths: {
        "/service/tree/nodes": {
          get: { responses: { 200: { content: { "application/json": { schema: ref("Node") } } } } },
        },
      },
      components: {
        schemas: {
          Node: { properties: { owner: { ...ref("Owner"), description: "Whose" }, children: { items: ref("Node") } } },
          Owner: { properties: { first: ref("Node") } },
        },
      },
    }),
  );
  await using agent = await connect({ args: ["--openapi", `${folder.path}/tree.json`] });
  const schema = await agent.value(
    `return serviceSpecs.tree.paths["/service/tree/nodes"].get.responses[200].content["application/json"].schema`,
    "query",
  );
  assert.deepEqual(schema, {
    properties: {
      owner: { properties: { first: ref("Node") }, description: "Whose" },
      children: { items: ref("Node") },
    },
  });
  assert.deepEqual(
    await agent.value(
      `return Object.keys(serviceSpecs.tree.components.schemas.Owner.properties.first.properties)`,
      "query",
    ),
    ["owner", "children"],
  );
});

testWith(officialDocuments, "each official snapshot can be explored, whole whatever the policy", async () => {
  const COUNT =
    `const count = (spec) => Object.values(spec.paths).flatMap(Object.keys).filter((key) => /^(get|put|post|delete|patch)$/.test(key)).length;
    return [count(coreSpec), count(dtmSpec), Object.keys(dtmSpec.paths).every((path) => path.startsWith("/service/dtm/")), specsEnabled]`;
  for (const [spec, operations] of [["release", 250], ["2026", 233], ["2025", 228], ["2024", 219]]) {
    await using agent = await connect({ args: ["-s", spec, "-d", "dtm", "-r", "/alarm/**"] });
    assert.deepEqual(await agent.value(COUNT, "query"), [operations, 59, true, { core: true, dtm: false }]);
    if (spec !== "release") continue;
    const { text, all, isError } = await agent.query("coreSpec");
    assert.ok(!isError && JSON.parse(text).openapi && all.includes("INCOMPLETE"), all.slice(0, 300));
  }
});

Deno.test("without official documents the built-in ones serve, and both operator and agent are told", async () => {
  using empty = scratch();
  const env = { MC8YP_OPENAPI_DIR: empty.path };
  await using agent = await connect({ env });
  const { texts } = await agent.query(`"/alarm/alarms" in coreSpec.paths`);
  assert.equal(texts[0], "true");
  for (const told of [texts[1], agent.stderr]) assert.match(told, /own description of the everyday operations/);
  const named = await cli(["--spec", "2025"], { env });
  assert.deepEqual([named.code, named.stdout], [1, ""]);
  assert.match(named.stderr, /Cannot use --spec 2025/);
  assert.match((await cli(["specs", "list"], { env })).stdout, /release +yes +missing/);
});
