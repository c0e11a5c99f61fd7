import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { Failure } from "../api/mod.ts";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM under a key that is kept outside the database. `context` ties a text to the row that it is for. */
export class Seal {
  readonly #key: Uint8Array;

  constructor(secret: string) {
    this.#key = createHash("sha256").update(secret).digest();
  }

  close(text: string, context: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key, nonce).setAAD(Buffer.from(context));
    const body = [cipher.update(new TextEncoder().encode(text)), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toBase64();
  }

  open(sealed: string, context: string): string {
    try {
      const bytes = Uint8Array.fromBase64(sealed);
      const decipher = createDecipheriv("aes-256-gcm", this.#key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      const body = [decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()];
      return new TextDecoder().decode(Buffer.concat(body));
    } catch (cause) {
      const message = "Cannot decrypt stored data: it is damaged, or was written under another key (MC8YP_SECRET_KEY)";
      throw new Failure("STORE", message, { cause });
    }
  }
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** The secret in the file, which is made on first use. */
export async function secretIn(path: string): Promise<string> {
  try {
    return (await Deno.readTextFile(path)).trim();
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
  // A link never replaces a file, so processes that start together agree on one whole secret.
  const draft = `${path}.${crypto.randomUUID()}`;
  try {
    using file = await Deno.open(draft, { write: true, createNew: true, mode: 0o600 });
    await file.write(new TextEncoder().encode(newSecret()));
    await file.sync();
    await Deno.link(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    await Deno.remove(draft).catch(() => {});
  }
  return secretIn(path);
}
