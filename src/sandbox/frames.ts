/** A frame is two 32-bit lengths, a JSON message and a payload of raw bytes. */

export interface Frame {
  message: unknown;
  payload: Uint8Array;
}

const PREFIX_BYTES = 8;
const MAX_KEPT_BYTES = 8 * 2 ** 20;
const NO_PAYLOAD: Uint8Array = new Uint8Array();
const encoder = new TextEncoder();
const decoder = new TextDecoder();
/** Small frames are cut from this, since a buffer of their own would cost more than all else in making them. */
let slab = NO_PAYLOAD;

/** The chunks to write, in order. A small frame is one chunk, and a large payload is not copied. */
export function encodeFrame(message: unknown, payload: Uint8Array = NO_PAYLOAD): Uint8Array[] {
  const json = JSON.stringify(message);
  const joined = payload.length < 2 ** 16;
  const room = PREFIX_BYTES + 3 * json.length + (joined ? payload.length : 0);
  if (room > slab.length) slab = new Uint8Array(Math.max(room, 2 ** 16));
  const { written } = encoder.encodeInto(json, slab.subarray(PREFIX_BYTES));
  const head = slab.subarray(0, PREFIX_BYTES + written + (joined ? payload.length : 0));
  slab = room > 2 ** 17 ? NO_PAYLOAD : slab.subarray(head.length);
  const lengths = new DataView(head.buffer, head.byteOffset);
  lengths.setUint32(0, written);
  lengths.setUint32(4, payload.length);
  if (joined) head.set(payload, PREFIX_BYTES + written);
  return joined ? [head] : [head, payload];
}

/** Puts frames together from chunks of any size. A frame's payload is good only until the next chunk is pushed. */
export class FrameReader {
  readonly #maxBytes: number;
  /** Reused, since buffers that come and go are slow to collect. It grows to the largest frame so far. */
  #held = new Uint8Array(2 ** 17);
  #view = new DataView(this.#held.buffer);
  #start = 0;
  #end = 0;

  constructor(maxBytes = Infinity) {
    this.#maxBytes = maxBytes;
  }

  /** Throws a `RangeError` for a frame past the limit, and a `SyntaxError` for one that is not JSON. */
  push(chunk: Uint8Array): Frame[] {
    this.#append(chunk);
    const frames: Frame[] = [];
    for (let size; (size = this.#nextSize()) <= this.#end - this.#start; this.#start += size) {
      const split = this.#start + PREFIX_BYTES + this.#lengthAt(0);
      const message = JSON.parse(decoder.decode(this.#held.subarray(this.#start + PREFIX_BYTES, split)));
      frames.push({ message, payload: this.#held.subarray(split, this.#start + size) });
    }
    return frames;
  }

  #lengthAt(offset: number): number {
    return this.#view.getUint32(this.#start + offset);
  }

  /** The size of the first frame that is held, as far as it is known. */
  #nextSize(): number {
    if (this.#end - this.#start < PREFIX_BYTES) return PREFIX_BYTES;
    const bytes = this.#lengthAt(0) + this.#lengthAt(4);
    if (bytes > this.#maxBytes) throw new RangeError(`A frame cannot have ${bytes} bytes`);
    return PREFIX_BYTES + bytes;
  }

  #append(chunk: Uint8Array): void {
    const rest = this.#held.subarray(this.#start, this.#end);
    const needed = Math.max(rest.length, this.#nextSize()) + Math.max(chunk.length, 2 ** 16);
    if (needed > this.#held.length || (this.#held.length > MAX_KEPT_BYTES && needed < MAX_KEPT_BYTES)) {
      (this.#held = new Uint8Array(needed)).set(rest);
      this.#view = new DataView(this.#held.buffer);
    } else if (this.#start > 0 && rest.length > 0) this.#held.set(rest);
    this.#held.set(chunk, rest.length);
    [this.#start, this.#end] = [0, rest.length + chunk.length];
  }
}
