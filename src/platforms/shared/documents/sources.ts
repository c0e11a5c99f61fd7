/** Where documents and their parts come from: this machine's files, and the platform's own address. */
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { decodeLoosely, exchange, messageOf, normalizeUrl, splitPath } from "../../../core/mod.ts";
import { EXTENSION } from "../document_files.ts";

export interface Access {
  /** The platform's address, as typed. */
  url?: string;
  /** Asked for only when the platform refuses to give a document without. */
  credential?(): Promise<Record<string, string>>;
}

const MAX_DOCUMENT_MB = 64;

const isUrl = (source: string): boolean => /^https?:\/\//i.test(source);

const isFolder = (path: string): Promise<boolean> => stat(path).then((found) => found.isDirectory(), () => false);

async function download(source: string, { url, credential }: Access): Promise<Uint8Array> {
  if (!url || new URL(source).origin !== new URL(normalizeUrl(url)).origin) {
    throw new Error("only the host of --url is asked for documents; save it and give the file");
  }
  const ask = (own?: Record<string, string>) =>
    exchange(source, { headers: { accept: "application/json, application/yaml, */*;q=0.8", ...own } });
  let response = await ask();
  if (credential && [401, 403].includes(response.status)) response = await ask(await credential());
  if (response.status === 200) return response.body;
  const moved = response.headers.get("location")?.split("?")[0];
  throw new Error(`the platform answers ${response.status}${moved ? ` and points to ${moved}` : ""}`);
}

/** Throws an error whose message gives the reason alone. */
export async function readSource(source: string, access: Access): Promise<Uint8Array> {
  if (isUrl(source)) return download(source, access);
  try {
    if ((await stat(source)).size > MAX_DOCUMENT_MB * 2 ** 20) {
      throw new Error(`it is larger than ${MAX_DOCUMENT_MB} MB`);
    }
    return await readFile(source);
  } catch (cause) {
    const isMissing = cause instanceof Error && "code" in cause && cause.code === "ENOENT";
    throw new Error(isMissing ? "there is no such file or folder" : messageOf(cause), { cause });
  }
}

/** A file itself; a folder's JSON and YAML files in order of name; those of its folders where it has none. */
export async function sourcesAt(path: string, depth = 2): Promise<string[]> {
  if (isUrl(path) || !await isFolder(path)) return [path];
  const paths = (await readdir(path)).filter((name) => !name.startsWith(".")).sort().map((name) => join(path, name));
  const files = paths.filter((each) => EXTENSION.test(each));
  if (files.length > 0 || depth === 0) return files;
  return (await Promise.all(paths.map(async (each) => await isFolder(each) ? sourcesAt(each, depth - 1) : []))).flat();
}

/** A saved copy of what a URL names: a file with the end of its path, or the only one in a folder that it names. */
async function copyOf(url: string, folders: string[]): Promise<string> {
  const segments = splitPath(new URL(url).pathname).map(decodeLoosely);
  for (const folder of folders) {
    for (const [index, segment] of segments.entries()) {
      const file = join(folder, ...segments.slice(index));
      if (EXTENSION.test(file) && await stat(file).catch(() => {})) return file;
      const inside = await isFolder(join(folder, segment)) ? await sourcesAt(join(folder, segment), 0) : [];
      if (inside.length === 1) return inside[0]!;
    }
  }
  throw new Error("a reference is never fetched from another host; save the file beside the document");
}

/** The one name of a file or URL. */
export const locationOf = async (source: string): Promise<string> =>
  isUrl(source) ? new URL(source).href : await realpath(source).catch(() => resolve(source));

/**
 * Gives the location that a reference in the document `root`, or in one of its parts, leads to. What it finds there
 * reaches agents, so a served document gets no file, and a saved one no file that is hidden or far from it.
 */
export async function locatorFor(root: string, named: readonly string[]) {
  const near = isUrl(root) ? [] : [dirname(root), dirname(dirname(root))];
  const folders = [...near, ...await Promise.all(named.filter((path) => !isUrl(path)).map(locationOf))];
  return async (reference: string, from: string): Promise<string> => {
    if (isUrl(root)) {
      const { href } = new URL(reference, from);
      if (!isUrl(href)) throw new Error("a served document cannot refer to a file");
      return href;
    }
    const path = isUrl(reference)
      ? await copyOf(reference, folders)
      : resolve(dirname(from), decodeLoosely(reference).replaceAll("\\", "/"));
    const file = await locationOf(path);
    const isWithin = (folder: string) =>
      (file + sep).startsWith(join(folder, sep)) && !relative(folder, file).split(sep).some((name) => name[0] === ".");
    if (EXTENSION.test(file) && folders.some(isWithin)) return file;
    throw new Error(
      "only JSON and YAML files in the document's folder, the one above it or one from --openapi are read",
    );
  };
}
