import { fieldChanges, withoutFields } from "../../shared/changes.ts";
import { listAt } from "../routes.ts";
import { deviceOf, type Effect } from "./effect.ts";

export const addMeasurements: Effect = {
  inspect({ body }) {
    const batch = listAt(body, "measurements");
    const devices = new Set((batch ?? [body]).map(deviceOf));
    return {
      deviceId: devices.size === 1 ? [...devices][0] : undefined,
      ...(batch
        ? { reach: { measurements: batch.length, devices: devices.size } }
        : { changes: fieldChanges(withoutFields(body, ["source"])) }),
      reversibility: "irreversible",
      note: "The time-series store cannot delete a single measurement",
    };
  },
};
