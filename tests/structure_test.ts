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
function importsOf(file, pattern = /(?:from |import\()"(\.[^"]+\.ts)"/g) {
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

Deno.test("no files load each other in a circle", () => {
  const cleared = new Set();
  const visit = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail, file].join(" → "));
    if (cleared.has(file)) return;
    for (const target of importsOf(file, /^(?:import|export) (?!type )[^;]*?from "(\.[^"]+\.ts)"/gm)) {
      visit(target, [...trail, file]);
    }
    cleared.add(file);
  };
  for (const file of files) visit(file, []);
});

Deno.test("only the command line reads the environment", () => {
  assert.deepEqual(files.filter((file) => folderOf(file) !== "cli" && /Deno\.env|process\.env/.test(textOf(file))), []);
});
