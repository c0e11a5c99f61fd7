/**
 * A rollout's command that got no sure answer may be pending. Nothing tells it from a colleague's with the same content,
 * so what is like it is only named, and never withdrawn.
 */
import { oneLine } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { Progress } from "./progress.ts";
import { withRealIds } from "./real_ids.ts";
import { sideBySide } from "./side_by_side.ts";

export async function noteAlikeCommands(progress: Progress, gate: Gate): Promise<void> {
  const { queue, writes } = gate.context.platform;
  const unanswered = progress.steps.filter(({ status, contents: { item, request }, outcome }) =>
    (status === "unknown" || status === "passed") && item && !outcome.createdId && writes.isCommand?.(request)
  );
  const otherSteps = new Set(progress.steps.map(({ outcome }) => outcome.createdId));
  await sideBySide(gate, unanswered, async (step) => {
    const request = withRealIds(step.contents.request, (standIn) => progress.creatorOf(standIn).outcome);
    const ids = await queue?.pendingLike?.(request, gate.read).catch((error) => {
      // The report warns of the command without them too.
      if (!["PLATFORM", "NETWORK", "POLICY_DENIED"].includes(error.code)) throw error;
    });
    if (ids) await progress.amend(step, { alike: oneLine(ids.filter((id) => !otherSteps.has(id)).join(", ")) });
  });
}
