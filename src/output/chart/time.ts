/** Reading and showing times in a chart's time zone. */

export const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?$/i;
/** Numbers in this range, the years 1973 to 2286, are taken for epoch milliseconds. */
const [FIRST_EPOCH_MS, LAST_EPOCH_MS] = [1e11, 1e13];

export function isEpochMs(x: string | number): boolean {
  return typeof x === "number" && x >= FIRST_EPOCH_MS && x < LAST_EPOCH_MS;
}

/** The zone's name as it is properly written, or `undefined` when there is no such zone. */
export function zoneNamed(name: string): string | undefined {
  try {
    return Temporal.Instant.fromEpochMilliseconds(0).toZonedDateTimeISO(name).timeZoneId;
  } catch {
    return undefined;
  }
}

/** What a clock in the zone shows at that time, as the time at which one in UTC shows the same. */
export function toClock(timeMs: number, zone: string): number {
  if (zone === "UTC") return timeMs;
  return timeMs +
    Temporal.Instant.fromEpochMilliseconds(Math.round(timeMs)).toZonedDateTimeISO(zone).offsetNanoseconds / 1e6;
}

export function fromClock(clockMs: number, zone: string): number {
  if (zone === "UTC") return clockMs;
  return Temporal.Instant.fromEpochMilliseconds(clockMs).toZonedDateTimeISO("UTC").toPlainDateTime()
    .toZonedDateTime(zone).epochMilliseconds;
}

/** `NaN` for what is not a time. One that names no zone is read in `zone`. */
export function timeOf(x: string | number, zone: string): number {
  if (isEpochMs(x)) return Number(x);
  const [written, offset] = (typeof x === "string" && ISO_TIME.exec(x)) || [];
  if (!written) return NaN;
  // Without a zone, Date.parse would use the machine's. It also takes February 30 for a day in March.
  const time = Date.parse(offset || written.length === 10 ? written : `${written}Z`);
  const day = Number(written.slice(8, 10));
  if (Number.isNaN(time) || (day > 28 && new Date(written.slice(0, 10)).getUTCDate() !== day)) return NaN;
  return offset ? time : fromClock(time, zone);
}
