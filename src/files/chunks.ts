import { createHash } from "node:crypto";
import type { Chunks } from "./space.ts";

/** The same bytes in pieces of `size`, of which only the last may be shorter. */
export async function* inPieces(content: Chunks, size: number): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let piece = new Uint8Array(size);
  let filled = 0;
  for await (let chunk of content) {
    while (chunk.length > 0) {
      const part = chunk.subarray(0, size - filled);
      piece.set(part, filled);
      chunk = chunk.subarray(part.length);
      if ((filled += part.length) < size) continue;
      yield piece;
      [piece, filled] = [new Uint8Array(size), 0];
    }
  }
  if (filled) yield piece.subarray(0, filled);
}

/** SHA-256, in hex. */
export async function digestOf(
  content: Chunks,
  signal: AbortSignal,
  onChunk?: (chunk: Uint8Array) => void,
): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of content) {
    signal.throwIfAborted();
    digest.update(chunk);
    onChunk?.(chunk);
  }
  return digest.digest("hex");
}
