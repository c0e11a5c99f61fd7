/** A frame is two 32-bit lengths, a JSON message and a payload of raw bytes. */

export interface Frame {
  message: unknown;
  payload: Uint8Array;
}

const PREFIX_BYTES = 8;
export const NO_PAYLOAD: Uint8Array = new Uint8Array();
const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** The chunks to write, in order. A small frame is one chunk, and a large payload is not copied. */
export function encodeFrame(message: unknown, payload: Uint8Array = NO_PAYLOAD): Uint8Array[] {
  const json = encoder.encode(JSON.stringify(message));
  const joined = payload.length < 2 ** 16;
  const head = new Uint8Array(PREFIX_BYTES + json.length + (joined ? payload.length : 0));
  const lengths = new DataView(head.buffer);
  lengths.setUint32(0, json.length);
  lengths.setUint32(4, payload.length);
  head.set(json, PREFIX_BYTES);
  if (joined) head.set(payload, PREFIX_BYTES + json.length);
  return joined ? [head] : [head, payload];
}

/** Puts frames together from chunks of any size. Keeps no reference to a chunk. */
export class FrameReader {
  readonly #prefix = new Uint8Array(PREFIX_BYTES);
  readonly #lengths = new DataView(this.#prefix.buffer);
  readonly #maxBytes: number;
  #target = this.#prefix;
  #filled = 0;

  constructor(maxBytes = Infinity) {
    this.#maxBytes = maxBytes;
  }

  /** Throws a `RangeError` for a frame past the limit, and a `SyntaxError` for one that is not JSON. */
  *push(chunk: Uint8Array): Generator<Frame> {
    for (let offset = 0; offset < chunk.length;) {
      const part = chunk.subarray(offset, offset + this.#target.length - this.#filled);
      this.#target.set(part, this.#filled);
      offset += part.length;
      this.#filled += part.length;
      if (this.#filled < this.#target.length) return;
      this.#filled = 0;
      const messageBytes = this.#lengths.getUint32(0);
      if (this.#target === this.#prefix) {
        const bytes = messageBytes + this.#lengths.getUint32(4);
        if (messageBytes === 0 || bytes > this.#maxBytes) throw new RangeError(`A frame cannot have ${bytes} bytes`);
        this.#target = new Uint8Array(bytes);
      } else {
        const body = this.#target;
        this.#target = this.#prefix;
        const message = JSON.parse(decoder.decode(body.subarray(0, messageBytes)));
        yield { message, payload: body.subarray(messageBytes) };
      }
    }
  }
}
