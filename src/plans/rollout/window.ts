/** The hours of the day in which a rollout's items may start. */

export interface Window {
  /** As `HH:MM`. */
  from: string;
  to: string;
  timeZone: string;
}

const WINDOW = /^(\d?\d)[:.](\d\d) *(?:[-–—]|to) *(\d?\d)[:.](\d\d)[ ,]+(\S+)$/;

export function parseWindow(given: unknown): Window | undefined {
  const [, fromHour, fromMinute, toHour, toMinute, zone] = WINDOW.exec(String(given).trim()) ?? [];
  const time = (hour = "", minute = ""): string =>
    Temporal.PlainTime.from(`${hour.padStart(2, "0")}:${minute}`.replace("24:00", "00:00")).toString().slice(0, 5);
  try {
    const timeZone = Temporal.Now.zonedDateTimeISO(zone ?? "").timeZoneId;
    const [from, to] = [time(fromHour, fromMinute), time(toHour, toMinute)];
    return from === to ? undefined : { from, to, timeZone };
  } catch {
    return undefined;
  }
}

export const showWindow = ({ from, to, timeZone }: Window): string => `${from}-${to} ${timeZone}`;

/** The first moment from `now` on at which it is open. */
export function nextOpen({ from, to, timeZone }: Window, now: number): number {
  const today = Temporal.Instant.fromEpochMilliseconds(Math.floor(now)).toZonedDateTimeISO(timeZone).toPlainDate();
  const at = (days: number, plainTime: string): number =>
    today.add({ days }).toZonedDateTime({ timeZone, plainTime }).epochMilliseconds;
  let day = -1;
  while (at(from < to ? day : day + 1, to) <= now) day++;
  return Math.max(now, at(day, from));
}
