import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { ROOT } from "./support/program.ts";

const LAYERS = [
  "cli",
  "app",
  "http",
  "auth",
  "mcp",
  "run",
  "output",
  "sandbox",
  "plans",
  "files",
  "gate",
  "audit",
  "platforms",
  "catalog",
  "store",
  "simulator",
  "core",
];
const SOURCE = join(ROOT, "src");
const files = globSync("**/*.ts", { cwd: SOURCE }).filter((file) => !/_test\.ts$|_testing/.test(file));
const textOf = (file) => readFileSync(join(SOURCE, file), "utf8");
const folderOf = (file) => file.split(sep)[0];

/** Relative to `src/`. */
function importsOf(file) {
  const pattern = /(?:from |import\()"(\.[^"]+\.ts)"/g;
  return [...textOf(file).matchAll(pattern)].map(([, path]) => relative(SOURCE, join(SOURCE, dirname(file), path)));
}

Deno.test("imports between folders run one way, and only the command line uses the simulators", () => {
  assert.ok(files.length > 100);
  const wrong = files.flatMap((file) =>
    importsOf(file).filter((target) => {
      const [from, to] = [file, target].map(folderOf);
      return LAYERS.indexOf(to) < LAYERS.indexOf(from) ||
        (to === "simulator" && from !== "cli" && from !== "app" && from !== "simulator");
    }).map((target) => `${file} → ${target}`)
  );
  assert.deepEqual(wrong, []);
});

/** Each circle among `[from, to]` pairs. */
function circlesIn(imports) {
  const targets = Map.groupBy(imports, ([from]) => from);
  const cleared = new Set();
  function visit(node, trail) {
    if (trail.includes(node)) return [[...trail.slice(trail.indexOf(node)), node].join(" → ")];
    if (cleared.has(node)) return [];
    const next = new Set(targets.get(node)?.map(([, to]) => to));
    const circles = [...next].flatMap((target) => visit(target, [...trail, node]));
    cleared.add(node);
    return circles;
  }
  return [...targets.keys()].flatMap((node) => visit(node, []));
}

const imports = files.flatMap((file) => importsOf(file).map((target) => [file, target]));

Deno.test("no files import each other in a circle, even for types", () => {
  assert.deepEqual(circlesIn([["a", "b"], ["b", "c"], ["c", "b"]]), ["b → c → b"]);
  assert.deepEqual(circlesIn(imports), []);
});

Deno.test("no folders that stand side by side import each other in a circle", () => {
  const betweenFolders = imports.flatMap((pair) => {
    const [from, to] = pair.map((file) => dirname(file).split(sep));
    const fork = from.findIndex((name, index) => name !== to[index]);
    return fork >= 0 && fork < to.length ? [[from, to].map((path) => path.slice(0, fork + 1).join("/"))] : [];
  });
  assert.deepEqual(circlesIn(betweenFolders), []);
});

Deno.test("no folder has more than 20 source files", () => {
  assert.deepEqual([...Map.groupBy(files, dirname)].filter(([, each]) => each.length > 20).map(([name]) => name), []);
});

Deno.test("signing in knows nothing of MCP, and takes the time from its clock", () => {
  const own = files.filter((file) => folderOf(file) === "auth");
  assert.deepEqual(own.flatMap(importsOf).filter((target) => folderOf(target) === "mcp"), []);
  assert.deepEqual(own.filter((file) => textOf(file).includes("Date.now")), []);
});

Deno.test("stdio loads nothing of HTTP until a page is asked for", () => {
  const loaded = new Set(["cli/mod.ts", "cli/commands/stdio.ts", "mcp/mod.ts"].map((file) => join(file)));
  for (const file of loaded) {
    for (const [, path] of textOf(file).matchAll(/^(?:import|export) (?!type )[^;]*? from "(\.[^"]+\.ts)"/gm)) {
      loaded.add(join(dirname(file), path));
    }
  }
  assert.ok(loaded.has(join("app", "local_console.ts")));
  assert.deepEqual([...loaded].filter((file) => folderOf(file) === "http"), []);
});

Deno.test("only the command line reads the environment", () => {
  assert.deepEqual(files.filter((file) => folderOf(file) !== "cli" && /Deno\.env|process\.env/.test(textOf(file))), []);
});

Deno.test("the manual has the script reference that agents get", async () => {
  const { REFERENCE_FILE, referencePage } = await import("../scripts/reference.ts");
  assert.ok(readFileSync(REFERENCE_FILE, "utf8") === referencePage(), "Run: deno task docs");
});
