import * as z from "zod/mini";
import { decode, MAX_COLUMNS, pinFile, readTable, type SavedCell, wholeOf } from "../../files/mod.ts";
import { RunFiles } from "../run_files.ts";
import { Saving } from "../saving.ts";
import { type Capability, capability, jsonPayload, optionsOf, perScript } from "./capability.ts";

export const filesOfScript = perScript((script) => new RunFiles(script, () => script.requests?.draft.held.length > 0));
const savings = perScript((): Saving[] => []);

const isCell = (cell: unknown): boolean =>
  Array.isArray(cell) ? typeof cell[0] === "number" && Math.abs(cell[0]) <= 8.64e15 : Object(cell) !== cell;
/** Checked without a schema, which would take longer than writing them. */
const rows = z.pipe(
  z.pipe(z.string(), z.transform((json): unknown => JSON.parse(json))),
  z.custom<SavedCell[][]>((all) => Array.isArray(all) && all.every((row) => Array.isArray(row) && row.every(isCell))),
);
const batch = z.union([
  z.object({ text: z.string() }),
  z.object({ base64: z.string() }),
  z.object({ columns: z.array(z.string()).check(z.maxLength(MAX_COLUMNS)), rows }),
]);
const encoding = z.string();
const rowsOptions = {
  sheet: z.union([z.string(), z.int()]),
  header: z.int(),
  delimiter: z.string().check(z.length(1)),
  encoding,
};

export const files: Capability[] = [
  capability({
    name: "files.list",
    stub: "global",
    input: z.unknown(),
    guide: () => "`files.list()`: the person's files, newest first, each with its `path` or `url`.",
    async handle(_input, script) {
      const files = filesOfScript(script);
      const all = await files.space.list();
      if (all.length === 0) script.notices.add(`There are no files yet. A person can ${files.howToAdd}`);
      return { value: all.map((file) => ({ ...files.show(file), modified: new Date(file.modifiedAt) })) };
    },
  }),
  capability({
    name: "files.rows",
    stub: "global",
    input: z.tuple([z.string(), optionsOf(rowsOptions)]),
    form: "files.rows(name, { sheet, header, delimiter, encoding })",
    guide: () =>
      "`files.rows(name, { sheet })`: a CSV or XLSX table as objects, by its header. A CSV's cells stay text. In XLSX a date is ISO text, and an empty cell `null`. Where the file is ambiguous, the error names the option to give.",
    async handle([name, given = {}], script) {
      const file = await filesOfScript(script).find(name);
      const { columns, rows, remarks } = await readTable(file, given, script.deps.limits.responseBytes);
      for (const remark of remarks) script.notices.add(remark);
      const keys = columns.map((column) => `${JSON.stringify(column)}:`);
      const objects = rows.map((row) => `{${row.map((cell, at) => keys[at] + JSON.stringify(cell)).join()}}`);
      return jsonPayload(`[${objects.toArray().join()}]`);
    },
  }),
  capability({
    name: "files.text",
    stub: "global",
    input: z.tuple([z.string(), optionsOf({ encoding })]),
    form: "files.text(name, { encoding })",
    guide: () => "`files.text(name)`: a file's exact text, so split its lines at `/\\r?\\n/`.",
    async handle([name, given], script) {
      const file = await filesOfScript(script).find(name);
      const bytes = await wholeOf(file, script.deps.limits.responseBytes);
      return jsonPayload(JSON.stringify(decode(file.name, bytes, given?.encoding)));
    },
  }),
  capability({
    name: "files.ref",
    stub: "global",
    input: z.tuple([z.string()], z.unknown()),
    form: "files.ref(name)",
    guide: () =>
      "`files.ref(name)`: a file of any size to send, as a request's `body` or as a form's file: `body: { file: files.ref(name) }`. The server streams it, and a plan sends it only as it was then.",
    async handle([name], script) {
      const pin = await pinFile(
        await filesOfScript(script).find(name),
        script.deps.limits.responseBytes,
        script.signal,
        (text) => script.requests?.draft.checkFile(name, text),
      );
      script.requests?.pins.add(JSON.stringify(pin));
      return { value: { $bytes: pin, name: pin.name, bytes: pin.bytes, sha256: pin.sha256 } };
    },
  }),
  capability({
    name: "beginFile",
    input: z.string(),
    guide: () =>
      `\`await files.save(name, data)\` gives \`{ name, bytes, rows }\` and the \`path\` or \`url\` to tell the person. Use it for anything too long to return.
- Rows (objects, in an array or an async iterable such as \`paginate\`) become .xlsx, .csv or .json, by the name. A generator's rows are never all in memory. Text and bytes are taken too.
- For people prefer .xlsx, which keeps an id's zeros and takes a \`Date\` as a date. \`{ columns }\` as a third argument chooses the columns.
- Nothing is replaced: a name that is taken gets a number.`,
    handle: (name, script) => ({
      value: savings(script).push(new Saving(filesOfScript(script), name, script.requests?.draft.numbers)) - 1,
    }),
  }),
  capability({
    name: "addToFile",
    input: z.object({ id: z.int(), batch }),
    form: `rows of at most ${MAX_COLUMNS} columns, whose names are text`,
    handle: async ({ id, batch }, script) => ({ value: await savings(script)[id]!.add(batch) }),
  }),
  capability({
    name: "endFile",
    input: z.object({ id: z.int(), rows: z.optional(z.int()) }),
    handle: async ({ id, rows }, script) => ({ value: { ...await savings(script)[id]!.end(), rows } }),
  }),
  capability({
    name: "dropFile",
    input: z.int(),
    handle: async (id, script) => ({ value: await savings(script)[id]!.drop() }),
  }),
];
