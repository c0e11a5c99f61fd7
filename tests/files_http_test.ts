import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StoredFiles } from "../src/files/mod.ts";
import { manifestFor } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { startPlatform, startTenant } from "../src/simulator/mod.ts";
import { forgetLapsedFiles, Store } from "../src/store/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { browser, openBrowser } from "./support/browser.ts";
import { testWith } from "./support/needs.ts";
import { freshDatabase, postgres } from "./support/postgres.ts";
import { approveInStore } from "./support/held_writes.ts";
import { basic, startServer, until } from "./support/program.ts";

const restOf = (server, tenant, account = tenant.accounts.admin) => (method, path, body, headers) =>
  fetch(`${server.url}/files${path}`, {
    method,
    body,
    headers: { authorization: basic(account, tenant.tenantId), ...headers },
  });
const statusOf = async (answer) => (await answer.then((response) => response.bytes()), (await answer).status);

Deno.test("over HTTP each principal has files of their own", async (t) => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--max-files-mb", "2"] });
  await using agent = await connect({ tenant, url: `${server.url}/mcp` });
  const rest = restOf(server, tenant);
  const name = "/Ger%C3%A4te%20%231.csv";

  await t.step("a script reads what was uploaded, and its link gives what it saved", async () => {
    assert.equal(await statusOf(rest("PUT", name, "serial;name\n007;a-telling-name\n")), 201);
    const { url } = await agent.value(`return files.save("out.json", files.rows("Geräte #1.csv"))`);
    assert.equal(url, `${server.url}/files/out.json`);
    assert.match(await agent.value(`return files.text("${url}")`), /a-telling-name/);
    const { all } = await agent.execute(`await files.save("brief.txt", "a")`);
    assert.match(all, /files\/brief.txt \(this server keeps files for 7 days\)/);
    await statusOf(rest("DELETE", "/brief.txt"));
    const response = await rest("GET", "/out.json");
    assert.deepEqual(await response.json(), [{ serial: "007", name: "a-telling-name" }]);
    assert.match(response.headers.get("content-disposition"), /^attachment; filename="out.json"/);
    assert.match(response.headers.get("content-security-policy"), /^sandbox/);
    const { files } = await (await rest("GET", "")).json();
    assert.deepEqual(files.map((file) => file.url).sort(), [`${server.url}/files${name}`, url]);
  });

  await t.step("they are sealed", () => {
    const stored = readdirSync(server.home).map((file) => readFileSync(join(server.home, file), "latin1")).join();
    assert.deepEqual([stored.includes("out.json"), stored.includes("a-telling-name")], [true, false]);
  });

  await t.step("nobody else reaches them", async () => {
    const other = restOf(server, tenant, tenant.accounts.reader);
    assert.deepEqual(await (await other("GET", "")).json(), { files: [] });
    for (const method of ["GET", "DELETE"]) assert.equal(await statusOf(other(method, name)), 404);
    assert.equal(await statusOf(fetch(`${server.url}/files${name}`)), 401);
    assert.equal(await statusOf(rest("PUT", "/b.txt", "b", { "sec-fetch-site": "same-site" })), 403);
  });

  await t.step("an upload replaces nothing, and a wrong one is told why", async () => {
    assert.equal(await statusOf(rest("PUT", name, "other")), 409);
    assert.match(await (await rest("GET", name)).text(), /^serial/);
    assert.equal(await statusOf(rest("PUT", "/..%2Fa.txt", "a")), 400);
    assert.equal(await statusOf(rest("PUT", "/a.txt", "end", { "content-range": "bytes 7-9/10" })), 400);
    assert.match(await (await rest("PUT", "/a.txt", new FormData())).text(), /curl -T/);
  });

  await t.step("an upload that breaks off stores nothing, and is no fault of the server's", async () => {
    using socket = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(server.url).port) });
    const login = basic(tenant.accounts.admin, tenant.tenantId);
    const head = `PUT /files/cut.bin HTTP/1.1\r\nhost: ${new URL(server.url).host}\r\nauthorization: ${login}`;
    await socket.write(
      Buffer.from(`${head}\r\nuser-agent: cutter\r\ncontent-length: 9\r\nexpect: 100-continue\r\n\r\n`),
    );
    await socket.read(new Uint8Array(99));
    await socket.write(Buffer.from("abc"));
    await socket.closeWrite();
    await until(() => /"client":"cutter"|Internal error/.test(server.stderr));
    assert.equal(await statusOf(rest("GET", "/cut.bin")), 404);
    assert.doesNotMatch(server.stderr, /Internal error/);
  });

  await t.step("the quota holds with or without a declared size, and deleting frees it", async () => {
    const bytes = randomBytes(1_200_000);
    assert.equal(await statusOf(rest("PUT", "/one.bin", bytes)), 201);
    for (const body of [bytes, new Blob([bytes]).stream().pipeThrough(new TransformStream())]) {
      const refused = await rest("PUT", "/two.bin", body);
      assert.deepEqual([refused.status, /2 MB together \(--max-files-mb\)/.test(await refused.text())], [413, true]);
    }
    assert.equal(await statusOf(rest("DELETE", "/one.bin")), 204);
    assert.equal(await statusOf(rest("PUT", "/two.bin", bytes)), 201);
    assert.ok(bytes.equals(await (await rest("GET", "/two.bin")).bytes()));
  });
});

Deno.test("a file that a plan sends lasts as long as the plan, and only its owner can send it", async () => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, transport: "http" });
  const rest = restOf(agent.server, tenant);
  const bytes = randomBytes(700_000);
  await statusOf(rest("PUT", "/fw.bin", bytes));
  const upload = (file) =>
    `await cumulocity.request({ method: "POST", path: "/inventory/binaries", body: { file: ${file} } })`;
  const { plan } = await agent.execute(upload('files.ref("fw.bin")'));
  assert.match(await (await rest("DELETE", "/fw.bin")).text(), new RegExp(`${plan} sends it`));

  await using other = await connect({ tenant, account: tenant.accounts.siteUser, url: `${agent.server.url}/mcp` });
  const ref = JSON.stringify(await agent.value('return files.ref("fw.bin")'));
  assert.match((await other.execute(upload(ref))).text, /as files.ref\(name\) gave it in this run/);

  await using store = new Store({ home: agent.home });
  await store.use(({ db }) => db.updateTable("files").set({ expires_at: 1 }).execute());
  await forgetLapsedFiles(store);
  await approveInStore(store, plan, "Ann");
  assert.match((await agent.call("apply", { plan })).text, /^Applied/);
  assert.equal(writesTo(tenant).length, 1);
  assert.ok(bytes.equals([...tenant.state.files.values()].at(-1).bytes));
  await forgetLapsedFiles(store);
  assert.deepEqual(await store.use(({ db }) => db.selectFrom("file_chunks").select("seq").execute()), []);
});

Deno.test("a stored file expires after a week, and nothing of it is left", async () => {
  let now = 1e12;
  await using store = new Store({ clock: { now: () => now } });
  const files = new StoredFiles(store, { url: "https://a", tenantId: "t", user: "u" }, 2 ** 20);
  const chunks = () => store.use(({ db }) => db.selectFrom("file_chunks").selectAll().execute());
  await files.save("a.txt", [new Uint8Array(3)]);
  now += 7 * 86_400_000 - 1;
  await forgetLapsedFiles(store);
  assert.deepEqual([(await files.find("a.txt")).bytes, (await chunks()).length], [3, 1]);
  now++;
  await assert.rejects(files.find("a.txt"), /no file/);
  await forgetLapsedFiles(store);
  assert.deepEqual(await chunks(), []);
});

testWith(postgres, "replicas share files, and of two uploads under one name one wins", async () => {
  await using tenant = await startTenant();
  await using database = await freshDatabase();
  const options = { tenant, args: ["--database", database.url], env: { MC8YP_SECRET_KEY: "k".repeat(43) } };
  await using one = await startServer(options);
  await using two = await startServer(options);
  const [rests, contents] = [[one, two].map((server) => restOf(server, tenant)), [randomBytes(1e6), randomBytes(1e6)]];
  const statuses = await Promise.all(rests.map((rest, index) => statusOf(rest("PUT", "/a.bin", contents[index]))));
  assert.deepEqual(statuses.toSorted(), [201, 409]);
  for (const rest of rests) {
    assert.ok(contents[statuses.indexOf(201)].equals(await (await rest("GET", "/a.bin")).bytes()));
  }
  await using saver = await connect({ tenant, url: `${one.url}/mcp` });
  await using reader = await connect({ tenant, url: `${two.url}/mcp` });
  await saver.value('await files.save("a.csv", "name\\n=1")');
  assert.equal(await reader.value('return files.text("a.csv")'), "name\n=1");
});

testWith(browser, "a person uploads, downloads and deletes on the files page", async () => {
  await using tenant = await startTenant();
  await using server = await startServer({ tenant, args: ["--max-files-mb", "1"] });
  await using person = await openBrowser();
  const { page } = person;
  await page.goto(`${server.url}/files`);
  await person.signIn(tenant.accounts.admin);
  const name = "Geräte & Co's.csv";
  const upload = (buffer) => page.getByLabel("Upload files").setInputFiles({ name, mimeType: "text/csv", buffer });
  await upload(Buffer.alloc(2e6));
  await person.sees("not enough room");
  await upload(Buffer.from("id\n007\n"));
  await page.getByRole("link", { name }).waitFor();
  await page.waitForLoadState();
  await upload(Buffer.from("id\n008\n"));
  await person.sees("There is already a file");
  await person.shoot("files");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  assert.deepEqual([download.suggestedFilename(), readFileSync(await download.path(), "utf8")], [name, "id\n007\n"]);
  await person.press("Delete");
  await person.sees("There are no files yet");
  assert.deepEqual(person.complaints, []);
});

testWith(browser, "a microservice with no database keeps a few files, behind the platform's proxy", async () => {
  const manifest = manifestFor("1.0.0");
  await using platform = await startPlatform({ manifest, tenants: [{ devices: 8 }] });
  await using server = await startServer({ env: { ...platform.env, HOST: "127.0.0.1", MEMORY_LIMIT: "256M" } });
  platform.routeTo(server.url);
  const [[tenant], url] = [platform.tenants, `${platform.url}/service/${manifest.contextPath}`];
  await using person = await openBrowser();
  const { page } = person;
  const { user: username, password } = tenant.accounts.admin;
  const body = new URLSearchParams({ grant_type: "PASSWORD", username, password });
  const login = await fetch(`${platform.url}/tenant/oauth?tenant_id=${tenant.tenantId}`, { method: "POST", body });
  const cookies = login.headers.getSetCookie().map((line) => line.split(/[=;]/));
  await page.context().addCookies(cookies.map(([name, value]) => ({ name, value, url: platform.url })));
  await page.goto(`${url}/files`);
  await page.getByLabel("Upload files").setInputFiles({
    name: "a.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("hi"),
  });
  await page.getByRole("link", { name: "a.txt" }).waitFor();

  await using agent = await connect({ tenant, url: `${url}/mcp` });
  assert.deepEqual(await agent.value('return [files.text("a.txt"), files.list()[0].url]'), [
    "hi",
    `${url}/files/a.txt`,
  ]);
  const refused = await restOf({ url }, tenant)("PUT", "/b.bin", new Uint8Array(7e6));
  assert.match(await refused.text(), /6.1 MB together \(more with --database\)/);
  await person.press("Delete");
  await person.sees("There are no files yet");
  assert.deepEqual(person.complaints, []);
});
