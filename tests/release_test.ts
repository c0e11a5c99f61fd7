import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import project from "../deno.json" with { type: "json" };
import npmPackage from "../package.json" with { type: "json" };
import { program, testWith } from "./support/needs.ts";
import { classicArchive } from "../scripts/image_archive.ts";
import { deno, ROOT, run, scratchFolder, sha256 } from "../scripts/tools.ts";

function writeAll(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

Deno.test("the npm package has the program's version, and every package the same runtime", () => {
  assert.equal(npmPackage.version, project.version);
  const versions = ["Dockerfile", ".github/workflows/release.yml", ".github/workflows/specs.yml"]
    .map((file) => /(?:deno:bin-|deno.version: )([\d.]+)/i.exec(readFileSync(join(ROOT, file), "utf8"))[1]);
  assert.deepEqual([...new Set(versions)], [npmPackage.optionalDependencies.deno.replace("~", "")]);
});

testWith(program("tar"), "an image saved by Docker 25 is rewritten in the classic layout", async () => {
  const layers = ["first", "second"].map((text) => Buffer.from(text));
  async function saved(architecture) {
    using folder = scratchFolder();
    const blobs = [JSON.stringify({ os: "linux", architecture }), gzipSync(layers[0]), layers[1]]
      .map((blob) => [`blobs/sha256/${sha256(blob)}`, blob]);
    const [Config, ...Layers] = blobs.map(([name]) => name);
    writeAll(folder.path, { ...Object.fromEntries(blobs), "manifest.json": JSON.stringify([{ Config, Layers }]) });
    await run("tar", ["-cf", "saved.tar", "blobs", "manifest.json"], { cwd: folder.path });
    return readFileSync(join(folder.path, "saved.tar"));
  }

  using folder = scratchFolder();
  writeAll(folder.path, { "image.tar": await classicArchive(await saved("amd64"), "mc8yp-server:1.0.0") });
  assert.doesNotMatch(await run("tar", ["-xvf", "image.tar"], { cwd: folder.path }), /blobs/);
  const read = (name) => readFileSync(join(folder.path, name));
  const [{ Config, Layers, RepoTags }] = JSON.parse(read("manifest.json"));
  assert.equal(Config, `${sha256(read(Config))}.json`);
  assert.deepEqual(Layers, layers.map((layer) => `${sha256(layer)}/layer.tar`));
  assert.deepEqual(Layers.map(read), layers);
  assert.deepEqual(RepoTags, ["mc8yp-server:1.0.0"]);
  await assert.rejects(classicArchive(await saved("arm64"), "x:1"), /Cumulocity runs linux\/amd64/);
});

Deno.test("the report of changed specs names operations, and passes over what is the same", async () => {
  using folder = scratchFolder();
  const spec = (paths, indent) => JSON.stringify({ openapi: "3.0.0", paths }, null, indent);
  writeAll(folder.path, {
    "before/core/release.json": spec({ "/a": { get: {}, put: {}, post: {} } }),
    "now/core/release.json": spec({ "/a": { get: {}, put: { summary: "New" } }, "/b": { delete: {} } }),
    "before/dtm/release.json": spec({ "/c": { get: {} } }),
    "now/dtm/release.json": spec({ "/c": { get: {} } }, 2),
  });
  const folders = ["before", "now"].map((name) => join(folder.path, name));
  const report = await deno(["run", "-A", "scripts/spec_changes.ts", ...folders]);
  assert.match(report, /^## release\s+Added.*\n- `DELETE \/b`\s+Removed.*\n- `POST \/a`\s+Changed.*\n- `PUT \/a`\s+$/);
});
