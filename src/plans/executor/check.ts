/** Whether a step would still do what the person was shown. */
import { describeClash, type Inspection, isChange } from "../../gate/mod.ts";
import { type ApiRequest, type Clash, type JsonObject, oneLine, sameJson, stableJson } from "../../core/mod.ts";
import type { StepSecret } from "../plan.ts";

/** `key` is the same only for the same difference, while `text` may be masked or cut. */
export interface Difference {
  key: string;
  text: string;
}

export const plainDifference = (text: string): Difference => ({ key: text, text });
export const clashDifference = (clash: Clash): Difference => ({ key: stableJson(clash), text: describeClash(clash) });

/** Why there is nothing to send, if there is not. */
export function whyUnchanged(
  { method }: ApiRequest,
  { impact, changes, clashes, isMissing }: Inspection,
): string | undefined {
  if (method === "DELETE" && isMissing) return "there is nothing there to delete";
  if (impact.members?.length === 0) return "nothing matches its filter any more";
  if (!impact.sends || clashes.length || !changes.length || changes.some(isChange)) return undefined;
  const isWanted = changes.every(({ after }, index) => sameJson(after, impact.changes![index]!.after));
  return isWanted
    ? "it has these values already"
    : "it has the values that the step changes already, and the others stay as someone has since set them";
}

/** How the target of a delete is no longer the one that was meant. */
export const renamesOf = (was: JsonObject = {}, now?: JsonObject): Inspection["clashes"] =>
  Object.keys(now ? was : {}).flatMap((field) =>
    sameJson(was[field], now![field]) ? [] : { path: [field], was: was[field], now: now![field] }
  );

/** `ownIds` are those that earlier steps of the plan name or have created. */
export function differencesOf(
  seen: StepSecret["impact"],
  { impact: found, clashes }: Inspection,
  ownIds: () => Set<string>,
): Difference[] {
  if (seen.sends && !found.sends) return [plainDifference("its target is gone, or can no longer be read")];
  const shown = new Set(seen.changes?.map(({ field }) => field));
  const others = seen.sends ? found.changes!.filter(({ field }) => !shown.has(field)) : [];
  const cleared = found.mayClear?.filter((field) => seen.mayClear && !seen.mayClear.includes(field)) ?? [];
  const isLasting = found.reversibility === "irreversible" && seen.reversibility !== "irreversible";
  return [
    ...[...clashes, ...renamesOf(seen.subject, found.subject)].map(clashDifference),
    ...others.map(({ field }) => plainDifference(`it would now also change ${oneLine(field)}`)),
    ...cleared.map((field) => plainDifference(`it could now also clear ${oneLine(field)}`)),
    ...reachDifferences(seen, found, seen.mayReachMore ? ownIds() : new Set()),
    ...isLasting
      ? [plainDifference(`it could no longer be undone${found.note ? ` (${oneLine(found.note)})` : ""}`)]
      : [],
  ];
}

function reachDifferences(seen: StepSecret["impact"], found: Inspection["impact"], own: Set<string>): Difference[] {
  if (seen.members && found.members) {
    const known = new Set(seen.members);
    return found.members.filter((id) => !known.has(id) && !own.has(id)).map((id) =>
      plainDifference(`it would now also reach ${oneLine(id)}`)
    );
  }
  return Object.keys({ ...seen.reach, ...found.reach }).flatMap((noun) => {
    const [{ [noun]: was = 0 } = {}, { [noun]: is = 0 } = {}] = [seen.reach, found.reach];
    if (was === null || (is !== null && is <= was + own.size)) return [];
    return plainDifference(`it reached ${was} ${noun} and now reaches ${is ?? "an unknown number"}`);
  });
}
