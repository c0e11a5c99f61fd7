import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { DIST } from "./tools.ts";

/**
 * What a binary has baked in. Tenants, the data folder, documents and the binary's own path are the user's to choose,
 * so those permissions cannot name a host or a path. Scripts get none of them: their Worker has no permission.
 */
export function binaryFlags(): string[] {
  const { DENO_V8_FLAGS } = parseEnv(readFileSync(join(DIST, "runtime.env"), "utf8"));
  return [
    ...["--allow-net", "--allow-env", "--allow-read", "--allow-write"],
    // To start itself as a sandbox, and to load the keyring's native part.
    ...["--allow-run", "--allow-ffi"],
    "--allow-sys=homedir,systemMemoryInfo,userInfo,uid,gid,osRelease",
    ...["--deny-import", "--no-prompt"],
    `--v8-flags=${DENO_V8_FLAGS}`,
  ];
}
