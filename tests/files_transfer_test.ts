import assert from "node:assert/strict";
import { hash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileOpener, Folder, pinFile } from "../src/files/mod.ts";
import { startTenant } from "../src/simulator/mod.ts";
import { Store } from "../src/store/mod.ts";
import { approve, connect, writesTo } from "./support/agent.ts";
import { approveInStore } from "./support/held_writes.ts";
import { basic, cli, scratch } from "./support/program.ts";

const post = (path, body) => `await cumulocity.request({ method: "POST", path: "${path}", body: ${body} })`;
const upload = (name) => post("/inventory/binaries", `{ file: files.ref("${name}") }`);

Deno.test("a file goes to the tenant as it was approved", async (t) => {
  await using tenant = await startTenant();
  using folder = scratch();
  await using agent = await connect({ tenant, args: ["--files", folder.path, "--max-response-mb", "2"] });
  await using store = new Store({ home: agent.home });
  const put = (name, content) => writeFileSync(join(folder.path, name), content);
  const apply = async (plan) => (await approveInStore(store, plan, "Ann"), agent.call("apply", { plan }));
  const stored = () => [...tenant.state.files.values()].at(-1);

  await t.step("streamed in a form, past the size that a script or a plan could hold", async () => {
    const bytes = randomBytes(9_500_000);
    put("Gerät 2.bin", bytes);
    const { plan, text } = await agent.execute(upload("Gerät 2.bin"));
    assert.ok(text.includes(`"Gerät 2.bin", 9.1 MB, SHA-256 ${hash("sha256", bytes)}`), text);
    assert.match((await apply(plan)).text, /^Applied/);
    assert.deepEqual([stored().name, bytes.equals(stored().bytes)], ["Gerät 2.bin", true]);
    assert.ok(Number(new Headers(writesTo(tenant).at(-1).headers).get("content-length")) > bytes.length);
  });

  await t.step("or as the whole body, with its length", async () => {
    put("a.txt", "\uFEFFexact\r\n");
    const { plan } = await agent.execute(
      post(`/event/events/${tenant.state.events[0].id}/binaries`, 'files.ref("a.txt")'),
    );
    await apply(plan);
    assert.deepEqual(stored().bytes, new TextEncoder().encode("\uFEFFexact\r\n"));
    assert.equal(new Headers(writesTo(tenant).at(-1).headers).get("content-length"), "10");
  });

  await t.step("a table shows its size and first rows, without passwords", async () => {
    const rows = Array.from({ length: 1200 }, (_, n) => `SN-00${n};a-Passw0rd!${n};Pump ${n}`);
    put("new.csv", ["ID;CREDENTIALS;NAME", ...rows.with(900, rows[7])].join("\n"));
    const { all } = await agent.execute(post("/devicecontrol/bulkNewDeviceRequests", '{ file: files.ref("new.csv") }'));
    assert.ok(all.includes('1,200 rows, beginning: {"ID":"SN-000","CREDENTIALS":"[redacted]","NAME":"Pump 0"}'), all);
    assert.match(all, /reaches 1,199 devices[^]*repeated \(1\): SN-007\n/);
    assert.match(all, /REPLACES that device's password/);
    assert.doesNotMatch(all, /Passw0rd|Pump 100/);
    put("titled.csv", ["New pumps;;", "ID;CREDENTIALS;NAME", rows[0]].join("\n"));
    const titled = await agent.execute(post("/inventory/binaries", '{ file: files.ref("titled.csv") }'));
    assert.match(titled.all, /"SN-000","B":"\[redacted\]","C":"Pump 0"/);
  });

  await t.step("nor any other secret of a device, nor a password that has slipped into the next column", async () => {
    const planOf = async (text) => {
      put("keys.csv", text);
      return (await agent.execute(post("/devicecontrol/bulkNewDeviceRequests", '{ file: files.ref("keys.csv") }'))).all;
    };
    const secrets = ["ENROLLMENT_OTP", "WIFI_PASSWORD", "PSK", "AppKey", "SIM PIN", "PUK", "SNMP community"];
    const keys = await planOf(`ID,NAME,${secrets}\nA1,Pump,${secrets.map(() => "sesame")}`);
    assert.match(keys, /row 1: ID=A1, NAME=Pump, ENROLLMENT_OTP=\(6 characters\)/);
    const slipped = await planOf("ID,CREDENTIALS,NAME\nA1,open,sesame,Pump");
    assert.match(slipped, /row 1: it has 4 cells, and the header 3/);
    assert.doesNotMatch(keys + slipped, /sesame/);
  });

  await t.step("a CSV that a script saved goes with the values that it was given", async () => {
    const text = "ID,CREDENTIALS,NAME\r\nA1,-Passw0rd!,+49 30 1\r\n";
    const rows = [{ ID: "A1", CREDENTIALS: "-Passw0rd!", NAME: "+49 30 1" }];
    for (const [name, data] of [["rows.csv", rows], ["text.csv", text]]) {
      await agent.execute(`await files.save("${name}", ${JSON.stringify(data)})`);
      assert.equal(readFileSync(join(folder.path, name), "utf8"), `\uFEFF${text.replace(/[-+]/g, "'$&")}`);
      const { plan, all } = await agent.execute(upload(name));
      assert.match(
        all,
        new RegExp(`${hash("sha256", text)}\\s+It is sent as its script gave it.*\\s.*"NAME":"\\+49 30 1"`),
      );
      await apply(plan);
      assert.deepEqual(stored().bytes, new TextEncoder().encode(text));
    }
    await apply(
      (await agent.execute(post("/devicecontrol/bulkNewDeviceRequests", '{ file: files.ref("rows.csv") }'))).plan,
    );
    assert.equal(tenant.state.users.get("device_A1").password, "-Passw0rd!");
  });

  await t.step("once a person has changed it, it goes exactly, and the plan counts its guards", async () => {
    const edited = "\uFEFFID,NAME\r\nA2,'+49 30 1\r\n";
    put("rows.csv", edited);
    const { plan, all } = await agent.execute(upload("rows.csv"));
    assert.match(all, /"NAME":"'\+49 30 1"\}\s+The platform will take the ' that guards 1 cell/);
    await apply(plan);
    assert.deepEqual(stored().bytes, new TextEncoder().encode(edited));
  });

  await t.step("a file where the operation takes none is refused, with the form that it does take", async () => {
    const cases = [
      ["POST", "/inventory/managedObjects", '{ name: "a", notes: files.ref("a.txt") }', /takes JSON.*files.text/],
      ["POST", "/devicecontrol/operations", '{ c8y_Firmware: { url: files.ref("a.txt") } }', /takes JSON.*its address/],
      ["POST", "/inventory/managedObjects", "{ key: new Uint8Array(2) }", /takes JSON/],
      ["POST", "/inventory/managedObjects", 'files.ref("a.txt")', /JSON.parse\(files.text/],
      ["PUT", "/inventory/binaries/1", '{ file: files.ref("a.txt") }', /as the whole body/],
    ];
    for (const [method, path, body, message] of cases) {
      const { plan, text } = await agent.execute(post(path, body).replace("POST", method));
      assert.equal(plan, undefined, text);
      assert.match(text, message);
    }
  });

  await t.step("a table written in the script is sent as a file too, and shows its rows", async () => {
    const file = { filename: "new.csv", type: "text/csv", data: "ID;CREDENTIALS\ninline-1;a-Passw0rd!\n" };
    const { plan, text } = await agent.execute(post("/devicecontrol/bulkNewDeviceRequests", JSON.stringify({ file })));
    assert.match(text, /row 1: ID=inline-1, CREDENTIALS=\(11 characters\)/);
    await apply(plan);
    assert.equal(tenant.state.users.get("device_inline-1").password, "a-Passw0rd!");
  });

  await t.step(
    "at a terminal a person reads all of a file and of a request, which the agent's result leaves out",
    async () => {
      put("latin.csv", Buffer.from("ID;CREDENTIALS\r\nS\xe4ge;a-Passw0rd!\r\n", "latin1"));
      put("wide.txt", Buffer.from("\uFEFFwide text", "utf16le"));
      const { plan, all } = await agent.execute(
        [
          post("/devicecontrol/bulkNewDeviceRequests", '{ file: files.ref("latin.csv") }'),
          ...["wide.txt", "Gerät 2.bin"].map(upload),
          post(
            `/event/events/${tenant.state.events[1].id}/binaries`,
            'new TextEncoder().encode("sh\\0\\nrm -rf /data")',
          ),
          post("/inventory/binaries", '{ file: { filename: "a.htm", type: "text/html", data: "<p>" } }'),
          post("/devicecontrol/operations", '{ deviceId: "1", description: "Harmless", c8y_Restart: {} }'),
          "return 1",
        ].join(";"),
      );
      assert.doesNotMatch(all, /Passw0rd|rm -rf|Harmless/);
      const show = async (...flags) => await cli(["plans", "show", plan, ...flags], { home: agent.home });
      const { stdout } = await show();
      for (
        const line of [
          "| Säge;a-Passw0rd!\n",
          "| wide text\n",
          "| sh\\u0000\n  | rm -rf /data\n",
          "text/html",
          "Harmless",
        ]
      ) {
        assert.ok(stdout.includes(line), `${line} in ${stdout}`);
      }
      assert.match(stdout, /more than 4 MB\. To get it: .*--file [\da-f]{16} > FILE/);
      assert.equal((await show("--file", hash("sha256", "<p>").slice(0, 16))).stdout, "<p>");
      const named = (filename, data) => post("/inventory/binaries", JSON.stringify({ file: { filename, data } }));
      const two = await agent.execute(`${named("a", "first")}; ${named(hash("sha256", "first"), "second")}`);
      const byDigest = ["plans", "show", two.plan, "--file", hash("sha256", "first")];
      assert.equal((await cli(byDigest, { home: agent.home })).stdout, "first");
      put("wide.txt", "another text");
      assert.match((await show("--file", "wide.txt")).stderr, /has changed since the script chose it/);
    },
  );

  await t.step("but never with a stand-in where the id of something new should be", async () => {
    const create = `const { id } = ${post("/inventory/managedObjects", '{ name: "New" }')};`;
    const inline = (file) => post("/inventory/binaries", `{ file: { ${file} } }`);
    const saved = (name, data) => `await files.save("${name}", ${data}); ${upload(name)}`;
    for (
      const script of [
        create + inline('filename: "own.conf", data: "id=" + id'),
        create + saved("own.xlsx", "[...Array(9).fill({ id: 1 }), { id }]"),
        create + saved("own.conf", '"x".repeat(5 * 2 ** 20 - 9) + id'),
        upload("own.xlsx"),
      ]
    ) assert.match((await agent.execute(script)).text, /The file "own.\w+" cannot be sent: it holds "new_/);

    const named = '{ file: { filename: id + ".csv", data: "ID;CREDENTIALS\\nnamed-1;a-Passw0rd!" } }';
    const { plan } = await agent.execute(create + post("/devicecontrol/bulkNewDeviceRequests", named));
    let form;
    const remove = tenant.intercept(async (request, next) => {
      if (request.url.endsWith("Requests")) form = await request.clone().formData();
      return next();
    });
    const [, id] = /id (\d+)/.exec((await apply(plan).finally(remove)).text);
    assert.equal(form.get("file").name, `${id}.csv`);
  });

  await t.step("and not at all once it has changed or gone", async () => {
    const sent = writesTo(tenant).length;
    for (
      const [change, message] of [[(path) => writeFileSync(path, "v2"), /has changed/], [rmSync, /no longer there/]]
    ) {
      put("fw.bin", "v1");
      const { plan } = await agent.execute(upload("fw.bin"));
      change(join(folder.path, "fw.bin"));
      assert.match((await apply(plan)).text, message);
    }
    assert.equal(writesTo(tenant).length, sent);
  });

  await t.step("a reference that was altered is refused", async () => {
    for (const change of ['source: "/elsewhere/a.txt"', "table: { rows: 1, first: [] }"]) {
      const altered = `{ file: { $bytes: { ...files.ref("a.txt").$bytes, ${change} } } }`;
      assert.match((await agent.execute(post("/inventory/binaries", altered))).text, /as files.ref\(name\) gave it/);
    }
  });
});

Deno.test("of a file that changes while it is being sent, no changed byte is read", async () => {
  using folder = scratch();
  const [path, { signal }] = [join(folder.path, "fw.bin"), new AbortController()];
  writeFileSync(path, new Uint8Array(3 * 2 ** 20));
  const read = await fileOpener()(await pinFile(await new Folder(folder.path, 0).find("fw.bin"), 0, signal), signal);
  const pieces = read();
  assert.equal((await pieces.next()).value.length, 2 ** 20);
  writeFileSync(path, new Uint8Array(3 * 2 ** 20).fill(1), { flag: "r+" });
  await assert.rejects(pieces.next(), /has changed/);
});

Deno.test("a download goes straight to a file", async (t) => {
  await using tenant = await startTenant();
  using folder = scratch();
  await using agent = await connect({
    tenant,
    elicit: approve,
    args: ["--files", folder.path, "--max-response-mb", "2"],
  });
  const bytes = randomBytes(3_000_000);
  let answer;
  tenant.intercept((request, next) => request.url.endsWith("/binaries/77") ? answer() : next());
  const download = (name, path = "/inventory/binaries/77") =>
    agent.execute(`await cumulocity.request({ path: "${path}", saveAs: "${name}" })`);
  const inPieces = (...pieces) =>
    new Response(ReadableStream.from(pieces.values().map((piece) => piece ?? assert.fail("The line broke"))));

  await t.step("whatever its size, and again after a broken line", async () => {
    const answers = [() => inPieces(bytes, undefined), () => new Response(bytes), () => new Response("short")];
    answer = () => answers.shift()();
    assert.match((await download("long.bin")).text, /bytes: 3000000/);
    await download("short.txt");
    assert.ok(bytes.equals(readFileSync(join(folder.path, "long.bin"))));
    assert.equal(readFileSync(join(folder.path, "short.txt"), "utf8"), "short");
  });

  await t.step("an error, the credential or a write's answer does not", async () => {
    assert.match((await download("x", "/inventory/binaries/78")).text, /failed with 404/);
    const credential = new TextEncoder().encode(basic(tenant.accounts.admin, tenant.tenantId));
    answer = () => inPieces(bytes, credential.subarray(0, 20), credential.subarray(20));
    assert.match((await download("x")).text, /holds the caller's credential/);
    const write = 'await cumulocity.request({ method: "DELETE", path: "/inventory/binaries/77", saveAs: "x" })';
    assert.match((await agent.execute(write)).text, /saveAs only reads/);
    assert.deepEqual(readdirSync(folder.path).sort(), ["long.bin", "short.txt"]);
  });

  await t.step("a device's name in an export is no formula, and a stored file stays as it is", async () => {
    const csv = { headers: { "content-type": "text/csv" } };
    const exported = (path, name) =>
      agent.execute(`await cumulocity.request({ path: "${path}", headers: { accept: "text/csv" }, saveAs: "${name}" });
        files.text("${name}")`);
    const device = tenant.state.managedObjects.get(tenant.state.sensors[0].source);
    device.name = "=1+1";
    const { text, all } = await exported(`/measurement/measurements?source=${device.id}`, "export.csv");
    assert.match(all, /"export.csv" has a ' before 5 texts/);
    assert.equal(readFileSync(join(folder.path, "export.csv"), "utf8"), `\uFEFF${text.replaceAll(",=1", ",'=1")}`);

    answer = () => new Response(Uint8Array.of(61, 246), csv);
    assert.match((await exported("/inventory/binaries/77", "latin.csv")).text, /is not UTF-8. Under a name such as/);
    await download("stored.csv");
    assert.deepEqual([...readFileSync(join(folder.path, "stored.csv"))], [61, 246]);
  });

  await t.step("one page of a list is said to be one", async () => {
    assert.match((await download("page.json", "/inventory/managedObjects")).all, /Notice: .*paginate/);
  });
});

Deno.test("mc8yp run gives its script arguments, as text", async () => {
  const run = (...args) => cli(["run", "--demo", "--json", "-e", "args", ...args]);
  const { stdout } = await run("--arg", "site=Plant 2", "--arg", "q=a=`${b}`", "--arg=id=007", "--arg", "none=");
  assert.deepEqual(JSON.parse(stdout), { site: "Plant 2", q: "a=`${b}`", id: "007", none: "" });
  assert.match((await run("--arg", "site")).stderr, /write name=value/);
  assert.match((await run("--arg", "a=1", "--arg", "a=2")).stderr, /--arg a twice/);
});
