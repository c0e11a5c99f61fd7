/** The console of a process that serves no HTTP otherwise. Its code is loaded when the first page is asked for. */
import { log } from "../core/mod.ts";
import { chooseCaller } from "../run/mod.ts";
import type { App } from "./app.ts";

const HOST = "127.0.0.1";

async function handlerFor(app: App, url: string): Promise<Deno.ServeHandler> {
  const [{ localConsole }, { directSite }, { LocalSessions }, { Verifier }] = await Promise.all([
    import("../http/console/local.ts"),
    import("../http/middleware/site.ts"),
    import("../auth/local_sessions.ts"),
    import("../auth/signin/verifier.ts"),
  ]);
  const { runner, policy, clock, target: { platform, simulator, credential } } = app;
  const auth = { platform, url, policy, clock, store: runner.deps.store, verifier: new Verifier(platform, clock) };
  const local = new LocalSessions(auth, () => chooseCaller(platform, app.localConnection("the console"), url));
  const site = directSite({ host: HOST, allowedHosts: [] });
  const deps = { ...auth, runner, local, site, authenticator: {}, demoCredential: simulator && credential() };
  return localConsole(deps, (error) => log(`Internal error: ${error.message}`)).fetch;
}

/** Gives the address of the console for a platform's address. Each has its own, so no password goes to another. */
export function localConsoles(app: App): (url: string) => string {
  const addresses = new Map<string, string>();
  return (url) =>
    addresses.getOrInsertComputed(url, () => {
      let handler: Promise<Deno.ServeHandler> | undefined;
      const server = Deno.serve(
        { hostname: HOST, port: 0, onListen() {} },
        async (request, info) => (await (handler ??= handlerFor(app, url)))(request, info),
      );
      return `http://${HOST}:${server.addr.port}`;
    });
}
