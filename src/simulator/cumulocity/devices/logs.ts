/** The log files of simulated devices. */

import type { JsonObject } from "../../../core/mod.ts";
import { noise } from "../../random.ts";
import { linkTo } from "../call.ts";
import { ofSource } from "../lookup.ts";
import { iso, type ManagedObject, type TenantState } from "../state.ts";

const LINE_MS = 10 * 60_000;
const KEPT_MS = 28 * 86_400_000;
const ROUTINE = ["Sent 12 measurements", "Polled all machines", "Renewed the session", "Clock is in step"];

/** A routine line every ten minutes, and an ERROR line at the time of each of the device's alarms. */
function linesOf(state: TenantState, { id }: ManagedObject, fromMs: number, toMs: number): string[] {
  const lines = ofSource(state.alarms, id)
    .filter(({ time }) => Date.parse(time) >= fromMs && Date.parse(time) < toMs)
    .map(({ time, text }) => `${iso(Date.parse(time))} ERROR ${text}`);
  for (let tick = Math.ceil(fromMs / LINE_MS); tick * LINE_MS < toMs; tick++) {
    lines.push(`${iso(tick * LINE_MS)} INFO ${ROUTINE[Math.floor(noise(Number(id), tick) * ROUTINE.length)]}`);
  }
  return lines.sort();
}

/** Attaches the newest lines that a `c8y_LogfileRequest` asks for to a new event. Returns the file's URL. */
export function uploadLog(state: TenantState, device: ManagedObject, request: JsonObject): string {
  const nowMs = state.now();
  const fromMs = Math.max(Date.parse(String(request.dateFrom)) || 0, nowMs - KEPT_MS);
  const toMs = Math.min(Date.parse(String(request.dateTo)) || nowMs, nowMs);
  const lines = linesOf(state, device, fromMs, toMs).filter((line) => line.includes(String(request.searchText ?? "")));
  const text = lines.slice(-Number(request.maximumLines ?? 1000)).map((line) => `${line}\n`).join("");
  const [name, type, bytes] = [`${request.logFile}.log`, "text/plain", new TextEncoder().encode(text)];
  const [id, time] = [state.nextId(), iso(nowMs)];
  const event = { id, source: { id: device.id }, type: "c8y_Logfile", text: name, time, creationTime: time };
  state.events.push({ ...event, lastUpdated: time, c8y_IsBinary: { name, type, length: bytes.length } });
  state.files.set(id, { name, type, bytes });
  return linkTo({ state }, `/event/events/${id}/binaries`);
}
