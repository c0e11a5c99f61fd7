import { commandLine, Failure, log, messageOf, printJson, printTable, showTime } from "../../core/mod.ts";
import { policySettingsFrom } from "../../app/flags.ts";
import type { Invocation } from "../../app/invocation.ts";
import { openPrompts } from "../prompts.ts";
import { gatewayOf } from "./config.ts";
import { errorText, openGateway, wantsJson } from "./gateway.ts";
import { TokenFile } from "./token_file.ts";
import { discover, type GatewayTokens, loginAsClient, loginAsPerson, revoke } from "./oauth.ts";
import { listenForRedirect } from "./redirect.ts";

interface LoginFlags {
  clientId?: string;
  clientSecret?: string;
  scope?: string;
  browser: boolean;
}

async function obtain({ flags, variables }: Invocation<LoginFlags>, resource: string): Promise<GatewayTokens> {
  const clientId = flags.clientId?.trim();
  if (!clientId && (flags.clientId ?? flags.clientSecret) !== undefined) {
    throw new Failure("INVALID", "Cannot log in as a client without its id: give --client-id");
  }
  const askedScope = flags.scope?.trim().split(/[\s,]+/).join(" ") || undefined;
  const place = { server: await discover(resource), resource, askedScope };
  if (!clientId) {
    await using redirect = listenForRedirect({ opensBrowser: flags.browser });
    return await loginAsPerson(place, redirect);
  }
  const secret = flags.clientSecret || variables.MC8YP_CLIENT_SECRET ||
    await (await openPrompts())("Client secret", { masked: true });
  return loginAsClient({ ...place, clientId, clientSecret: secret.trim() });
}

export async function login(invocation: Invocation<LoginFlags>): Promise<void> {
  const { readOnly, restrict, allow, disable, noMcp } = policySettingsFrom(invocation.flags);
  // A limit that was accepted and then dropped would leave the login open.
  if (readOnly || [restrict, allow, disable, noMcp].some((rules) => rules?.length)) {
    throw new Failure(
      "INVALID",
      "Cannot keep policy flags in a login: choose read-only on the consent page, or give them to tools and api",
    );
  }
  const gateway = await gatewayOf(invocation);
  const tokenFile = new TokenFile(invocation, gateway);
  const fresh = await obtain(invocation, tokenFile.resource);
  await tokenFile.replace(async (earlier) => {
    // Nobody could end that grant once its token is forgotten. A client's own grant lives on in the new token.
    if (earlier && earlier.clientId !== fresh.clientId) await revoke(earlier).catch((error) => log(messageOf(error)));
    return fresh;
  });
  log(`Logged in to ${gateway} with ${fresh.scope}`);
}

export async function status(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  const gateway = await openGateway(invocation);
  const tokenFile = new TokenFile(invocation, gateway.url);
  if (!await tokenFile.read()) {
    throw new Failure("AUTHENTICATION", `Not logged in to ${gateway.url}: run ${commandLine("auth login --oauth")}`);
  }
  const response = await gateway.fetch(tokenFile.resource, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  if (!response.ok) throw new Failure(response.status >= 500 ? "NETWORK" : "INVALID", await errorText(response));
  const { server: { issuer }, clientId, scope, expiresAt } = (await tokenFile.read())!;
  const facts = { gateway: gateway.url, issuer, clientId, scopes: scope.split(" "), expiresAt: showTime(expiresAt) };
  if (wantsJson(invocation)) printJson(facts);
  else printTable(Object.entries({ ...facts, scopes: scope }));
}

export async function logout(invocation: Invocation): Promise<void> {
  const gateway = await gatewayOf(invocation);
  await new TokenFile(invocation, gateway).replace(async (login) => {
    // A login that could not be revoked for now is kept, so that the command can be repeated.
    await (login && revoke(login))?.catch((error) => {
      if (error.code !== "AUTHENTICATION") throw error;
    });
    log(login ? `Logged out of ${gateway}` : `Not logged in to ${gateway}`);
    return undefined;
  });
}
