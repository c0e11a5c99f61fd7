/** The body, or `undefined` as soon as it is known to be longer than `maxBytes`. */
export async function readBody(request: Request, maxBytes: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const declared = request.headers.get("content-length");
  if (declared !== null) return Number(declared) > maxBytes ? undefined : await request.bytes();
  const chunks = [];
  for await (const chunk of request.body ?? []) {
    if ((maxBytes -= chunk.length) < 0) return undefined;
    chunks.push(chunk);
  }
  return new Blob(chunks).bytes();
}
