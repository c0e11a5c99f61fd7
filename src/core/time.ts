import { Failure } from "./failure.ts";
import { oneLine } from "./text.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** An ISO date or time, local unless it has a zone, or an age. `name` is for the message. Throws `INVALID`. */
export function parseTime(name: string, written: string | undefined, now: number): number | undefined {
  if (written === undefined) return undefined;
  const text = written.trim();
  const [, count, unit] = /^-?(\d+) ?([smhdw])$/i.exec(text) ?? [];
  if (unit) return now - Number(count) * UNIT_MS[unit.toLowerCase()]!;
  try {
    return (/\d:\d.*(z|[+-]\d[\d:]*)$/i.test(text)
      ? Temporal.Instant.from(text)
      : Temporal.PlainDateTime.from(text).toZonedDateTime(Temporal.Now.timeZoneId())).epochMilliseconds;
  } catch {
    const forms = "a date such as 2027-01-31, a time such as 2027-01-31T08:00, or an age such as 2h";
    throw new Failure("INVALID", `Cannot read ${name} "${oneLine(text)}": write ${forms}`);
  }
}
