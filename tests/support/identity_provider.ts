/** A real OpenID provider on loopback, and a simulated tenant that takes its access tokens. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { program } from "./needs.ts";
import { ROOT, scratch, spawn, until } from "./program.ts";

export const node = program("node");
export const CLIENT_SECRET = "the gateway's secret";

/** The tenant asks the provider about each token that it has not seen, and offers the provider on its login page. */
function trust(tenant, issuer) {
  const [seen, ended] = [new Set(), new Set()];
  tenant.intercept(async (request, next) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/tenant/loginOptions") {
      const { loginOptions } = await (await next()).json();
      const initRequest = "https://another-name.invalid/tenant/oauth?response_type=code";
      return Response.json({ loginOptions: [...loginOptions, { type: "OAUTH2", initRequest }] });
    }
    if (pathname === "/tenant/oauth" && request.method === "GET") {
      return Response.redirect(`${issuer}/auth?response_type=code&client_id=terminal&scope=openid`);
    }
    const authorization = request.headers.get("authorization") ?? "";
    const [, token] = /^Bearer (.*)/.exec(authorization) ?? [];
    if (token && !seen.has(token)) {
      const { sub } = await (await fetch(`${issuer}/me`, { headers: { authorization } })).json().catch(() => ({}));
      if (sub && !ended.has(token)) tenant.state.sessions.set(token, { userName: sub, expiresAtMs: Infinity });
      seen.add(token);
    }
    return next();
  });
  return {
    accessTokens: seen,
    /** As when their hour is over. */
    endAccessTokens: () => seen.forEach((token) => ended.add(token) && tenant.state.sessions.delete(token)),
  };
}

/** `set` takes `redirects` (before any sign-in), `disabled` (names) and `isDown`, and gives the count of `renewals`. */
export async function startProvider(tenant) {
  await using stack = new AsyncDisposableStack();
  // Node cannot read Deno's cache of packages.
  const file = join(stack.use(scratch()).path, "provider.mjs");
  const source = join(import.meta.dirname, "identity_provider_main.js");
  const { code, stderr } = await new Deno.Command(Deno.execPath(), { args: ["bundle", "-o", file, source], cwd: ROOT })
    .output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  const running = stack.use(spawn([], { wrap: () => ["node", file] }));
  async function set(change = {}) {
    const id = crypto.randomUUID();
    await running.type(`${JSON.stringify({ id, ...change })}\n`);
    return JSON.parse(
      await until(() => {
        assert.equal(running.code, undefined, running.stderr);
        return running.stdout.split("\n").slice(0, -1).find((line) => line.includes(id));
      }),
    );
  }
  const { issuer } = await set();
  const kept = stack.move();
  return { issuer, set, ...trust(tenant, issuer), [Symbol.asyncDispose]: () => kept.disposeAsync() };
}

/** Goes through the provider's own pages, however many it shows. */
export async function signInAtProvider(page, { issuer }, user) {
  await page.locator("[name=login]").fill(user);
  await page.locator("[name=password]").fill("any");
  while (page.url().startsWith(issuer) && await page.getByRole("button").count()) {
    await Promise.all([page.waitForEvent("load"), page.getByRole("button").first().click()]);
  }
}
