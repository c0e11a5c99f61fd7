import { Buffer } from "node:buffer";
import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes } from "node:crypto";
import process from "node:process";
import { Failure } from "../core/mod.ts";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;
/** A longer text is deflated first, and marked so: that takes a fraction of the time of encrypting and storing it. */
const LARGE_BYTES = 2 ** 16;
const DEFLATED = "z:";
const zlib = () => process.getBuiltinModule("node:zlib");

/** AES-256-GCM under a key that is kept outside the database. `context` ties a text to the row that it is for. */
export class Seal {
  #keys: Uint8Array[] = [];

  constructor(...secrets: string[]) {
    this.useKeys(secrets);
  }

  /** The first closes, and any of them opens. */
  useKeys(secrets: string[]): void {
    this.#keys = secrets.map((secret) => createHash("sha256").update(secret).digest());
  }

  close(text: string, context: string): string {
    const bytes = new TextEncoder().encode(text);
    if (bytes.length <= LARGE_BYTES) return this.closeBytes(bytes, context).toBase64();
    return DEFLATED + this.closeBytes(zlib().deflateRawSync(bytes, { level: 1 }), context).toBase64();
  }

  /** The same for the same text, and of no use for guessing the text without the key. */
  digest(text: string): string {
    return createHmac("sha256", this.#keys[0]!).update(text).digest("base64url").slice(0, 22);
  }

  open(sealed: string, context: string): string {
    const isLarge = sealed.startsWith(DEFLATED);
    const body = this.openBytes(Buffer.from(sealed.slice(isLarge ? DEFLATED.length : 0), "base64"), context);
    return new TextDecoder().decode(isLarge ? zlib().inflateRawSync(body) : body);
  }

  closeBytes(bytes: Uint8Array, context: string): Uint8Array {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#keys[0]!, nonce).setAAD(Buffer.from(context));
    const body = [cipher.update(bytes), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]);
  }

  openBytes(bytes: Uint8Array, context: string): Uint8Array {
    let cause;
    for (const key of this.#keys) {
      try {
        const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES));
        decipher.setAAD(Buffer.from(context)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
        return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]);
      } catch (error) {
        cause = error;
      }
    }
    const message = "Cannot decrypt stored data: it is damaged, or was written under another key (MC8YP_SECRET_KEY)";
    throw new Failure("STORE", message, { cause });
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
