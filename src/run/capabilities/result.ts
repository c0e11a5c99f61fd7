import * as z from "zod/mini";
import { getPlan, withSteps } from "../../plans/mod.ts";
import { ownerTest } from "../connection.ts";
import { keptValue } from "../values.ts";
import { capability, jsonPayload } from "./capability.ts";

export const result = capability({
  name: "result",
  stub: "global",
  input: z.tuple([z.string()], z.unknown()),
  form: 'result("run_…") or result("plan_…")',
  guide: () =>
    '`result("run_…")`: the whole value of one of your last 20 runs that were cut, for an hour. `result("plan_…")`: ' +
    "each step as `{ step, status, method, target, device, deviceId, createdId, note, answer, result }`, where `answer` is the platform's and `result` the device's.",
  async handle([id], { deps: { store }, connection }) {
    if (!/^\s*plan_/i.test(id)) return jsonPayload(await keptValue(store, connection, id));
    const { steps } = await withSteps(store, await getPlan(store, id, ownerTest(connection)));
    return jsonPayload(JSON.stringify(steps.map((step) => {
      const { number, status, method, target, deviceName: device, deviceId } = step;
      const { httpStatus, createdId, outcome: note, answer, result } = step;
      return { step: number, status, method, target, device, deviceId, httpStatus, createdId, note, answer, result };
    })));
  },
});
