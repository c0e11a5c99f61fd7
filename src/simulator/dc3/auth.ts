import { Buffer } from "node:buffer";
import type { JsonObject } from "../../core/mod.ts";
import type { Account, Plant } from "./plant.ts";
import { Refusal, type Route } from "./route.ts";

export const TENANT = "default";
const TOKEN_LIFE_SECONDS = 12 * 3600;

/** The tokens that are in force. */
export class Sessions {
  readonly accountsByToken = new Map<string, Account>();

  logIn(plant: Plant, { tenant, name, password, salt }: JsonObject): string {
    if (!/^[\da-f-]{36}$/.test(String(salt))) throw new Refusal(400, "The salt is not one that DC3 gives");
    const account = Object.values(plant.accounts).find((each) => each.user === name && each.password === password);
    if (!account || tenant !== TENANT) throw new Refusal(401, "The tenant, name or password is wrong");
    const claims = { sub: `simulated:${account.principalId}`, exp: Math.floor(Date.now() / 1000) + TOKEN_LIFE_SECONDS };
    const parts = [JSON.stringify({ alg: "HS256" }), JSON.stringify(claims), crypto.randomUUID()];
    const token = parts.map((part) => Buffer.from(part).toString("base64url")).join(".");
    this.accountsByToken.set(token, account);
    return token;
  }

  accountOf(headers: Headers): Account | undefined {
    const token = /dc3-token=([^;]+)/.exec(headers.get("cookie") ?? "") ??
      /"token"\s*:\s*"([^"]+)"/.exec(headers.get("x-auth-token") ?? "");
    const account = this.accountsByToken.get(token?.[1] ?? "");
    return headers.get("x-auth-tenant") === TENANT && headers.get("x-auth-login") === account?.user
      ? account
      : undefined;
  }
}

export const AUTH_ROUTES: Route[] = [{
  method: "GET",
  path: "auth/role_resource/list_resource_by_principal",
  summary: "List the permissions of a principal",
  risk: "LOW",
  guard: "role_resource_bind:list",
  query: "principal_id:id",
  result: "Resource[]",
  answer({ plant, input }) {
    const account = Object.values(plant.accounts).find(({ principalId }) => String(principalId) === input.principal_id);
    return (account?.permissions ?? []).map((resourceCode, index) => ({
      id: index + 1,
      parentResourceId: 0,
      entityId: 0,
      resourceName: `Permission-${index + 1}`,
      resourceCode,
      enableFlag: "ENABLE",
    }));
  },
}, {
  method: "POST",
  path: "auth/role_principal/add",
  summary: "Grant a role to a principal",
  risk: "MEDIUM",
  guard: "role_principal_bind:add",
  body: "roleId:id principalId:id",
  result: "string",
  answer({ plant, input }) {
    plant.roleBindings.push({ ...input, id: plant.nextId() });
  },
}];
