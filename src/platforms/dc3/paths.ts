import type { Reading } from "../platform.ts";

export const SERVICES = ["auth", "manager", "data", "agentic"] as const;

/** The gateway serves each service under this path and the service's name. */
export const API = "/api/v3";
export const AUTH = `${API}/auth`;
export const MANAGER = `${API}/manager`;
export const DATA = `${API}/data`;

/** A path below the gateway's prefix in lower case, such as `manager/device/list`; empty for any other path. */
export function routeOf(path: Reading | string): string {
  const folded = (typeof path === "string" ? path : `/${path.join("/")}`).toLowerCase();
  return folded.startsWith(`${API}/`) ? folded.slice(API.length + 1) : "";
}

export function familiesOf(reading: Reading): string[] {
  return routeOf(reading).split("/", 1).filter(Boolean);
}

/** The auth service's OAuth paths are also served at the gateway's root. */
export function aliasesOf(reading: Reading): Reading[] {
  return /^(oauth2|\.well-known)$/i.test(reading[0] ?? "") ? [[...AUTH.split("/").slice(1), ...reading]] : [];
}
