import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import { connect } from "./support/agent.ts";
import { testWith } from "./support/needs.ts";
import { scratch } from "./support/program.ts";
import { openpyxl, python } from "./support/workbooks.ts";

async function withFolder(args = []) {
  const folder = scratch();
  const agent = await connect({ args: ["--demo", "--files", folder.path, ...args] });
  const call = (name, options) => `files.rows(${JSON.stringify(name)}, ${JSON.stringify(options)})`;
  return {
    agent,
    path: folder.path,
    put: (name, content) => (writeFileSync(join(folder.path, name), content), name),
    rows: (name, options) => agent.value(`return ${call(name, options)}`),
    said: async (name, options) => (await agent.execute(`${call(name, options)}.length`)).all,
    [Symbol.asyncDispose]: () => agent[Symbol.asyncDispose]().finally(folder[Symbol.dispose]),
  };
}

const DEVICES = [
  { serial: "00042", name: "Pumpe Süd, links", limit: "1,5" },
  { serial: "00043", name: 'Ventil 3" Nord', limit: "" },
];
const COMMAS = 'serial,name,limit\n00042,"Pumpe Süd, links","1,5"\n00043,"Ventil 3"" Nord",\n';
const SEMICOLONS = 'serial;name;limit\r\n00042;Pumpe Süd, links;1,5\r\n00043;Ventil 3" Nord;\r\n';

Deno.test("a CSV as people save it", async (t) => {
  await using folder = await withFolder();
  const { put, rows, said } = folder;
  await t.step("gives the rows of the clean form", async () => {
    const forms = [
      COMMAS,
      `\uFEFF${SEMICOLONS}`,
      `sep=;\r\n${SEMICOLONS}`,
      SEMICOLONS.replaceAll(";", "\t"),
      SEMICOLONS.replaceAll("\r\n", "\r"),
      SEMICOLONS.replaceAll("\r\n", "\r\n;;\r\n\r\n"),
      SEMICOLONS.replaceAll(";", " ; "),
      SEMICOLONS.replaceAll("\r\n", ";;\r\n"),
      `Devices, plant 2\n\n${SEMICOLONS}`,
      `Devices;;\nExported:;2026-03-01;\n${SEMICOLONS}`,
      `Plant,2\n\n${COMMAS}`,
      COMMAS.replace("00042", '="00042"').replace("00043", '"=""00043"""'),
      COMMAS.replace('42,"', '42, "').trimEnd().slice(0, -1),
    ];
    for (const text of forms) assert.deepEqual(await rows(put("a.csv", text)), DEVICES, text);
    const ids = [{ id: "007" }, { id: "a, b" }, { id: "c" }, { id: "d" }];
    assert.deepEqual(await rows(put("a.csv", "id\n007\na, b\nc\nd\n")), ids);
    const gases = [{ site: "Hall 1", CO2: "412", 2025: "1200" }, { site: "Hall 2", CO2: "398", 2025: "1300" }];
    assert.deepEqual(await rows(put("a.csv", "site,CO2,2025\n\nHall 1,412,1200\n\nHall 2,398,1300\n")), gases);
    assert.deepEqual(await rows(put("a.csv", 'a,b\n1,"""Big""\npump"\n')), [{ a: "1", b: '"Big"\npump' }]);
    assert.deepEqual(await rows(put("a.csv", "id,name\n")), []);
    assert.deepEqual(await rows(put("a.csv", "\n")), []);
  });

  await t.step("or a message that names the cause, and an option that reads it", async () => {
    const latin = Buffer.from(SEMICOLONS, "latin1");
    const cases = [
      [latin, /not UTF-8 text.*windows-1252/, { encoding: "windows-1252" }, DEVICES],
      [Buffer.from(`\uFEFF${COMMAS}`, "utf16le"), /not UTF-8 text.*utf-16/, { encoding: "utf-16" }, DEVICES],
      [Buffer.from("id\n1\n", "utf16le"), /not UTF-8 text/],
      ["a;b,c\nx;y,z\n", /both "," and ";"/, { delimiter: ";" }, [{ a: "x", "b,c": "y,z" }]],
      ["0042,Pump\n0043,Fan\n", /row 1 \(0042, Pump\) looks like data/, { header: 0 }, [
        { A: "0042", B: "Pump" },
        { A: "0043", B: "Fan" },
      ]],
      ["SN-9\nSN-10\n", /row 1 \(SN-9\) looks like data/, { header: 0 }, [{ A: "SN-9" }, { A: "SN-10" }]],
      ["Pump,north\nFan,south\nValve,north\n", /row 1 \(Pump, north\) looks like data/],
      ["Pump North\nPump South\nPump East\n", /looks like data/],
      ["Ann,ann@example.com\nBob,bob@example.com\n", /looks like data/],
      ["budi@acme.co.id\nsari@acme.co.id\n", /looks like data/],
      ["Pump,Device\nFan,Device\n", /looks like data/],
      ["AB12CD,Pump\n7F3K9Q,Fan\n", /looks like data/],
      ["Pump,00042\nFan,00043\n", /looks like data/],
      ["AA:0B:CC:12:EE:FF\n0A:BB:1C:DD:3E:4F\n", /looks like data/],
      ["serial,name,,\nA1,Pump,x,y\nA2,Fan,x,y\nA3,Fan,x,y\n", /row 2 \(A1, Pump, x, y\) looks like data/],
      ["Site,Lyon\nBy,Ann\n\nserial,name\nA1,Fan\n", /may be row 1 .* or row 4/, { header: 4 }, [
        { serial: "A1", name: "Fan" },
      ]],
      ["Site,Lyon,By,Ann\n\nserial,name,type,kw\nA1,Fan,x,1\n", /may be row 1 .* or row 3/],
      ['id,name\n1,"Pump\n2,Fan\n3,"Valve"\n4,Meter\n', /a quote in row 2 is never closed/],
      ["<html><table>\n<tr><td>a</td></tr>\n", /it is a web page/],
      ["Our pumps\n\nserial\nA1\n", /may be row 1 \(Our pumps\) or row 3/, { header: 3 }, [{ serial: "A1" }]],
      ["id,name\n1,Fan\n2,Pump, north\n3,Valve\n", /row 3 has 3 cells and the header 2/],
      ['id,name\n1,Fan\n2,"Pump\n3,Valve\n', /a quote in row 3 is never closed/],
      ["", /it has 0 bytes/],
      ["id,name,id\n1,Fan,2\n", /two columns are named "id"/],
      [Uint8Array.fromHex("d0cf11e0a1b11ae1"), /old format, or has a password/],
    ];
    for (const [content, message, options, wanted] of cases) {
      assert.match(await said(put("b.csv", content)), message);
      if (options) assert.deepEqual(await rows("b.csv", options), wanted);
    }
  });

  await t.step("and says what it left out or doubts", async () => {
    assert.match(
      await said(put("c.csv", `Devices\n${COMMAS}`)),
      /row 2 .* as the header; left out above it: row 1 \(Devices\)/,
    );
    const firstRows = [
      "Pump,north\nFan,south\n",
      "Boiler\nPump 1\nPump 2\n",
      "Pump,none\nFan,5\n",
      "Test device\nFan\n",
      "Gateway,Device\nPump,Sensor\n",
      "Device name\nDevice A\nDevice B\n",
      "deviceId,Active\na,Active\nb,Off\n",
      "Gerät;Ort\na;b\nc;d\n",
    ];
    for (const text of firstRows) {
      assert.match(
        await said(put("c.csv", text)),
        /row 1 \(.*\) was taken as the header. If that is data, give \{ header: 0/,
      );
    }
    assert.match(await said(put("c.csv", "imei,name\n3.52099E+14,Fan\n")), /row 2 has "3.52099E\+14".*rounded/);
    assert.match(await said(put("c.csv", `imei,name\n${"1,a\n".repeat(1500)}3.5E+14,b`)), /row 1502 has "3.5E\+14"/);
    assert.match(await said(put("c.csv", "name,kw\na,1\nb,2\nTotal,3\n")), /last row, 4, .* may be a total/);
    assert.match(await said(put("c.csv", "id,name\n1,Fan\nid,name\n2,Pump\n")), /row 3 repeats the header/);
    assert.match(await said(put("c.csv", "name,power\n,kW\na,1\nb,2\n")), /row 2 .* may hold units/);
    assert.match(await said(put("c.csv", "name,since\na,01/02/2026\n")), /"01\/02\/2026" under "since".*swap/);
    assert.match(await said(put("c.csv", "name,installed\na,46082\n")), /"46082" under "installed".*counts days/);
    assert.match(await said(put("c.csv", SEMICOLONS)), /"1,5" under "limit".*decimals or thousands/);
    assert.equal(
      await said(put("c.csv", "name,since,kw\na,2026-02-01,1.5\nb,,2\nc,2026-02-03,3\n"), { header: 1 }),
      "3",
    );
  });
});

testWith(openpyxl, "a workbook as people save it", async (t) => {
  await using folder = await withFolder(["--max-response-mb", "1"]);
  const { path, put, rows, said } = folder;
  python(
    path,
    `
def book():
    made = openpyxl.Workbook(); sheet = made.active; sheet.title = "Geräte"
    sheet["B1"] = "Our devices"; sheet.merge_cells("B1:E1")
    for at, row in {3: ["serial", "since", "seen", "kw", "on"],
        4: [42, datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 10, 30, 5), 1.5, True],
        6: ["007 ", None, datetime.time(6, 15), -2, False]}.items():
        for column, value in enumerate(row): sheet.cell(at, column + 2, value)
    sheet["B4"].number_format = "00000"; sheet["E4"].number_format = "#,##0.00"
    made.create_sheet("Empty"); lists = made.create_sheet("Lists"); lists["A1"] = "x"; lists.sheet_state = "hidden"
    return made
book().save("plain.xlsx")
made = book(); made.epoch = openpyxl.utils.datetime.CALENDAR_MAC_1904; made.save("mac.xlsx")
made = book(); made["Empty"].append(["note"]); made["Empty"].append(["A & B"]); made.save("two.xlsx")
made = openpyxl.Workbook(); sheet = made.active
for row in [["site", "iccid", "sum"], ["North", 8949020000123457000, "=1+1"], [None, "#N/A", 3]]: sheet.append(row)
sheet.merge_cells("A2:A3"); sheet.row_dimensions[3].hidden = True; made.save("doubts.xlsx")
made = openpyxl.Workbook(); sheet = made.active; sheet.append(["time"])
for value, shown in [(90 / 86400, "mm:ss"), (1.5 / 86400, "mm:ss.0"), (1.5, "[h]:mm"), (46082.5, "hh:mm")]:
    sheet.append([value]); sheet.cell(sheet.max_row, 1).number_format = shown
made.save("times.xlsx")
`,
  );
  const wanted = [
    { serial: "00042", since: "2026-03-01", seen: "2026-03-01T10:30:05", kw: 1.5, on: true },
    { serial: "007", since: null, seen: "06:15:00", kw: -2, on: false },
  ];
  await t.step("keeps zeros and dates, under a title and in either calendar", async () => {
    assert.deepEqual(await rows("plain.xlsx"), wanted);
    assert.deepEqual(await rows("mac.xlsx"), wanted);
    const times = (await rows("times.xlsx")).map(({ time }) => time);
    assert.deepEqual(times, ["00:01:30", "00:00:01.500", "36:00:00", "2026-03-01T12:00:00"]);
  });

  await t.step("has its sheet named when there are several", async () => {
    assert.match(await said("two.xlsx"), /has the sheets "Geräte", "Empty". Say which/);
    assert.deepEqual(await rows("two.xlsx", { sheet: "geräte " }), wanted);
    assert.deepEqual(await rows("two.xlsx", { sheet: 2 }), [{ note: "A & B" }]);
    assert.match(await said("two.xlsx", { sheet: "Other" }), /no sheet "Other", but "Geräte"/);
  });

  await t.step("comes with a word on cells that are not what they seem", async () => {
    const all = await said("doubts.xlsx");
    const doubts = [/B2 is a number of more than 15/, /C2 is a formula with no value/, /B3 holds the error #N\/A/];
    for (const doubt of [...doubts, /A2:A3 are merged/, /hidden .* row 3/]) assert.match(all, doubt);
  });

  await t.step("gives no 0 for a formula that was never computed", async () => {
    const parts = unzipSync(readFileSync(join(path, "doubts.xlsx")));
    const edit = (part, from, to) => parts[part] = strToU8(Buffer.from(parts[part]).toString().replace(from, to));
    // As XlsxWriter saves it, and then as Excel does.
    edit("xl/worksheets/sheet1.xml", /<\/f><v.*?<\/c>/, "</f><v>0</v></c>");
    assert.match(await said(put("zero.xlsx", zipSync(parts))), /C2 is a formula with no value/);
    assert.equal((await rows("zero.xlsx"))[0].sum, null);
    // Only the first cell of an array formula names it.
    const zeros = '<f t="array" ref="C2:D3">A2:B3</f><v>0</v></c><c r="D2"><v>0</v></c><c r="E2"><v>0</v></c>';
    const sheet = "xl/worksheets/sheet1.xml";
    const array = strToU8(Buffer.from(parts[sheet]).toString().replace(/<f>.*?<\/row>/, `${zeros}</row>`));
    const { C, D, E } = (await rows(put("array.xlsx", zipSync({ ...parts, [sheet]: array })), { header: 0 }))[1];
    assert.deepEqual([C, D ?? null, E], [null, null, 0]);
    edit("xl/workbook.xml", 'fullCalcOnLoad="1"', "");
    assert.equal((await rows(put("zero.xlsx", zipSync(parts))))[0].sum, 0);
  });

  await t.step("is refused when it is cut short, or unpacks past the limit, whatever size it claims", async () => {
    const bytes = readFileSync(join(path, "plain.xlsx"));
    assert.match(await said(put("cut.xlsx", bytes.subarray(0, 2000))), /damaged or incomplete/);
    const size = 3_000_001;
    const large = Buffer.from(zipSync({ ...unzipSync(bytes), "xl/worksheets/sheet1.xml": strToU8(" ".repeat(size)) }));
    assert.match(await said(put("large.xlsx", large)), /unpacks to 2.9 MB.*1 MB of a file \(--max-response-mb\)/);
    const claimed = Buffer.from(Uint32Array.of(size).buffer);
    for (let at; (at = large.indexOf(claimed)) >= 0;) large.writeUInt32LE(1000, at);
    assert.match(await said(put("false.xlsx", large)), /it is damaged/);
    assert.match(await said(put("long.csv", "a\n".repeat(600_000))), /it has 1.1 MB, and a script can load 1 MB/);
  });
});

testWith(openpyxl, "what a script saves opens elsewhere with the same values, and holds no formula", async () => {
  await using folder = await withFolder();
  const names = [
    '=HYPERLINK("http://example.com")',
    "+cmd|x",
    "@SUM(1)",
    "-2+3",
    "a;=1",
    "'=1",
    "<&>\u0001_x0041_ 😀\nß",
  ];
  const table = `[{ id: "007", kw: -1.5, on: true, at: new Date("2026-03-01T10:30:05Z"), imei: 352099001761481,
    iccid: 8949020000123457001n, position: { lat: 1 } }, ...${JSON.stringify(names)}.map((name) => ({ name }))]`;
  const { all } = await folder.agent.execute(
    `for (const end of ["xlsx", "csv"]) await files.save("t." + end, ${table})`,
  );
  assert.match(all, /"t.csv" has a ' before 6 texts/);
  const [sheet, types, csv] = JSON.parse(python(
    folder.path,
    `sheet = openpyxl.load_workbook("t.xlsx").active
print(json.dumps([list(sheet.values), [cell.data_type for cell in sheet["H"]],
  list(csv.reader(open("t.csv", encoding="utf-8-sig", newline="")))], default=str))`,
  ));
  const header = ["id", "kw", "on", "at", "imei", "iccid", "position", "name"];
  const exact = ["8949020000123457001", '{"lat":1}'];
  assert.deepEqual(sheet.slice(0, 2), [header, [
    "007",
    -1.5,
    true,
    "2026-03-01 10:30:05",
    352099001761481,
    ...exact,
    null,
  ]]);
  assert.deepEqual(sheet.slice(2, -1).map((row) => row[7]), names.slice(0, -1));
  assert.deepEqual(types.slice(2), names.map(() => "s"));
  assert.deepEqual(csv.slice(0, 2), [header, [
    "007",
    "-1.5",
    "true",
    "2026-03-01T10:30:05.000Z",
    "352099001761481",
    ...exact,
    "",
  ]]);
  assert.deepEqual(csv.slice(2).map((row) => row[7]), [
    ...names.slice(0, 4).map((name) => `'${name}`),
    "a;'=1",
    "''=1",
    names[6],
  ]);
  for (const name of ["t.xlsx", "t.csv"]) {
    const [first, ...rest] = await folder.rows(name);
    assert.deepEqual([first.id, first.at, ...rest.map((row) => row.name)], [
      "007",
      "2026-03-01T10:30:05.000Z",
      ...names,
    ]);
  }
  const odd = [{ 2025: " a ", "b;c": '="007"' }, { 2025: "x,'-1", "b;c": "-1,cmd|x" }];
  for (const name of ["odd.csv", "odd.tsv", "odd.xlsx"]) {
    await folder.agent.value(`await files.save("${name}", ${JSON.stringify(odd)})`);
    assert.deepEqual(await folder.rows(name), odd);
  }
  const texts = [
    [`name,kw\n=1+1,-2\n"@a",-2.5\n"Süd, -5 °C","-1,x"`, `name,kw\n'=1+1,-2\n"'@a",-2.5\n"Süd, -5 °C","'-1,x"`],
    [`name;kw\r\n"+a";-1,5\r\n"b,=c";-1,5+x\r\n`, `name;kw\r\n"'+a";-1,5\r\n"b,=c";'-1,5+x\r\n`],
    [`a,b,c\n"x\n",=1,"y"\n'=1,a|-b,"""=1"""`, `a,b,c\n"x\n",'=1,"y"\n''=1,a|-b,"'""=1"""`],
  ];
  for (const [index, [given, wanted]] of texts.entries()) {
    const name = `own${index}.csv`;
    await folder.agent.value(`await files.save("${name}", ${JSON.stringify(given)})`);
    assert.equal(readFileSync(join(folder.path, name), "utf8"), `\uFEFF${wanted}`);
    assert.equal(await folder.agent.value(`return files.text("${name}")`), given);
  }
  assert.deepEqual((await folder.rows("own2.csv"))[1], { a: "'=1", b: "a|-b", c: '"=1"' });
});
