import { isJsonType } from "../../core/mod.ts";
import type { Account } from "./fleet/accounts.ts";

export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed when it is JSON, and otherwise text. */
  body: unknown;
}

export function basic({ user, password }: Account, tenantId?: string): string {
  return `Basic ${btoa(`${tenantId ? `${tenantId}/` : ""}${user}:${password}`)}`;
}

/** For the simulator's own tests: `send("PUT /alarm/alarms/1", { status: "CLEARED" })`, with nothing of the product. */
export function plainClient(url: string, defaults: Record<string, string>) {
  return async (operation: string, value?: unknown, headers: Record<string, string> = {}): Promise<Answer> => {
    const [, method, path] = /^(\w+) (.*)$/.exec(operation) ?? [];
    const isForm = value instanceof FormData || value instanceof URLSearchParams;
    const type = isForm || value === undefined ? undefined : { "content-type": "application/json" };
    const response = await fetch(url + path, {
      method,
      headers: { accept: "application/json", ...type, ...defaults, ...headers },
      body: isForm || typeof value === "string" ? value : JSON.stringify(value),
    });
    const text = await response.text();
    const body = isJsonType(response.headers.get("content-type")) ? JSON.parse(text) : text;
    return { status: response.status, headers: response.headers, body };
  };
}
