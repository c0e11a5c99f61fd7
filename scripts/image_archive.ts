import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { run, scratchFolder, sha256 } from "./tools.ts";

/**
 * Rewrites a saved image in the layout of `docker save` before Docker 25, since older Cumulocity versions refuse the
 * newer one: `manifest.json`, `<hash>.json`, and an uncompressed `<hash>/layer.tar` for each layer.
 */
export async function classicArchive(saved: Uint8Array, tag: string): Promise<Uint8Array> {
  using from = scratchFolder();
  using to = scratchFolder();
  // Relative names, since some builds of tar take the colon of a Windows drive for a host's.
  await writeFile(join(from.path, "image.tar"), saved);
  await run("tar", ["-xf", "image.tar"], { cwd: from.path });
  const read = (name: string) => readFile(join(from.path, name));
  const written = new Set<string>();
  async function write(name: string, content: Uint8Array | string): Promise<string> {
    await mkdir(dirname(join(to.path, name)), { recursive: true });
    await writeFile(join(to.path, name), content);
    written.add(name.split("/")[0]!);
    return name;
  }

  const [image]: [{ Config: string; Layers: string[] }] = JSON.parse(String(await read("manifest.json")));
  const config = await read(image.Config);
  const { os, architecture } = JSON.parse(String(config));
  if (`${os}/${architecture}` !== "linux/amd64") {
    throw new Error(`Cannot package an image for ${os}/${architecture}: Cumulocity runs linux/amd64`);
  }
  const layers: string[] = [];
  for (const name of image.Layers) {
    const stored = await read(name);
    // Docker's containerd store saves layers as it pulled them.
    const layer = stored[0] === 0x1f && stored[1] === 0x8b ? gunzipSync(stored) : stored;
    layers.push(await write(`${sha256(layer)}/layer.tar`, layer));
  }
  const manifest = [{ Config: await write(`${sha256(config)}.json`, config), RepoTags: [tag], Layers: layers }];
  await write("manifest.json", JSON.stringify(manifest));
  // macOS would add a file of attributes for each entry.
  await run("tar", ["-cf", "image.tar", ...written], { cwd: to.path, env: { COPYFILE_DISABLE: "1" } });
  return await readFile(join(to.path, "image.tar"));
}
