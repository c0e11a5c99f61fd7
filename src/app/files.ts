/** Where scripts' files are: a folder on this machine, or the store. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Failure, oneLine, type Owner } from "../core/mod.ts";
import { type FileSpace, Folder, StoredFiles } from "../files/mod.ts";
import type { Store } from "../store/mod.ts";
import { limitsFrom } from "./flags.ts";
import { homeFolder } from "./installation.ts";
import type { Invocation } from "./invocation.ts";

export function filesInFolder({ flags, variables }: Invocation): () => FileSpace {
  const home = homeFolder(variables);
  // A client's settings file is not read by a shell.
  const named = flags.files?.trim().replace(/^~(?=$|[/\\])/, homedir);
  const folder = new Folder(resolve(named || join(home, "files")), limitsFrom(flags).filesBytes);
  const refuse = (reason: string): Failure =>
    new Failure("INVALID", `Cannot use --files "${oneLine(named!)}": ${reason}`);
  if (named && existsSync(named) && !Deno.statSync(named).isDirectory) throw refuse("it is not a folder");
  const real = (path: string): string => existsSync(path) ? Deno.realPathSync(path) : resolve(path);
  if (named && real(named) === real(home)) throw refuse("it is the data folder, which holds the store and its key");
  return () => folder;
}

export function filesInStore({ flags }: Invocation, store: Store): (owner?: Owner) => FileSpace {
  if (flags.files) {
    throw new Failure("INVALID", "Cannot use --files with serve: each user has their own files, on the page /files");
  }
  const { filesBytes } = limitsFrom(flags);
  return (owner) => {
    if (!owner) throw new Failure("AUTHENTICATION", "Only a caller with a credential has files");
    return new StoredFiles(store, owner, filesBytes);
  };
}
