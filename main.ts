import { followLauncher } from "./src/cli/launcher.ts";

// A compiled binary has no other way to start a sandbox than to start itself.
if (Deno.args[0] === "__sandbox") {
  await import("./src/sandbox/child/child.ts");
} else {
  followLauncher();
  await (await import("./src/cli/mod.ts")).main(Deno.args, import.meta.url);
}
