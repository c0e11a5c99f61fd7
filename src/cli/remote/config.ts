import { commandLine, Failure, isConfidential, log, normalizeUrl, oneLine, print } from "../../core/mod.ts";
import type { Invocation } from "../../app/invocation.ts";
import { PrivateFile } from "./files.ts";

const configOf = (invocation: Invocation): PrivateFile<{ gateway?: string }> =>
  new PrivateFile(invocation, "config.json");

function gatewayUrl(typed: string): string {
  const url = normalizeUrl(typed).replace(/\/mcp$/i, "");
  if (isConfidential(new URL(url))) return url;
  const message = `Cannot use ${url} as the gateway: tokens would cross the network unencrypted, so use https`;
  throw new Failure("INVALID", message);
}

function checkKey(key = "gateway"): void {
  if (key.trim().toLowerCase() === "gateway") return;
  throw new Failure("INVALID", `There is no setting "${oneLine(key)}": the only one is gateway`);
}

/** The gateway's address, without `/mcp`. */
export async function gatewayOf(invocation: Invocation): Promise<string> {
  // Whoever gives these believes that the command goes somewhere else.
  if (invocation.flags.demo || invocation.flags.url) {
    throw new Failure("INVALID", "Cannot use --demo or --url here: this command goes to the gateway that config names");
  }
  const { gateway } = await configOf(invocation).read() ?? {};
  if (!gateway) throw new Failure("INVALID", `No gateway is set: run ${commandLine("config set gateway URL")}`);
  return gatewayUrl(gateway);
}

export async function set(invocation: Invocation): Promise<void> {
  const [key, value] = invocation.args;
  checkKey(key);
  const gateway = gatewayUrl(value!);
  await configOf(invocation).update((config) => ({ ...config, gateway }));
  log(`The gateway is ${gateway}`);
}

export async function get(invocation: Invocation): Promise<void> {
  checkKey(invocation.args[0]);
  print(await gatewayOf(invocation));
}
