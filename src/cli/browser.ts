import { spawn } from "node:child_process";

/** None goes through a shell, which would read the address's `&`. */
const OPENERS: Record<string, string[]> = { darwin: ["open"], windows: ["rundll32", "url.dll,FileProtocolHandler"] };

/** Says nothing when there is no browser, so print the address too. */
export function openInBrowser(address: string): void {
  const [command, ...args] = OPENERS[Deno.build.os] ?? ["xdg-open"];
  spawn(command!, [...args, address], { stdio: "ignore", detached: true }).on("error", () => {}).unref();
}
