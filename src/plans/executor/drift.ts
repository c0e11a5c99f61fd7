import { oneLine } from "../../core/mod.ts";
import { fieldName, redactTarget } from "../../audit/mod.ts";
import type { Admission } from "../../gate/mod.ts";
import type { Impact } from "../../platforms/mod.ts";
import { leafChanges } from "../review/review.ts";

const MAX_LINES = 20;

function driftOf({ request }: Admission, seen: Impact, found: Impact): string[] {
  const drifts: string[] = [];
  const [then, now] = [seen, found].map(({ changes = [] }) => new Map(changes.map((change) => [change.field, change])));
  for (const { field, before } of seen.changes ?? []) {
    const current = now!.get(field);
    if (!current) drifts.push(`${oneLine(field)} has changed or can no longer be read`);
    else {
      for (const change of leafChanges(field, fieldName(request, field), before, current.before)) {
        drifts.push(
          `${change.field} was ${oneLine(change.before ?? "absent")} and is now ${oneLine(change.after ?? "absent")}`,
        );
      }
    }
  }
  for (const { field } of found.changes ?? []) {
    if (!then!.has(field)) {
      drifts.push(`it would now also change ${oneLine(field)}`);
    }
  }
  for (const noun of Object.keys({ ...seen.reach, ...found.reach })) {
    const [{ [noun]: was = 0 } = {}, { [noun]: is = 0 } = {}] = [seen.reach, found.reach];
    if (was !== null && (is === null || is > was)) {
      drifts.push(`it reached ${was} ${noun} and now reaches ${is ?? "an unknown number"}`);
    }
  }
  const newcomers = seen.members ? [...new Set(found.members).difference(new Set(seen.members))] : [];
  if (newcomers.length) drifts.push(`it would now also reach ${oneLine(newcomers.join(", "))}`);
  if (found.reversibility === "irreversible" && seen.reversibility !== "irreversible") {
    drifts.push("it could no longer be undone");
  }
  return drifts;
}

/** How the platform now differs from what the person saw; empty when it does not. */
export function findDrift(admissions: Admission[], then: Impact[], now: Impact[]): string[] {
  const lines = admissions.flatMap((admission, index) =>
    driftOf(admission, then[index]!, now[index]!)
      .map((drift) =>
        `Step ${index + 1}, ${admission.request.method} ${oneLine(redactTarget(admission.request))}: ${drift}`
      )
  );
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), `and ${lines.length - MAX_LINES} more`] : lines;
}
