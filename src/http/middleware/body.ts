import { bodyLimit } from "hono/body-limit";

/** Forms and registrations come from strangers, and are small. */
export const smallBody = bodyLimit({
  maxSize: 16 * 1024,
  onError: (context) =>
    context.json({ error: "invalid_request", error_description: "The body may have at most 16 KB" }, 413),
});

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
