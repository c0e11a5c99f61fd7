/** The adapter behind a real gate, in front of a simulated tenant. For tests only. */

import { type ApiCall, jsonBody, responseJson, responseText, systemClock } from "../../core/mod.ts";
import { startTenant, type TenantOptions } from "../../simulator/mod.ts";
import { Journal } from "../../audit/mod.ts";
import { callerFor, DEFAULT_LIMITS, fixedCatalog, Gate, parsePolicy, prepare } from "../../gate/mod.ts";
import { Store } from "../../store/mod.ts";
import { cumulocityPlatform } from "./mod.ts";
import type { Pager, PageTurn } from "../platform.ts";
import { pagesOf } from "../shared/pages.ts";

/** A call whose `json` is its body. */
type Call = ApiCall & { json?: unknown };

const withBody = ({ json, ...call }: Call): ApiCall => json === undefined ? call : { ...call, body: jsonBody(json) };

/** With our own description of the API, which needs no download. */
export const platform = cumulocityPlatform({
  snapshots: { cache: "no-such-folder", download: false },
});
export const { catalog } = await platform.catalog();

export const prepared = (call: Call) => prepare(platform, catalog, withBody(call));

export async function connect(options: TenantOptions & { as?: "admin" | "siteUser"; restrict?: string[] } = {}) {
  const tenant = await startTenant(options);
  const store = new Store({});
  const caller = callerFor(platform, { url: tenant.url, ...tenant.accounts[options.as ?? "admin"] });
  const gate = new Gate({
    platform,
    catalogs: fixedCatalog(catalog),
    policy: parsePolicy("the test", { preApprove: ["/**"], restrict: options.restrict }),
    caller,
    limits: DEFAULT_LIMITS,
    journal: new Journal({ store, sinks: [], clock: systemClock }, { tool: "test", client: "test" }, caller),
    signal: new AbortController().signal,
  });
  const send = async (call: Call) => await gate.send(await gate.admit(withBody(call)));
  const objects = [...tenant.state.managedObjects.values()];

  function inspect(call: Call) {
    const { request, operation } = prepared(call);
    return platform.writes.inspect(request, gate.read, operation);
  }

  return {
    tenant,
    gate,
    send,
    inspect,
    devices: objects.filter((object) => "c8y_IsDevice" in object),
    groups: objects.filter((object) => "c8y_IsDeviceGroup" in object),

    async request(call: Call) {
      const response = await send(call);
      return responseJson(response) ?? responseText(response);
    },

    async write(call: Call) {
      const impact = await inspect(call);
      const response = await send(call);
      const inverse = platform.writes.inverse(prepared(call).request, impact, response);
      return { impact, inverse, answer: responseJson(response) };
    },

    /** Follows `next` alone, up to `limit` items. */
    async walk(call: Call, limit?: number) {
      const { request, operation } = prepared(call);
      const pager = platform.pager(request, operation, limit);
      const items: unknown[] = [];
      const turns: PageTurn[] = [];
      const watched: Pager = { ...pager, turn: (page) => turns[turns.push(pager.turn(page)) - 1]! };
      for await (const page of pagesOf(watched, send)) if (items.push(...page) >= (limit ?? Infinity)) break;
      return { items, turns };
    },

    async [Symbol.asyncDispose]() {
      await Promise.all([tenant.close(), store.close()]);
    },
  };
}
