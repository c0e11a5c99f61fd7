/** Stands for `@napi-rs/keyring` in the bundle, which has no `node_modules` in which to find the native part. */
import { createRequire } from "node:module";

type Library = typeof import("@napi-rs/keyring");

const native: Library = createRequire(import.meta.url)(`./keyring.${Deno.build.target}.node`);

export const { AsyncEntry, Entry, findCredentials, findCredentialsAsync } = native;
