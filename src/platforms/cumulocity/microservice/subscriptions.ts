import pLimit from "p-limit";
import { type ApiResponse, exchange, Failure, messageOf, oneLine, responseJson } from "../../../core/mod.ts";
import { basicHeader } from "../../../core/authorization.ts";
import { listAt, textAt } from "../../shared/values.ts";
import type { Credential } from "../../platform.ts";

const CURRENT_APPLICATION = "/application/currentApplication";

/** A write as the tenant's own audit log shows it. */
export interface AuditEntry {
  user: string;
  text: string;
  deviceId?: string;
  details: object;
}

/** The tenants that subscribe to this microservice, and what it asks of each with that tenant's service user. */
export class Subscriptions {
  readonly #domains = new Map<string, string>();
  #users = new Map<string, Credential>();
  #reading?: Promise<void>;

  constructor(private readonly bootstrap: Credential, readonly applicationName: string) {}

  /** Throws `AUTHENTICATION` when the tenant does not subscribe. */
  async serviceUser(tenantId: string): Promise<Credential> {
    if (!this.#users.has(tenantId)) await this.#read();
    const user = this.#users.get(tenantId);
    if (user) return user;
    const message = `The tenant ${oneLine(tenantId)} does not subscribe to ${this.applicationName}`;
    throw new Failure("AUTHENTICATION", message);
  }

  /** The tenant's values, as the platform gives them. */
  async settings(tenantId: string): Promise<unknown> {
    const what = `read the settings of ${this.applicationName}, which hold this tenant's policy`;
    return await this.#asServiceUser(tenantId, what, `${CURRENT_APPLICATION}/settings`);
  }

  /** The host name at which the tenant's people reach it. */
  async domain(tenantId: string): Promise<string | undefined> {
    if (!this.#domains.has(tenantId)) {
      const tenant = await this.#asServiceUser(tenantId, "read the tenant's domain", "/tenant/currentTenant");
      this.#domains.set(tenantId, textAt(tenant, "domainName")?.toLowerCase() ?? "");
    }
    return this.#domains.get(tenantId) || undefined;
  }

  /** The subscriber with this domain. Each tenant also answers at `<id>.<the platform's domain>`. */
  async tenantAt(hostname: string): Promise<string | undefined> {
    const find = (): string | undefined =>
      this.#domains.entries().find(([, domain]) => domain === hostname)?.[0] ??
        this.#users.keys().find((id) => /^t\d+$/.test(id) && hostname.startsWith(`${id}.`));
    if (find()) return find();
    await this.#read();
    const limit = pLimit(8);
    await Promise.allSettled([...this.#users.keys()].map((id) => limit(() => this.domain(id))));
    return find();
  }

  async audit(tenantId: string, { user, text, deviceId = "", details }: AuditEntry): Promise<void> {
    // The API takes a fixed list of types, and needs a source.
    const [type, id] = /^\d+$/.test(deviceId) ? ["Inventory", deviceId] : ["Application", this.applicationName];
    const time = new Date().toISOString();
    const record = { type, source: { id }, activity: "Write through mc8yp", time, user, text, mc8yp_Write: details };
    await this.#asServiceUser(tenantId, "write to the tenant's audit log", "/audit/auditRecords", record);
  }

  /** Calls that come together share one reading. */
  #read(): Promise<void> {
    const { url } = this.bootstrap;
    const what = `read the subscriptions of ${this.applicationName}`;
    return this.#reading ??= ask(this.bootstrap, what, `${CURRENT_APPLICATION}/subscriptions`).then((response) => {
      const users = listAt(bodyOf(response, what), "users");
      if (!users) throw new Failure("PLATFORM", `Cannot ${what}: the answer has no list of users`);
      this.#users = new Map(users.map((each) => {
        const [tenantId = "", user, password] = ["tenant", "name", "password"].map((key) => textAt(each, key));
        return [tenantId, { url, tenantId, user, password }];
      }));
      for (const id of this.#domains.keys()) if (!this.#users.has(id)) this.#domains.delete(id);
    }).finally(() => this.#reading = undefined);
  }

  async #asServiceUser(tenantId: string, what: string, path: string, body?: object): Promise<unknown> {
    const attempt = async (): Promise<ApiResponse> => ask(await this.serviceUser(tenantId), what, path, body);
    const response = await attempt();
    if (response.status !== 401) return bodyOf(response, what);
    // The subscription has ended, or has begun again with a new password.
    await this.#read();
    return bodyOf(await attempt(), what);
  }
}

function ask(account: Credential, what: string, path: string, body?: object): Promise<ApiResponse> {
  const authorization = basicHeader(`${account.tenantId}/${account.user}`, account.password ?? "");
  return exchange(account.url + path, {
    method: body ? "POST" : "GET",
    headers: { authorization, accept: "application/json", ...body && { "content-type": "application/json" } },
    body: body && JSON.stringify(body),
  }).catch((cause) => {
    throw new Failure("NETWORK", `Cannot ${what}: ${messageOf(cause)}`, { cause });
  });
}

/** Gives only the status of a failure, since callers read the message and the answer was meant for the service. */
function bodyOf(response: ApiResponse, what: string): unknown {
  if (response.status < 300) return responseJson(response);
  throw new Failure("PLATFORM", `Cannot ${what}: the platform answered ${response.status}`);
}
