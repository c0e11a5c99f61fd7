/** The loopback redirect of a native app. See RFC 8252, section 7.3. */
import { Failure, log, within } from "../../core/mod.ts";
import { openInBrowser } from "../browser.ts";

const WAIT_MS = 10 * 60_000;

export interface Redirect extends AsyncDisposable {
  uri: string;
  /** Sends the person to `url`, and gives the parameters that the browser comes back with. */
  visit(url: URL, state: string): Promise<URLSearchParams>;
}

export function listenForRedirect({ opensBrowser }: { opensBrowser: boolean }): Redirect {
  const returned = Promise.withResolvers<URLSearchParams>();
  let awaited: string | undefined;
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const { searchParams } = new URL(request.url);
    if (searchParams.get("state") !== awaited) {
      return new Response("This is not the login in progress.", { status: 404 });
    }
    returned.resolve(searchParams);
    return new Response("You can close this page. The terminal shows how the login ended.");
  });
  return {
    uri: `http://127.0.0.1:${server.addr.port}/callback`,
    async visit(url, state) {
      awaited = state;
      log(`Log in with a browser on this machine:\n${url}`);
      if (opensBrowser) openInBrowser(url.href);
      const parameters = await within(WAIT_MS, returned.promise);
      if (!parameters) throw new Failure("AUTHENTICATION", `Nobody logged in within ${WAIT_MS / 60_000} minutes`);
      return parameters;
    },
    async [Symbol.asyncDispose]() {
      await within(1000, server.shutdown());
    },
  };
}
