import { type ReceivedRequest, serveSimulation, type Simulator, type SimulatorOptions } from "../server.ts";
import { type Accounts, addAccounts } from "./fleet/accounts.ts";
import type { Quirks, Tenant } from "./call.ts";
import { found, Refusal } from "./refusal.ts";
import { dispatch } from "./dispatch.ts";
import { clearAlarm, raiseAlarm, reportSignal } from "./devices/behaviour.ts";
import { type Life, startLife } from "./devices/life.ts";
import { setOnline } from "./devices/operations.ts";
import type { Fault } from "./fleet/equipment.ts";
import { addAlarmHistory, addFirmwareRepository } from "./fleet/extras.ts";
import { addFleet } from "./fleet/fleet.ts";
import { Hierarchy } from "./hierarchy.ts";
import { addApplication, type ApplicationOptions, defaultApplications } from "./fleet/installed.ts";
import { authenticate } from "./login.ts";
import { type ReadingFilter, readings } from "./fleet/readings.ts";
import { MATCH_ALL } from "./routes/retention.ts";
import type { Alarm, Application, Report, TenantState } from "./state.ts";

export interface TenantOptions extends SimulatorOptions, Partial<Quirks> {
  /** Defaults to "t100". */
  tenantId?: string;
  /** Gateways and machines together. Defaults to 60. */
  devices?: number;
  /** The same seed and `now` give the same fleet. */
  seed?: number;
  /** When the fleet's four weeks of history end, and the tenant's clock starts. Defaults to the present. */
  now?: Date | string | number;
  /** Added after the default ones: three web applications, `dtm` and `maintenance`. */
  applications?: ApplicationOptions[];
  /** Makes devices change by themselves. Off by default. */
  life?: Life;
  /** Adds cleared alarms and outages to the four weeks of history. */
  alarmHistory?: boolean;
  /** Adds each model's firmware, with its versions and their files. */
  firmwareRepository?: boolean;
}

/** Makes devices act at once, by id, with no request and no waiting. */
export interface FleetControl {
  /** Coming back, the device picks up its pending operations. Its unavailability alarm follows. */
  setOnline(deviceId: string, online: boolean): void;
  raiseAlarm(deviceId: string, fault: Fault): Alarm;
  clearAlarm(deviceId: string, type: string): void;
  /** Sets `c8y_Mobile.rssi`. */
  reportSignal(deviceId: string, rssi: number): void;
  /** Does what the option `life` would do in that time. The tenant's clock does not move. */
  live(durationMs: number): void;
}

/** A tenant's data, beside its API. */
export interface TenantContents {
  tenantId: string;
  accounts: Accounts;
  state: TenantState;
  /** Can be changed while the tenant runs. */
  quirks: Quirks;
  fleet: FleetControl;
  /** Posted and computed measurements, oldest first. */
  measurements(filter?: ReadingFilter): IteratorObject<Report>;
  addApplication(options: ApplicationOptions): Application;
}

export interface SimulatedTenant extends Simulator, TenantContents {}

/**
 * Starts a simulated Cumulocity tenant on loopback, with a factory fleet and the real platform's quirks.
 *
 * ```ts
 * await using tenant = await startTenant({ devices: 500 });
 * const { user, password } = tenant.accounts.reader;
 * await fetch(`${tenant.url}/alarm/alarms`, { headers: { authorization: `Basic ${btoa(`${user}:${password}`)}` } });
 * ```
 */
export function startTenant(options: TenantOptions = {}): Promise<SimulatedTenant> {
  return Promise.try(() => {
    const { tenant, contents, stop } = createTenant(options);
    const simulator = serveSimulation({
      answer: (request, original) => dispatch(tenant, request, original),
      identify: (request) => callerName(tenant, request),
      stop,
    }, options);
    return { ...contents, ...simulator };
  });
}

export function callerName({ state }: Tenant, request: ReceivedRequest): string | undefined {
  const user = authenticate(state, request);
  return user instanceof Refusal ? undefined : user.userName;
}

export function createTenant(options: TenantOptions): { tenant: Tenant; contents: TenantContents; stop(): void } {
  const { tenantId = "t100", devices = 60, seed = 1, now = Date.now(), applications = [] } = options;
  const nowMs = new Date(now).getTime();
  const state = emptyState(tenantId, seed, nowMs);
  const [firstSite] = addFleet(state, { devices, seed, nowMs });
  const accounts = addAccounts(state, firstSite!);
  for (const application of [...defaultApplications(state), ...applications]) addApplication(state, application);
  if (options.alarmHistory) addAlarmHistory(state, nowMs);
  if (options.firmwareRepository) addFirmwareRepository(state, nowMs);

  let livedToMs = state.now();
  const timers = new Set<ReturnType<typeof setTimeout>>();
  const quirks = quirksFrom(options);
  const tenant: Tenant = {
    state,
    quirks,
    neighbours: [],
    later(delayMs, work) {
      // A timer with a longer delay would fire at once.
      if (delayMs >= 2 ** 31) return;
      const timer = setTimeout(() => {
        timers.delete(timer);
        work();
      }, Math.max(delayMs, 0));
      timers.add(timer);
    },
    catchUp() {
      const elapsedMs = Math.max(state.now() - livedToMs, 0);
      livedToMs += elapsedMs;
      live?.(elapsedMs);
    },
  };
  const live = options.life && startLife(tenant, options.life);
  const device = (id: string) => found(state.managedObjects.get(id), "inventory", id);
  const contents: TenantContents = {
    tenantId,
    accounts,
    state,
    quirks,
    fleet: {
      setOnline: (id, online) => setOnline(tenant, device(id), online),
      raiseAlarm: (id, fault) => raiseAlarm(state, device(id).id, fault),
      clearAlarm: (id, type) => clearAlarm(state, id, type),
      reportSignal: (id, rssi) => reportSignal(state, device(id), rssi),
      live: (durationMs) => live?.(durationMs),
    },
    measurements: (filter = {}) => readings(state, filter, false).map((reading) => reading.build()),
    addApplication: (application) => addApplication(state, application),
  };
  return { tenant, contents, stop: () => timers.forEach((timer) => clearTimeout(timer)) };
}

function quirksFrom(options: Partial<Quirks>): Quirks {
  return {
    operationDelayMs: options.operationDelayMs ?? 100,
    operationJitterMs: options.operationJitterMs ?? 0,
    operationFailureRate: options.operationFailureRate ?? 0,
    badFirmware: { ...options.badFirmware },
    decideOperation: options.decideOperation,
    externalIdNeedsVendorType: options.externalIdNeedsVendorType ?? true,
    scanEnd: options.scanEnd ?? "missing",
    maxSessionsPerUser: options.maxSessionsPerUser ?? 5,
    tokenLifeSeconds: options.tokenLifeSeconds ?? 2 * 86_400,
  };
}

function emptyState(tenantId: string, seed: number, nowMs: number): TenantState {
  const clockOffsetMs = nowMs - Date.now();
  let serial = 1000;
  return {
    tenantId,
    seed,
    domain: `${tenantId}.cumulocity.invalid`,
    managedObjects: new Map(),
    hierarchy: new Hierarchy(),
    externalIds: [],
    alarms: [],
    events: [],
    measurements: [],
    sensors: [],
    operations: [],
    bulkOperations: [],
    deviceRequests: [],
    auditRecords: [],
    files: new Map(),
    users: new Map(),
    groups: [],
    inventoryRoles: [],
    sessions: new Map(),
    options: [
      { category: "access.control", key: "allow.origin", value: "*" },
      { category: "factory", key: "shift.start", value: "06:00" },
      { category: "factory", key: "credentials.erp.password", value: "simulated-erp-secret" },
    ],
    retentionRules: [{ id: "1", ...MATCH_ALL, maximumAge: 60 }],
    applications: [],
    services: new Map(),
    now: () => Date.now() + clockOffsetMs,
    nextId: () => `${10 + ++serial * 37 % 90}${serial}`,
  };
}
