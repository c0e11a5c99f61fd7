import type { ApiResponse, Risk } from "../../../core/mod.ts";
import { exchange, Failure, PlatformError, responseJson, RISKS } from "../../../core/mod.ts";
import type { Authorizer, Credential, Identity, MayRead } from "../../platform.ts";
import { errorIn } from "../requests/errors.ts";
import { listAt, textAt } from "../routes.ts";

type Get = (path: string) => Promise<ApiResponse>;

const EVENTS = "/event/events";
const DATA = "ALARM|BINARY|DIGITAL_TWIN\\w*|EVENT|IDENTITY|INVENTORY|MANAGED_OBJECT|MEASUREMENT|NOTIFICATION_2";

/** The permissions that allow some call of each risk. `_ADMIN` does not include `_READ`. */
const PERMISSIONS: Record<Risk, RegExp> = {
  low: /^ROLE_\w+_READ$/,
  medium: new RegExp(`^ROLE_(${DATA})_(ADMIN|CREATE|UPDATE)$`),
  high: /^ROLE_(\w+_ADMIN|(USER|TENANT)_MANAGEMENT_(CREATE|UPDATE))$/,
};

function risksOfRoles(roles: string[]): Risk[] {
  // Nearly everyone may manage their own account, which says nothing about the tenant's data.
  const wider = roles.filter((role) => !role.startsWith("ROLE_USER_MANAGEMENT_OWN_"));
  return RISKS.filter((risk) => wider.some((role) => PERMISSIONS[risk].test(role)));
}

function risksOfInventoryPermission(entry: unknown): Risk[] {
  const [scope, permission] = [textAt(entry, "scope"), textAt(entry, "permission")];
  const changes: Risk[] = scope === "OPERATION" || scope === "AUDIT" ? ["high"] : ["medium", "high"];
  if (permission === "*") return ["low", ...changes];
  return permission === "ADMIN" ? changes : ["low"];
}

async function risksOfInventoryRoles(get: Get, tenantId: string, user: string, mayRead?: MayRead): Promise<Risk[]> {
  const path = `/user/${encodeURIComponent(tenantId)}/users/${encodeURIComponent(user)}/roles/inventory`;
  const assignments = listAt(responseJson(await get(path)), "inventoryAssignments");
  if (!assignments) {
    // Few users may read their own assignments, but the event list answers 403 only to those who have none.
    // What the others' roles allow cannot be known, so the tenant judges each request.
    return await mayRead?.(EVENTS) && (await get(`${EVENTS}?pageSize=1`)).status === 403 ? [] : [...RISKS];
  }
  const roles = new Map(
    assignments.flatMap((assignment) => listAt(assignment, "roles") ?? []).map((role) => [textAt(role, "id"), role]),
  );
  const permissions = await Promise.all([...roles].map(async ([id = "", role]) =>
    listAt(role, "permissions") ??
      listAt(responseJson(await get(`/user/inventoryroles/${encodeURIComponent(id)}`)), "permissions") ??
      [{ permission: "*" }]
  ));
  return permissions.flat().flatMap(risksOfInventoryPermission);
}

const wordsOf = (response: ApiResponse, authorizer: Authorizer): string =>
  authorizer.secrets().reduce((text, secret) => text.replaceAll(secret, "***"), errorIn(response) ?? "");

/** Throws when the tenant is unwell, since that says nothing of what the account may do. */
function getter(url: string, authorizer: Authorizer, accept = "application/json"): Get {
  return async function get(path, mayRenew = true): Promise<ApiResponse> {
    const headers = await authorizer.headers();
    const response = await exchange(url + path, { headers: { ...headers, accept } });
    const { status } = response;
    if (status === 401 && mayRenew && await authorizer.renew?.(headers)) return get(path, false);
    if (status !== 429 && status < 500) return response;
    throw new PlatformError(
      `Cumulocity request failed with ${status}: ${wordsOf(response, authorizer)}`,
      status,
      undefined,
    );
  };
}

/** What the Administration application calls global roles. Only this form of the current user lists them. */
export async function globalRolesOf({ url }: Credential, authorizer: Authorizer): Promise<string[]> {
  const response = await getter(url, authorizer, "application/vnd.com.nsn.cumulocity.user+json")("/user/currentUser");
  const references = listAt(responseJson(response), "groups", "references") ?? [];
  return references.flatMap((reference) => textAt(reference, "group", "name") ?? []);
}

export async function identify({ url }: Credential, authorizer: Authorizer, mayRead?: MayRead): Promise<Identity> {
  const get = getter(url, authorizer);
  const ask = async (path: string, field: string) => {
    const response = await get(path);
    const body = responseJson(response);
    if (response.status === 401 || response.status === 403) {
      throw new Failure("AUTHENTICATION", `${url} did not accept the credentials: ${wordsOf(response, authorizer)}`);
    }
    const value = response.status === 200 ? textAt(body, field) : undefined;
    if (value) return { value, body };
    const location = URL.parse(response.headers.get("location") ?? "")?.origin;
    const answer = location ? `a redirect to ${location}` : `status ${response.status} and no ${field}`;
    throw new Failure("INVALID", `${url} does not answer like a Cumulocity tenant: ${path} gave ${answer}`);
  };

  // One after the other, so that a wrong password is one failed login.
  const { value: user, body } = await ask("/user/currentUser", "userName");
  const { value: tenantId } = await ask("/tenant/currentTenant", "name");
  const roles = (listAt(body, "effectiveRoles") ?? []).flatMap((role) =>
    textAt(role, "name") ?? textAt(role, "id") ?? []
  );
  const risks = risksOfRoles(roles);
  if (risks.length < RISKS.length) risks.push(...await risksOfInventoryRoles(get, tenantId, user, mayRead));
  const may = { low: risks.includes("low"), medium: risks.includes("medium"), high: risks.includes("high") };
  return { tenantId, user, roles, may };
}
