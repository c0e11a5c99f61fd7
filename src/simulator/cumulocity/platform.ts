import type { JsonObject } from "../../core/mod.ts";
import { type ReceivedRequest, serveSimulation, type Simulator, type SimulatorOptions } from "../server.ts";
import { type Account, newUser } from "./fleet/accounts.ts";
import { userOfService } from "./routes/applications.ts";
import type { Tenant } from "./call.ts";
import { dispatch } from "./dispatch.ts";
import { addApplication } from "./fleet/installed.ts";
import { credentialOf, loginCredential, unauthorized } from "./login.ts";
import { setOption } from "./routes/options.ts";
import { forwardTo } from "./proxy.ts";
import { removeWhere, type ServiceHandler, type TenantState } from "./state.ts";
import { callerName, createTenant, type TenantContents, type TenantOptions } from "./tenant.ts";

/** The parts of `cumulocity.json` that the platform acts on. */
export interface Manifest extends JsonObject {
  /** Defaults to "mc8yp-server". */
  name?: string;
  contextPath?: string;
  requiredRoles?: string[];
  roles?: string[];
  settings?: { key: string; defaultValue: string }[];
  settingsCategory?: string;
}

export interface PlatformOptions extends SimulatorOptions {
  /** Ids default to t100, t200 and so on. The first tenant owns the microservice. */
  tenants: (Omit<TenantOptions, keyof SimulatorOptions> & { subscribed?: boolean })[];
  /** Of the microservice under test, to which each tenant subscribes unless it says otherwise. */
  manifest?: Manifest;
}

export interface SimulatedPlatform extends Simulator {
  /** In the order given. */
  tenants: TenantContents[];
  bootstrap: Account & { tenantId: string };
  /** What the platform puts in the microservice's environment, but for its port and memory limit. */
  env: Record<string, string>;
  /** Makes the proxy send `/service/<contextPath>` to this loopback address. */
  routeTo(url: string): void;
  /** Each subscription gets a service user with a new password. */
  subscribe(tenantId: string): void;
  unsubscribe(tenantId: string): void;
  serviceUser(tenantId: string): Account | undefined;
  /** As the tenant's administrator would, in the application's settings. */
  setSetting(tenantId: string, key: string, value: string): void;
}

/** Starts several tenants behind one address, as a microservice sees them: the credential chooses the tenant. */
export function startPlatform(options: PlatformOptions): Promise<SimulatedPlatform> {
  return Promise.try(() => {
    const { manifest = {} } = options;
    const { name = "mc8yp-server", contextPath = name, settingsCategory: category = contextPath } = manifest;
    const members = options.tenants.map((each, index) => createTenant({ tenantId: `t${index + 1}00`, ...each }));
    const tenants = members.map(({ tenant }) => tenant);
    const owner = tenants[0]?.state;
    if (!owner) throw new RangeError("Cannot start a platform with no tenant");
    for (const tenant of tenants) tenant.neighbours = tenants;

    let forward: ServiceHandler | undefined;
    const handler: ServiceHandler = (request, caller) =>
      forward?.(request, caller) ?? new Response(null, { status: 503 });

    function stateOf(tenantId: string): TenantState {
      const state = tenants.find(({ state }) => state.tenantId === tenantId)?.state;
      if (!state) throw new RangeError(`Cannot find the tenant "${tenantId}"`);
      return state;
    }

    function addServiceUser(state: TenantState, kind: "bootstrap" | "service", roles: string[] = []): Account {
      const user = `${kind === "service" ? "service" : "servicebootstrap"}_${name}`;
      const password = crypto.randomUUID().replaceAll("-", "");
      const service = { application: name, kind };
      state.users.set(user, newUser(user, password, { roles: [...roles, "ROLE_SYSTEM"], service }));
      return { user, password };
    }

    function install(state: TenantState): void {
      if (!state.applications.some((known) => known.name === name)) {
        addApplication(state, { name, contextPath, manifest });
      }
      for (const { key, defaultValue: value } of manifest.settings ?? []) {
        const isSet = state.options.some((option) => option.category === category && option.key === key);
        if (!isSet) setOption(state, { category, key, value });
      }
    }

    function subscribe(tenantId: string): void {
      const state = stateOf(tenantId);
      install(state);
      state.services.set(contextPath, handler);
      addServiceUser(state, "service", manifest.requiredRoles);
    }

    function unsubscribe(tenantId: string): void {
      const state = stateOf(tenantId);
      state.users.delete(`service_${name}`);
      state.services.delete(contextPath);
      if (state !== owner) removeWhere(state.applications, (application) => application.name === name);
    }

    install(owner);
    const bootstrap = { tenantId: owner.tenantId, ...addServiceUser(owner, "bootstrap") };
    for (const [index, { state }] of tenants.entries()) {
      if (options.tenants[index]!.subscribed !== false) subscribe(state.tenantId);
    }

    const simulator = serveSimulation({
      answer(request, original) {
        const tenant = chooseTenant(tenants, request);
        return tenant ? dispatch(tenant, request, original) : unauthorized().toResponse();
      },
      identify(request) {
        const tenant = chooseTenant(tenants, request);
        request.tenantId = tenant?.state.tenantId;
        return tenant && callerName(tenant, request);
      },
      stop: () => members.forEach(({ stop }) => stop()),
    }, options);

    return {
      ...simulator,
      tenants: members.map(({ contents }) => contents),
      bootstrap,
      env: {
        C8Y_BASEURL: simulator.url,
        C8Y_BOOTSTRAP_TENANT: bootstrap.tenantId,
        C8Y_BOOTSTRAP_USER: bootstrap.user,
        C8Y_BOOTSTRAP_PASSWORD: bootstrap.password,
        C8Y_MICROSERVICE_ISOLATION: "MULTI_TENANT",
        APPLICATION_NAME: name,
        APPLICATION_KEY: `${name}-key`,
      },
      routeTo: (url) => void (forward = forwardTo(url)),
      subscribe,
      unsubscribe,
      serviceUser(tenantId) {
        const user = userOfService(stateOf(tenantId), name, "service");
        return user && { user: user.userName, password: user.password };
      },
      setSetting: (tenantId, key, value) => void setOption(stateOf(tenantId), { category, key, value }),
    };
  });
}

/** The shared address names no tenant, so a user name without the `tenant/` prefix finds none. */
function chooseTenant(tenants: Tenant[], request: ReceivedRequest): Tenant | undefined {
  const { tenantId, token = "" } = request.path.startsWith("/tenant/oauth")
    ? loginCredential(request)
    : credentialOf(request.headers);
  const named = request.path === "/tenant/loginOptions" ? request.query.get("tenantId") ?? tenantId : tenantId;
  return tenants.find(({ state }) => state.tenantId === named || state.sessions.has(token));
}
