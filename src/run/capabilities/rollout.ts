import * as z from "zod/mini";
import { Failure, grouped, messageOf } from "../../core/mod.ts";
import { parseOptions } from "../../plans/mod.ts";
import type { Platform } from "../../platforms/mod.ts";
import { REQUESTS_PER_ITEM } from "../requests.ts";
import { type Capability, capability } from "./capability.ts";

const guide = ({ client, alarms }: Platform): string =>
  `\`await ${client}.rollout(items, async (item) => { … }, options)\` changes many devices or objects, in waves that wait for them and halt by themselves. It is always a plan, which goes on for days if need be.
- The function makes one item's writes. They go in order, each once the device has confirmed the one before, and can use each other's ids. Items go side by side, and a failure ends only its own. Do not poll or check in the script. Each item may add ${
    grouped(REQUESTS_PER_ITEM)
  } requests to the run.
- \`waves: [5, "25%"]\` are the sizes of the first waves, in the order of the items; the rest is the last. Default: one wave.
- \`maxFailures: 3\`, or \`"2%"\` of the waves begun: one more halts it. Default 0. For a bulk import that should pass over bad rows, \`"100%"\`.
- \`timeout: "1h"\` (the default) for a device to confirm; then its item has failed and the command is withdrawn. \`soak: "10m"\` is how long a finished wave is watched before the next.${
    alarms ? ' `haltOnAlarm: "MAJOR"`: a new alarm this severe on an item\'s device fails that item.' : ""
  }
- \`perMinute: 60\` items start at most, and only within \`window: "22:00-05:00 Europe/Berlin"\`.`;

/** `sandbox/guest/rollout.ts` makes these calls. */
export const rollout: Capability[] = [
  capability({
    name: "beginRollout",
    tool: "execute",
    input: z.object({ count: z.int().check(z.minimum(0)), options: z.unknown() }),
    guide,
    async handle({ count, options }, { requests, deps: { platform: { alarms }, clock } }) {
      const parsed = parseOptions(options, alarms?.severities);
      if (parsed.haltOnAlarm) {
        await alarms!.raisedSince(clock.now(), parsed.haltOnAlarm, requests.gate.fetch).catch((error) => {
          throw new Failure("INVALID", `No rollout was planned: haltOnAlarm must read the alarms. ${messageOf(error)}`);
        });
      }
      requests.beginRollout(count, parsed);
      return {};
    },
  }),
  capability({
    name: "itemWaited",
    tool: "execute",
    input: z.object({ item: z.int(), waitMs: z.number() }),
    handle: ({ item, waitMs }, { requests }) => (requests.draft.noteWait(Math.max(0, waitMs), item), {}),
  }),
  capability({
    name: "endRollout",
    tool: "execute",
    input: z.object({ isWhole: z.boolean() }),
    handle({ isWhole }, { requests }) {
      const waves = requests.draft.endRollout(isWhole);
      return { value: { items: waves.reduce((sum, size) => sum + size, 0), waves } };
    },
  }),
];
