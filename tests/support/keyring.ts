import assert from "node:assert/strict";
import { join } from "node:path";
import { program } from "./needs.ts";
import { cli, ROOT, scratch, spawn, until } from "./program.ts";

export const busAt = (folder) => ({
  MC8YP_KEYRING: undefined,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(folder, "bus")}`,
});

/** A real Secret Service on a bus of its own, which can start no other service. */
export async function startKeyring() {
  const stack = new AsyncDisposableStack();
  const { path } = stack.use(scratch());
  const env = busAt(path);
  const start = (...line) => {
    const own = { ...env, HOME: path, XDG_RUNTIME_DIR: path };
    return stack.use(spawn([], { env: own, wrap: () => line }));
  };
  const policy = `<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>`;
  Deno.writeTextFileSync(
    join(path, "bus.conf"),
    `<busconfig><listen>${env.DBUS_SESSION_BUS_ADDRESS}</listen><policy context="default">${policy}</policy></busconfig>`,
  );
  const bus = start("dbus-daemon", `--config-file=${join(path, "bus.conf")}`, "--print-address");
  await until(() => bus.stdout);
  const daemon = start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets");
  await daemon.type("keyring password").then(() => daemon.input.close());
  await until(async () => (await cli(["creds", "list"], { env })).code === 0, "the keyring");
  return {
    env,
    /** As another program would. */
    async put(entries) {
      const code = `import { Entry } from "@napi-rs/keyring";
        for (const [account, secret] of ${JSON.stringify(entries)}) new Entry("mc8yp", account).setPassword(secret);`;
      const wrap = () => [Deno.execPath(), "eval", "--config", join(ROOT, "deno.json"), code];
      const { code: exitCode, stderr } = await cli([], { env, wrap });
      assert.equal(exitCode, 0, stderr);
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

export const keyringPrograms = ["dbus-daemon", "gnome-keyring-daemon"].map(program);
