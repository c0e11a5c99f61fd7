/** A request's body as it goes on the wire, with the files that it sends. */
import { type ApiRequest, pinsIn } from "../../core/mod.ts";
import type { OpenFile } from "../context.ts";
import { type Piece, wireForm } from "../request/body.ts";

/** The runtime sends a stream in chunks with no Content-Length, which some servers refuse, so a small body is whole. */
const MAX_WHOLE_BYTES = 8 * 2 ** 20;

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
  if (fileBytesIn(request) > MAX_WHOLE_BYTES) return { headers, body: () => ReadableStream.from(chunks()) };
  const whole = await new Blob(await Array.fromAsync(chunks())).bytes();
  return { headers, body: () => whole };
}
