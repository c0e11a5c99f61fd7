import assert from "node:assert/strict";
import { linkSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "./support/agent.ts";
import { cli, scratch } from "./support/program.ts";

Deno.test("on stdio, scripts read and save in one folder", async (t) => {
  using outer = scratch();
  const folder = join(outer.path, "files");
  mkdirSync(join(folder, "sub"), { recursive: true });
  await using agent = await connect({ args: ["--demo", "--files", folder, "--max-files-mb", "2"] });
  const read = (name) => readFileSync(join(folder, name), "utf8");

  await t.step("no name, link or spelling leads out of it", async () => {
    const secret = join(outer.path, "outside.txt");
    for (const path of [secret, join(folder, ".env"), join(folder, "sub", "a.txt")]) writeFileSync(path, "not yours");
    symlinkSync(secret, join(folder, "soft.txt"));
    symlinkSync(join(outer.path, "new.txt"), join(folder, "dangling.txt"));
    symlinkSync(outer.path, join(folder, "up"));
    linkSync(secret, join(folder, "hard.txt"));
    const wrong = [
      "../outside.txt",
      "..\\outside.txt",
      secret,
      `${folder}/../outside.txt`,
      "up/outside.txt",
      "sub/a.txt",
    ];
    wrong.push(".env", "..", "", "C:outside.txt", "a.txt\0", "NUL.txt", "a".repeat(300));
    const attempts = (call, names) =>
      agent.value(`return Promise.all(${JSON.stringify(names)}.map((name) =>
        Promise.try(() => ${call}).then(() => "done", (error) => error.message)))`);
    for (const call of ["files.text(name)", "files.rows(name)", 'files.save(name, "x")']) {
      for (const message of await attempts(call, wrong)) assert.match(message, /as a file's name: /);
    }
    for (const message of await attempts("files.text(name)", ["soft.txt", "hard.txt", "dangling.txt", "sub"])) {
      assert.match(message, /it is a link or a folder/);
    }
    assert.deepEqual(await agent.value("return files.list()"), []);
    await attempts('files.save(name, "x")', ["soft.txt", "hard.txt", "dangling.txt"]);
    assert.deepEqual(readdirSync(outer.path).sort(), ["files", "outside.txt"]);
    assert.equal(readFileSync(secret, "utf8"), "not yours");
  });

  await t.step("the result says where a file is, and never what it holds", async () => {
    const { all } = await agent.execute(`await files.save("note.txt", "the " + "content")`);
    assert.ok(all.includes(`Saved 11 bytes as ${join(folder, "note.txt")}`) && !all.includes("the content"), all);
    assert.equal(
      await agent.value(`return files.text(${JSON.stringify(join(folder, "note.txt"))})`, "query"),
      "the content",
    );
  });

  await t.step("saving replaces nothing, and the run goes on with what it saved", async () => {
    const result = await agent.execute(`await files.save("note.txt", "newer"); return files.text("note.txt")`);
    assert.equal(result.text, "newer");
    assert.match(result.all, /note-2.txt, since "note.txt" exists[^]*"note.txt" was taken to mean "note-2.txt"/);
    const later = await agent.execute(`files.text("note.txt")`);
    assert.match(later.all, /^the content\n.*"note.txt" was used, but "note-2.txt" is newer/);
    await agent.execute(`await Promise.all(["a", "b", "c"].map((text) => files.save("same.txt", text)))`);
    assert.deepEqual(["same.txt", "same-2.txt", "same-3.txt"].map(read).sort(), ["a", "b", "c"]);
    assert.equal(read("note.txt"), "the content");
  });

  await t.step("a name is found however its letters are composed, and a missing one says what there is", async () => {
    writeFileSync(join(folder, "Gera\u0308te.txt"), "\uFEFFhello");
    assert.equal(await agent.value(`return files.text("Geräte.txt ")`), "hello");
    assert.match((await agent.execute(`files.text("other.txt")`)).text, /no file "other.txt".*"Geräte.txt".*put it in/);
  });

  await t.step("rows, values, text and bytes arrive whole", async () => {
    const saved = await agent.value(`
      async function* rows() { const row = {}; for (row.n = 0; row.n < 12000; row.n++) yield row }
      await files.save("long.txt", "a" + "😀".repeat(100000));
      await files.save("bytes.bin", Uint8Array.from({ length: 300000 }, (_, index) => index));
      await files.save("value.json", { a: [1] });
      await files.save("lists.csv", [["a", "b"], [1, 2]]);
      await files.save("some.csv", [{ a: 1, b: 2, c: 3 }], { columns: ["c", "a"] });
      await files.save("none.xlsx", []);
      return [await files.save("n.csv", rows()), await files.save("n.json", rows()), files.rows("none.xlsx")]`);
    const numbers = Array.from({ length: 12000 }, (_, n) => n);
    assert.deepEqual([saved[0].rows, saved[1].rows, saved[2]], [12000, 12000, []]);
    assert.equal(read("n.csv"), `\uFEFFn\r\n${numbers.join("\r\n")}\r\n`);
    assert.deepEqual(JSON.parse(read("n.json")), numbers.map((n) => ({ n })));
    assert.equal(read("long.txt"), `a${"😀".repeat(100000)}`);
    assert.ok(readFileSync(join(folder, "bytes.bin")).equals(Uint8Array.from({ length: 300000 }, (_, index) => index)));
    assert.deepEqual(["value.json", "lists.csv", "some.csv"].map(read), [
      '{"a":[1]}',
      "\uFEFFa,b\r\n1,2\r\n",
      "\uFEFFc,a\r\n3,1\r\n",
    ]);
  });

  await t.step("saved rows come back one for one, under their own names", async () => {
    for (const [name, empty] of [["gaps.csv", ""], ["gaps.xlsx", null]]) {
      const rows = [empty, "a\0b", empty, " c", empty].map((cell) => ({ "serial  no": cell }));
      const script = `await files.save("${name}", ${JSON.stringify(rows)}); return files.rows("${name}")`;
      assert.deepEqual(await agent.value(script), rows);
    }
  });

  await t.step("each row has the values that it had when the generator gave it", async () => {
    const script = `const row = { day: new Date("2026-03-01"), sum: { n: 0 } };
      function* days() { while (++row.sum.n < 3) { yield row; row.day.setUTCDate(row.sum.n + 1) } }
      await files.save("days.xlsx", days()); return files.rows("days.xlsx").map((row) => row.day.slice(0, 10) + row.sum)`;
    assert.deepEqual(await agent.value(script), ['2026-03-01{"n":1}', '2026-03-02{"n":2}']);
  });

  await t.step("a column that stays empty is pointed out", async () => {
    const { all } = await agent.execute(
      `await files.save("e.csv", [{ a: { b: 1 }, c: 0 }], { columns: ["a.b", "c"] })`,
    );
    assert.match(all, /no row has a value under "a.b"\. /);
  });

  await t.step("so is an id that Excel would damage in a CSV", async () => {
    const said = async (name, id) => (await agent.execute(`await files.save("${name}", [{ id: "${id}" }])`)).all;
    assert.match(await said("ids.csv", "0042"), /digits lost from 0042\. For people, save .xlsx/);
    assert.match(await said("ids.csv", "8949020000123457001"), /digits lost/);
    assert.doesNotMatch(await said("ids.csv", "0") + await said("ids.xlsx", "0042"), /digits lost/);
  });

  await t.step("what would be a formula after padding, or in full width, is guarded too", async () => {
    const cells = ["\0=1+1", `${" ".repeat(70)}=1+1`, "＝1+1"];
    await agent.execute(`await files.save("padded.csv", ${JSON.stringify(cells.map((a) => ({ a })))})`);
    assert.deepEqual(read("padded.csv").split("\r\n").slice(1, -1), cells.map((cell) => `'${cell}`));
    await agent.execute(`await files.save("padded text.csv", ${JSON.stringify(cells.join("\n"))})`);
    assert.equal(read("padded text.csv"), `\uFEFF'${cells.join("\n'")}`);
  });

  await t.step("many saves are all named, and crowd out no warning", async () => {
    const { all } = await agent.execute(
      `for (const site of "abcdefghijk12") await files.save("site " + site + ".csv", "Pump\\nFan");
      files.rows("site a.csv").length`,
    );
    assert.match(all, /site 1.csv; .*site 2.csv\n.*row 1 \(Pump\) was taken as the header/);
  });

  await t.step("nor do the notices about many tables", async () => {
    const { all } = await agent.execute(
      `await files.save("site l.csv", "Oven\\nFan");
      for (const site of "abcdefghijkl") files.rows("site " + site + ".csv");
      (await cumulocity.request({ path: "/alarm/alarms", query: { pageSize: 1 } })).alarms.length`,
    );
    assert.match(all, /row 1 \(Pump\) was taken .*\(and 10 more like it\)\n.*row 1 \(Oven\).*\n.*gave one page/);
  });

  await t.step("a save that fails leaves nothing, and says why", async () => {
    const before = readdirSync(folder);
    const rows = (then) => `(async function* () { for (let n = 0; n < 30000; n++) yield { n }; ${then} })()`;
    const cases = [
      [`files.save("x.csv", ${rows('throw new Error("page 3 failed")')})`, /page 3 failed/],
      [`files.save("x.xlsx", ${rows("yield { late: 1 }")})`, /"late" first appears in row 30001.*columns/],
      [`files.save("x.csv", ${rows("await new Promise(() => {})")})`, /can never settle/],
      [`files.save("x.xlsx", [{ a: "a".repeat(40000) }])`, /cell A2 is longer than Excel's 32,767/],
      [`files.save("x.bin", new Uint8Array(3e6))`, /may save 2 MB of files \(--max-files-mb\)/],
      [`files.save("x.xlsx", "a,b")`, /give an array or async iterable of rows/],
      [`files.save("x.xls", "=1+1")`, /give an array or async iterable of rows/],
      [`files.save("x.csv", [new Map([["a", 1]])])`, /row 1 is not an object/],
      [`files.save("x.csv", ["a"])`, /row 1 is not an object/],
      [`files.save("x.json", [{ a: 1, b: 2 }], { columns: ["a"] })`, /columns are only for rows/],
    ];
    for (const [code, message] of cases) assert.match((await agent.execute(`await ${code}`)).text, message);
    assert.deepEqual(readdirSync(folder), before);
    const again = `files.save("x.bin", new Uint8Array(3e6)).catch(() => files.save("y.bin", new Uint8Array(9)))`;
    assert.equal((await agent.value(`return ${again}`)).bytes, 9, "what is not left does not count");
  });
});

Deno.test("the folder is in the data folder unless one is named, and is never the data folder itself", async () => {
  using home = scratch();
  const run = (...args) => cli(["run", "--demo", "-e", 'await files.save("a.txt", "a")', ...args], { home: home.path });
  assert.equal((await run()).code, 0);
  assert.equal(readFileSync(join(home.path, "files", "a.txt"), "utf8"), "a");
  assert.match((await run("--files", `${home.path}/files/..`)).stderr, /it is the data folder/);
  assert.match((await cli(["serve", "--demo", "--files", home.path])).stderr, /Cannot use --files with serve/);
});
