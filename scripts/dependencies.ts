/** What the bundle takes from npm besides code: the keyring's native parts, and licences. */
import { copyFile, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { keyringFile, TARGETS } from "./targets.ts";
import { deno } from "./tools.ts";

export interface NpmPackage {
  name: string;
  version: string;
  localPath: string;
}

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, NpmPackage & { dependencies: string[] }>;
}

const KEYRING = "@napi-rs/keyring";

/** The packages that these modules import, and those that they depend on. */
export async function programPackages(entries: string[]): Promise<NpmPackage[]> {
  const graphs: Graph[] = [];
  for (const entry of entries) graphs.push(JSON.parse(await deno(["info", "--json", entry])));
  const npmPackages: Graph["npmPackages"] = Object.assign({}, ...graphs.map((graph) => graph.npmPackages));
  const ids = new Set(graphs.flatMap(({ modules }) => modules).flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of ids) npmPackages[id]!.dependencies.forEach((dependency) => ids.add(dependency));
  const natives = TARGETS.map(({ keyring }) => `${KEYRING}-${keyring}`);
  return [...ids].sort().map((id) => npmPackages[id]!)
    .filter(({ name }) => !name.startsWith("@types/") && (!name.startsWith(`${KEYRING}-`) || natives.includes(name)));
}

export async function copyKeyrings(packages: NpmPackage[], folder: string): Promise<void> {
  for (const target of TARGETS) {
    // Deno fetches another system's package into its cache, and checks it against the lock file.
    await deno(["install", "--os", target.os, "--arch", target.arch, "--entrypoint", "src/store/access/keyring.ts"]);
    const { localPath } = packages.find(({ name }) => name === `${KEYRING}-${target.keyring}`)!;
    await copyFile(join(localPath, `keyring.${target.keyring}.node`), join(folder, keyringFile(target)));
  }
}

/** Each package's licence files. Packages with the same text share an entry. */
export async function licenceNotices(packages: NpmPackage[]): Promise<string> {
  const holders = new Map<string, string[]>();
  for (const { name, version, localPath } of packages) {
    const read = (file: string): Promise<string> => readFile(join(localPath, file), "utf8");
    const files = (await readdir(localPath)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file)).sort();
    const { license = "see its text" } = JSON.parse(await read("package.json"));
    const inReadme = async () => /^#+ licen[cs]e.*/ims.exec(await read("README.md").catch(() => ""))?.[0];
    const text = (await Promise.all(files.map(read))).join("\n\n").trim() || await inReadme() ||
      `The package holds no licence file. Its terms: https://spdx.org/licenses/${license}.html`;
    holders.set(text, [...holders.get(text) ?? [], `${name} ${version} (${license})`]);
  }
  const entries = [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
  const preface = "mc8yp is built from the npm packages below, and holds all or part of them. Each is unchanged but " +
    "for bundling, and is published on npm under the name and version given. The binaries and the image also hold " +
    "the Deno runtime (MIT, copyright the Deno authors).";
  return `${[preface, ...entries].join(`\n\n${"=".repeat(100)}\n`)}\n`;
}
