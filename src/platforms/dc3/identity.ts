import { Buffer } from "node:buffer";
import { type ApiResponse, exchange, Failure, PlatformError, responseJson, type Risk } from "../../core/mod.ts";
import { listAt, textAt } from "../shared/values.ts";
import type { Authorizer, Credential, Identity } from "../platform.ts";
import { errorIn, statusOf, unwrap } from "./envelope.ts";
import { DEFAULT_TENANT, TOKEN_HEADER } from "./login.ts";
import { AUTH } from "./paths.ts";

/**
 * The permissions, `dc3-center-<service>:<domain>:<action>`, that allow some call of each risk.
 * DC3 guards reading and writing a device's point alike, with `point_command:list`.
 */
const PERMISSIONS: Record<Risk, RegExp> = {
  low: /^\*$|:(list|get)$/,
  medium: /^\*$|:point_command:list$|^dc3-center-(?!auth:).*:(add|update)$/,
  high: /^\*$|:point_command:list$|:delete$|^dc3-center-(auth:.*|data:command_history):(add|update)$/,
};

/** A login token's subject ends with the principal's id. */
function principalIn(headers: Record<string, string>): string | undefined {
  const claims = textAt(JSON.parse(headers[TOKEN_HEADER]!), "token")?.split(".")[1] ?? "";
  return /"sub"\s*:\s*"(?:[^"]*:)?(\d+)"/.exec(Buffer.from(claims, "base64url").toString())?.[1];
}

/** DC3 has no call that says who is asking: the login itself vouches for the tenant and the name. */
export async function identify(credential: Credential, authorizer: Authorizer): Promise<Identity> {
  const { url, tenantId = DEFAULT_TENANT, user = "" } = credential;
  async function get(path: string, mayRenew = true): Promise<ApiResponse> {
    const headers = await authorizer.headers();
    const response = await exchange(url + AUTH + path, { headers });
    return response.status === 401 && mayRenew && await authorizer.renew?.(headers) ? get(path, false) : response;
  }
  /** `undefined` when the account may not read it. */
  async function read(path: string): Promise<unknown> {
    const response = await get(path);
    const status = statusOf(response);
    if (status === 401) throw new Failure("AUTHENTICATION", `${url} did not accept the token of its own login`);
    if (status === 429 || status >= 500) {
      throw new PlatformError(`DC3 request failed with ${status} while reading the permissions`, status, undefined);
    }
    return errorIn(response) === undefined ? responseJson(unwrap(response)) : undefined;
  }

  const principal = principalIn(await authorizer.headers()) ??
    textAt(await read(`/user_profile/get_by_name?name=${encodeURIComponent(user)}`), "principalId");
  const resources = principal &&
    listAt(await read(`/role_resource/list_resource_by_principal?principal_id=${encodeURIComponent(principal)}`));
  // Reading one's own permissions takes a permission. Without it, DC3 judges each request.
  if (!resources) return { tenantId, user, roles: [], may: { low: true, medium: true, high: true } };

  const roles = resources.filter((resource) => textAt(resource, "enableFlag") !== "DISABLE")
    .flatMap((resource) => textAt(resource, "resourceCode") ?? []);
  const may = (risk: Risk) => roles.some((code) => PERMISSIONS[risk].test(code));
  return { tenantId, user, roles, may: { low: may("low"), medium: may("medium"), high: may("high") } };
}
