import { type Binary, byteCount, isStandIn, oneLine, PlatformError } from "../../core/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { Circumstances, PlannedWrite, Read } from "../../platforms/mod.ts";
import { MAX_TEXT_BYTES } from "./attachments.ts";

const UNREAD = "The platform did not say where the device is, or in what state";

async function textOf({ context: { openFile, signal } }: Gate, file: Binary): Promise<string | undefined> {
  if (byteCount(file) > MAX_TEXT_BYTES) return undefined;
  if ("base64" in file) return new TextDecoder().decode(Uint8Array.fromBase64(file.base64));
  return new Response(ReadableStream.from((await openFile!(file.file, signal))())).text();
}

/** For a platform that can say no more than the devices' names. */
async function namesOf({ context: { platform } }: Gate, writes: PlannedWrite[], read: Read): Promise<Circumstances[]> {
  const ids = new Set(
    writes.flatMap(({ impact: { deviceId: id, deviceName } }) => id && !deviceName && !isStandIn(id) ? id : []),
  );
  const names = ids.size ? await platform.writes.names([...ids], read) : undefined;
  return writes.map(({ impact }) => ({ name: names?.get(impact.deviceId ?? "") }));
}

/** What the adapter knows around each write, with every text made harmless. */
export async function circumstancesOf(gate: Gate, writes: PlannedWrite[]): Promise<Circumstances[]> {
  const { platform, journal } = gate.context;
  const found = await (platform.writes.circumstances?.(writes, gate.read, (file) => textOf(gate, file)) ??
    namesOf(gate, writes, gate.read)).catch((error) => {
      if (!(error instanceof PlatformError) || error.code === "AUTHENTICATION") throw error;
      return writes.map(({ impact }): Circumstances => impact.deviceId ? { cautions: [UNREAD] } : {});
    });
  const harmless = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? oneLine(journal.hideCredential(value), Infinity) : value;
  return found.map((each, index) => {
    const { reach = {}, members } = writes[index]!.impact;
    const [noun, another] = Object.keys(reach);
    // Two writes that reach the same record then count it once.
    const listed = members && noun && !another ? { [noun]: members.map((id) => ({ id })) } : undefined;
    return JSON.parse(JSON.stringify({ ...each, reached: each.reached ?? listed }, harmless));
  });
}
