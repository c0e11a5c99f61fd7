import { createHmac } from "node:crypto";

export const TOTP_STEP_MS = 30_000;

/** The six-digit code of RFC 6238. */
export function totpCode(secret: string, timeMs = Date.now()): string {
  const counter = new DataView(new ArrayBuffer(8));
  counter.setBigUint64(0, BigInt(Math.floor(timeMs / TOTP_STEP_MS)));
  const digest = createHmac("sha1", secret).update(counter).digest();
  return String((digest.readUInt32BE(digest.at(-1)! & 0xf) & 0x7fffffff) % 1e6).padStart(6, "0");
}
