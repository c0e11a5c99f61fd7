/** A request's body as it goes on the wire, with the files that it sends. */
import { type ApiRequest, pinsIn } from "../../core/mod.ts";
import type { OpenFile } from "../context.ts";
import { type Piece, wireForm } from "../request/body.ts";

/** The runtime sends a plain stream with no Content-Length, which some servers refuse. A Blob's has one. */
class StreamedBlob extends Blob {
  constructor(readonly length: number, readonly chunks: () => AsyncIterable<Uint8Array<ArrayBuffer>>) {
    super();
  }

  override get size(): number {
    return this.length;
  }

  override stream(): ReadableStream<Uint8Array<ArrayBuffer>> {
    return ReadableStream.from(this.chunks());
  }
}

export interface Upload {
  headers: Record<string, string>;
  /** Called for each attempt. */
  body(): BodyInit | undefined;
}

export const fileBytesIn = ({ body }: ApiRequest): number => pinsIn(body).reduce((sum, { bytes }) => sum + bytes, 0);

/** Throws `INVALID` for a file that has changed or gone. */
export async function prepareUpload(request: ApiRequest, signal: AbortSignal, open?: OpenFile): Promise<Upload> {
  const { headers, pieces } = wireForm(request);
  if (!Array.isArray(pieces)) return { headers, body: () => pieces };
  const readerOf = async (piece: Piece): Promise<() => AsyncIterable<Uint8Array> | Uint8Array[]> =>
    piece instanceof Uint8Array ? () => [piece] : await open!(piece, signal);
  const readers: Awaited<ReturnType<typeof readerOf>>[] = [];
  for (const piece of pieces) readers.push(await readerOf(piece));
  async function* chunks(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
    for (const read of readers) yield* read() as AsyncIterable<Uint8Array<ArrayBuffer>>;
  }
  const length = pieces.reduce((sum, piece) => sum + (piece instanceof Uint8Array ? piece.length : piece.bytes), 0);
  if (fileBytesIn(request) > 0) return { headers, body: () => new StreamedBlob(length, chunks) };
  const whole = await new Blob(await Array.fromAsync(chunks())).bytes();
  return { headers, body: () => whole };
}
