/** Approving held writes, and watching them reach the tenant. */
import { decide, getPlan, versionOf, withSteps } from "../../src/plans/mod.ts";

/** The device of each restart that has reached the tenant. */
export const restartsAt = (tenant) =>
  tenant.requests.filter(({ method, path }) => method === "POST" && path === "/devicecontrol/operations")
    .map(({ body }) => JSON.parse(new TextDecoder().decode(body)).deviceId);

/** Keeps back the answer to the `nth` restart from now, which the tenant has carried out, until `release()`. */
export function stallRestart(tenant, nth) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const remove = tenant.intercept(async (request, next) => {
    const response = await next();
    if (request.method === "POST" && request.url.endsWith("/operations") && --nth === 0) {
      reached.resolve();
      await released.promise;
    }
    return response;
  });
  return { reached: reached.promise, release: () => (remove(), released.resolve()) };
}

/** Approves as a new way of asking would: by saying who is there. */
export async function approveInStore(store, plan, name, kind = "approve") {
  const decider = { name, client: "a test", policy: { layers: [] }, isOwner: () => true };
  const shown = versionOf(await withSteps(store, await getPlan(store, plan)));
  return decide({ store, clock: Date, sinks: [] }, decider, plan, { kind, shown });
}
