import type { TenantOptions } from "./tenant.ts";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** The tenant of `--demo`. Its operations fail only for a reason that can be shown, so a tour always ends alike. */
export const DEMO_TENANT: TenantOptions = {
  recordRequests: false,
  alarmHistory: true,
  firmwareRepository: true,
  badFirmware: { "2.2.1": "alarms", "2.3.0-beta": "fails" },
  operationDelayMs: 600,
  operationJitterMs: 900,
  life: { reportEveryMs: MINUTE_MS, alarmEveryMs: 4 * HOUR_MS, outageEveryMs: 48 * HOUR_MS },
};
