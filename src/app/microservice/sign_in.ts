import { Failure, isSafeMethod } from "../../core/mod.ts";
import { type Caller, fingerprintOf, narrow, parsePolicy } from "../../gate/mod.ts";
import { SERVICE_ROLE } from "../../platforms/cumulocity/microservice/manifest.ts";
import type { Subscriptions } from "../../platforms/cumulocity/microservice/subscriptions.ts";
import {
  hasSessionCookie,
  hasXsrfToken,
  NOT_FOR_SCRIPTS,
  ownPrefixes,
} from "../../platforms/cumulocity/microservice/requests.ts";
import type { Credential } from "../../platforms/mod.ts";
import { type Access, type AuthDeps, type Authenticator, holdsRole } from "../../auth/mod.ts";
import { senderOf } from "../../http/middleware/origin.ts";
import { parseSettings, type TenantSettings, underCeiling } from "./settings.ts";
import { forwardedHostname } from "./site.ts";

const SETTINGS_FRESH_MS = 3000;

export interface MicroserviceAuthenticator extends Authenticator {
  /** The domain of the tenant whose user made this request, once it is authenticated. */
  domainOf(request: Request): string | undefined;
}

/** Callers come through the platform's proxy, from any tenant that subscribes, each under its own tenant's policy. */
export function microserviceAuthenticator(deps: AuthDeps, subscriptions: Subscriptions): MicroserviceAuthenticator {
  const { platform, verifier, url, policy } = deps;
  const recentSettings = new Map<string, Promise<TenantSettings>>();
  const domains = new WeakMap<Request, string | undefined>();

  /** Reading them also shows whether the tenant still subscribes. A failure is not remembered. */
  function settingsOf(tenantId: string): Promise<TenantSettings> {
    return recentSettings.getOrInsertComputed(tenantId, () => {
      const settings = subscriptions.settings(tenantId).then(parseSettings);
      const forget = (): boolean => recentSettings.delete(tenantId);
      settings.then(() => Deno.unrefTimer(setTimeout(forget, SETTINGS_FRESH_MS)), forget);
      return settings;
    });
  }

  async function credentialOf(request: Request): Promise<Credential> {
    const credential = platform.accounts.fromRequest(request.headers, url);
    if (!credential) throw new Failure("AUTHENTICATION", "Send your Cumulocity credentials with the request");
    if (credential.token || credential.tenantId) return credential;
    // The proxy took the tenant from the host name, and the in-cluster address names none.
    const tenantId = await subscriptions.tenantAt(forwardedHostname(request));
    if (tenantId) return { ...credential, tenantId };
    throw new Failure("AUTHENTICATION", "Put the tenant's id before the user name, as in t12345/name");
  }

  /** Only the credential changes: plans, results and the audit stay the person's. */
  async function withServiceUser(person: Caller): Promise<Caller> {
    const credential = await subscriptions.serviceUser(person.principal.tenantId);
    const authorizer = platform.accounts.authorizer(credential);
    return {
      principal: person.principal,
      credential,
      fingerprint: `${person.fingerprint} ${fingerprintOf(credential)}`,
      authorizer: { ...authorizer, secrets: () => [...authorizer.secrets(), ...person.authorizer.secrets()] },
    };
  }

  async function accessOf(request: Request, { isPerson = false } = {}): Promise<Access> {
    const verified = await verifier.verify(await credentialOf(request));
    const { caller, identity: { tenantId, roles } } = verified;
    const settings = await settingsOf(tenantId);
    const domain = await subscriptions.domain(tenantId);
    domains.set(request, domain);
    const person = { ...caller, principal: { ...caller.principal, tenantLabel: domain ?? tenantId } };
    const asService = settings.usesServiceUser && roles.includes(SERVICE_ROLE);
    const ownAddresses = ownPrefixes(request.headers, subscriptions.applicationName).map((prefix) => `${prefix}/**`);
    const ownLimits = parsePolicy("this service", { restrict: [...ownAddresses, ...asService ? NOT_FOR_SCRIPTS : []] });
    return {
      caller: asService ? await withServiceUser(person) : person,
      policy: narrow(underCeiling(policy, settings.policy), ownLimits, { mayEnable: false }),
      mayEnable: !asService,
      isApprover: isPerson && await holdsRole(platform, verified, settings.approverRole ?? deps.approverRole),
    };
  }

  function requireXsrfToken({ headers }: Request): void {
    if (hasXsrfToken(headers)) return;
    throw new Failure("AUTHENTICATION", "With a session cookie, repeat the XSRF-TOKEN cookie in X-XSRF-TOKEN");
  }

  return {
    async authenticate(request) {
      if (hasSessionCookie(request.headers)) requireXsrfToken(request);
      return await accessOf(request);
    },
    policyFor: async ({ tenantId }) => underCeiling(policy, (await settingsOf(tenantId)).policy),
    async person(request) {
      if (!hasSessionCookie(request.headers) || !isFromBrowser(request)) {
        throw new Failure("AUTHENTICATION", "Open this page in a browser in which you are logged in to the tenant");
      }
      if (!isSafeMethod(request.method)) requireXsrfToken(request);
      return await accessOf(request, { isPerson: true });
    },
    // A Basic challenge would open the browser's own password box.
    challenge: ({ headers }) => `${hasSessionCookie(headers) ? "Bearer" : "Basic"} realm="mc8yp"`,
    domainOf: (request) => domains.get(request),
  };
}

/**
 * An agent's host is handed the user's credentials, perhaps with the headers of the chat's own request, so the cookie
 * proves no person. A browser also says that it is showing the page, or sending for a page of this origin.
 */
function isFromBrowser(request: Request): boolean {
  if (isSafeMethod(request.method)) return request.headers.get("sec-fetch-dest") === "document";
  return senderOf(request) === "own page";
}
