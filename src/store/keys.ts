/** Where the store's keys come from: the variables, or else files in the data folder. */
import { join } from "node:path";
import { newSecret, secretIn } from "./seal.ts";

export interface KeySource {
  home?: string;
  /** Defaults to the one in the home folder. */
  secret?: string;
  /** The one before, while the key is being changed. */
  oldSecret?: string;
}

const filesIn = (home: string) => ({ key: join(home, "secret.key"), old: join(home, "secret.key.old") });

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Deno.errors.NotFound)) throw error;
}

/** The key to write with, and then any other to read with. */
export async function readKeys({ home, secret, oldSecret }: KeySource): Promise<string[]> {
  if (secret || !home) return [...new Set([secret ?? newSecret(), oldSecret ?? []].flat())];
  const { key, old } = filesIn(home);
  return [...new Set([await secretIn(key), (await Deno.readTextFile(old).catch(unlessMissing))?.trim() ?? []].flat())];
}

/** Whole or not at all, and on disk before it returns. */
async function writeDurably(home: string, path: string, text: string): Promise<void> {
  {
    using file = await Deno.open(`${path}.draft`, { write: true, create: true, truncate: true, mode: 0o600 });
    await file.write(new TextEncoder().encode(text));
    await file.sync();
  }
  await Deno.rename(`${path}.draft`, path);
  // Windows cannot open a folder.
  if (Deno.build.os === "windows") return;
  using folder = await Deno.open(home);
  await folder.sync();
}

/** Puts a new key in the file, and keeps the old one beside it. */
export async function replaceKeyFile(home: string): Promise<void> {
  const { key, old } = filesIn(home);
  await writeDurably(home, old, await secretIn(key));
  await writeDurably(home, key, newSecret());
}

/** Takes the old key out of use, and returns where it is now. Backups need it, and so may another database. */
export async function retireOldKeyFile(home: string): Promise<string> {
  const { key, old } = filesIn(home);
  const retired = `${key}.until-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  await Deno.rename(old, retired);
  return retired;
}
