import { interruption, openApp, openStore } from "../../app/app.ts";
import type { Invocation } from "../../app/invocation.ts";
import { localConsoles } from "../../app/local_console.ts";
import { ticketFor } from "../../auth/local_sessions.ts";
import { Failure, isLoopback, log, oneLine } from "../../core/mod.ts";
import { chooseCaller } from "../../run/mod.ts";
import type { Store } from "../../store/mod.ts";
import { openInBrowser } from "../browser.ts";
import { CLIENT, hasPerson } from "../terminal.ts";

export async function openConsole(invocation: Invocation<{ browser: boolean }>): Promise<void> {
  if (!hasPerson()) {
    throw new Failure("POLICY_DENIED", "Only a person at a terminal can open the console, and this is not a terminal");
  }
  async function open(store: Store, page: URL): Promise<void> {
    const address = await ticketFor(store, page);
    log(`Opening ${page}. If no browser does, this address signs you in once, within two minutes:\n${address}`);
    if (invocation.flags.browser) openInBrowser(address);
  }

  // A link that is copied out of a sentence brings its punctuation along.
  const link = invocation.args[0]?.trim().replace(/[.,;:)`]+$/, "");
  if (link && !/^plan_\w+$/i.test(link)) {
    const page = URL.parse(link);
    if (page?.protocol !== "http:" || !isLoopback(page)) {
      throw new Failure("INVALID", `"${oneLine(link)}" is neither a plan nor a link to a console on this machine`);
    }
    await using store = openStore(invocation);
    return await open(store, page);
  }
  await using app = await openApp(invocation);
  const { runner: { deps: { store, platform } }, target } = app;
  const { principal } = await chooseCaller(platform, app.localConnection(CLIENT), target.url).catch((error) => {
    throw error instanceof Failure ? new Failure(error.code, error.message.replace("tenantUrl", "--url")) : error;
  });
  const interrupted = interruption();
  await open(store, new URL(`${localConsoles(app)(principal.url)}/approvals${link ? `/${link}` : ""}`));
  log("The console runs until you press Ctrl-C.");
  await interrupted;
}
