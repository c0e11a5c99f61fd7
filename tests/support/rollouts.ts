/** Rollouts on the simulated tenant. */
import { startTenant } from "../../src/simulator/mod.ts";
import { approve, connect } from "./agent.ts";
import { until } from "./program.ts";
import { devicesOf } from "./fleet.ts";

/** Devices that are online, and so carry out what they are sent. */
export const onlineDevices = (tenant) =>
  devicesOf(tenant).filter((device) => device.c8y_Availability?.status === "AVAILABLE" && device.c8y_Firmware);

export const operation = (command = { c8y_Restart: {} }) =>
  `await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId: id, ...${
    JSON.stringify(command)
  } } });`;

export const change = (body) =>
  `await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/{id}", params: { id }, body: ${
    JSON.stringify(body)
  } });`;

/** `work` has the device's `id`. */
export const rolloutOf = (devices, work, options = {}) =>
  `await cumulocity.rollout(${JSON.stringify(devices.map(({ id }) => id))}, async (id) => { ${work} }, ${
    JSON.stringify(options)
  });`;

/** The plan's report, once it matches. `agent` must be one that is never asked. */
export function reported(agent, plan, pattern) {
  let last;
  return until(async () => pattern.test(last = (await agent.call("apply", { plan })).text) && last, {
    toString: () => `${pattern} in ${last}`,
  });
}

/** An agent whose person says yes to what `agent.send` and `agent.decide` put to them, and to nothing else. */
export async function team(options, args) {
  const tenant = await startTenant({ devices: 60, operationDelayMs: 20, ...options });
  const [questions, answers] = [[], []];
  const agent = await connect({
    tenant,
    args,
    elicit: ({ message }) => (questions.push(message), answers.shift() ?? { action: "cancel" }),
  });
  agent.send = (code) => (tenant.requests.length = 0, answers.push(approve()), agent.execute(code));
  agent.decide = (plan, skip) => {
    answers.push({ action: "accept", content: { approve: true, ...skip !== undefined && { skip } } });
    return agent.call("apply", { plan });
  };
  const stack = new AsyncDisposableStack();
  [tenant, agent].forEach((each) => stack.use(each));
  const lastOperationOf = ({ id }) => tenant.state.operations.findLast(({ deviceId }) => deviceId === id);
  return { tenant, agent, questions, lastOperationOf, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
