import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listSnapshots, loadSnapshots, pullSnapshots, SPECS } from "./snapshots.ts";

const documentNamed = (title) => JSON.stringify({ openapi: "3.0.3", info: { title }, paths: { "/a": { get: {} } } });
const titles = ({ documents }) => documents.map(({ spec }) => spec.info.title);

/** A publisher on loopback and empty folders. */
function setUp(answer = (path) => new Response(documentNamed(`published ${path}`))) {
  const root = Deno.makeTempDirSync();
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    requests.push(new URL(request.url).pathname.slice(1));
    return answer(requests.at(-1));
  });
  const url = (name) => `http://127.0.0.1:${server.addr.port}/${name}`;
  const sources = { core: Object.fromEntries(SPECS.map((name) => [name, url(name)])), dtm: { release: url("dtm") } };
  return {
    root,
    requests,
    options: { cache: join(root, "cache"), download: true, sources },
    put(path, text = documentNamed(path)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      Deno.removeSync(root, { recursive: true });
    },
  };
}

Deno.test("snapshots are downloaded once, and DTM's paths get their prefix", async () => {
  await using site = setUp();
  await loadSnapshots(site.options);
  const loaded = await loadSnapshots(site.options);
  assert.deepEqual(titles(loaded), ["published release", "published dtm"]);
  assert.deepEqual(loaded.documents.map(({ spec }) => Object.keys(spec.paths)), [["/a"], ["/service/dtm/a"]]);
  assert.equal(loaded.notice, undefined);
  assert.deepEqual(site.requests.sort(), ["dtm", "release"]);
  assert.deepEqual(readdirSync(join(site.options.cache, "core")), ["release.json"]);
});

Deno.test("with nothing at hand the essentials stand in, each path in its family, with a notice", async () => {
  await using site = setUp();
  const { documents: [core, dtm], notice } = await loadSnapshots({ ...site.options, download: false });
  assert.deepEqual([core.family, dtm.family], ["core", "dtm"]);
  assert.ok(core.spec.paths["/alarm/alarms"] && !core.spec.paths["/service/dtm/assets"]);
  assert.ok(dtm.spec.paths["/service/dtm/assets"] && !dtm.spec.paths["/alarm/alarms"]);
  assert.match(notice, /specs pull/);
  assert.deepEqual(site.requests, []);
});

Deno.test("a named folder is the only place looked in", async () => {
  await using site = setUp();
  for (const path of ["folder/core/release.json", "cache/core/2025.json", "cache/dtm/release.json"]) site.put(path);
  const options = { ...site.options, folder: join(site.root, "folder") };
  const loaded = await loadSnapshots(options);
  assert.equal(titles(loaded)[0], "folder/core/release.json");
  assert.match(loaded.notice, /\(dtm: .*release\.json is missing\)/);
  await assert.rejects(loadSnapshots({ ...options, spec: "2025" }), { code: "INVALID", message: /2025\.json/ });
  await assert.rejects(pullSnapshots(options), /MC8YP_OPENAPI_DIR/);
  assert.deepEqual(site.requests, []);
});

Deno.test("a build's single core snapshot is its default", async () => {
  await using site = setUp();
  for (const path of ["build/core/2025.json", "build/dtm/release.json"]) site.put(path);
  const options = { ...site.options, embedded: join(site.root, "build") };
  assert.deepEqual(titles(await loadSnapshots(options)), ["build/core/2025.json", "build/dtm/release.json"]);
  assert.equal(titles(await loadSnapshots({ ...options, spec: " Release" }))[0], "published release");
  await assert.rejects(loadSnapshots({ ...options, spec: "../2019" }), /choose from release, 2026, 2025, 2024/);
});

Deno.test("a damaged cache is replaced, and a cache that cannot be written is done without", async () => {
  await using site = setUp();
  site.put("cache/core/release.json", '{"openapi": "3.');
  site.put("cache/dtm", "a file where the folder should be");
  assert.match((await loadSnapshots({ ...site.options, download: false })).notice, /invalid JSON/);
  assert.deepEqual(titles(await loadSnapshots(site.options)), ["published release", "published dtm"]);
  assert.equal(titles(await loadSnapshots({ ...site.options, download: false }))[0], "published release");
});

Deno.test("an answer that is no OpenAPI document never reaches the cache", async () => {
  await using site = setUp((path) => path === "dtm" ? new Response(null, { status: 503 }) : new Response("<html>"));
  site.put("cache/core/2024.json");
  assert.match((await loadSnapshots(site.options)).notice, /no "openapi" field.*answered 503/);
  await assert.rejects(loadSnapshots({ ...site.options, spec: "release" }), /Cannot use --spec release/);
  await assert.rejects(pullSnapshots(site.options, ["dtm", "2024"]), { code: "NETWORK", message: /"dtm".*\n.*"2024"/ });
  assert.deepEqual(readdirSync(join(site.options.cache, "core")), ["2024.json"]);
  assert.equal(titles(await loadSnapshots({ ...site.options, spec: "2024" }))[0], "cache/core/2024.json");
});

Deno.test("pulling follows a redirect, replaces the cached copy and shows in the list", async () => {
  const redirect = () => new Response(null, { status: 301, headers: { location: "/moved" } });
  await using site = setUp((path) => path === "2026" ? redirect() : new Response(documentNamed(path)));
  site.put("cache/core/2026.json");
  const [pulled] = await pullSnapshots(site.options, ["2026"]);
  assert.deepEqual([pulled.name, pulled.bytes], ["2026", documentNamed("moved").length]);
  assert.deepEqual((await listSnapshots(site.options)).map(({ name, origin, selected }) => [name, origin, selected]), [
    ["release", undefined, true],
    ["2026", "cache", false],
    ["2025", undefined, false],
    ["2024", undefined, false],
    ["dtm", undefined, true],
  ]);
});
