/** A principal's files, for programs. The page at the same addresses shares the upload and the download. */
import { Failure } from "../../core/mod.ts";
import {
  FileConflict,
  type FileInfo,
  type FileSpace,
  type FoundFile,
  NoSuchFile,
  removeUnlessNeeded,
} from "../../files/mod.ts";
import type { Store } from "../../store/mod.ts";
import { errorResponse, finished } from "./response.ts";

interface FileRequest {
  store: Store;
  filesUrl: string;
  name?: string;
  /** Told how each use of one file ended. */
  record(what: string, failure?: Failure): Promise<unknown>;
}

const shown = ({ name, bytes, modifiedAt, expiresAt }: FileInfo, filesUrl: string): object => ({
  name,
  bytes,
  modified: new Date(modifiedAt),
  expires: expiresAt && new Date(expiresAt),
  url: `${filesUrl}/${encodeURIComponent(name)}`,
});

/** Always as an attachment of no particular type, so that no browser runs it. */
export function download(file: Pick<FoundFile, "name" | "bytes" | "read">): Response {
  const encoded = encodeURIComponent(file.name.toWellFormed()).replace(
    /['()]/g,
    (each) => `%${each.charCodeAt(0).toString(16)}`,
  );
  const headers = {
    "content-type": "application/octet-stream",
    "content-length": String(file.bytes),
    "content-disposition": `attachment; filename="${
      file.name.replace(/[^ -~]|["\\]/g, "_")
    }"; filename*=UTF-8''${encoded}`,
  };
  return new Response(ReadableStream.from(file.read()), { headers });
}

async function* received(body: Request["body"]): AsyncGenerator<Uint8Array> {
  try {
    // Cancelling the body would close the connection before a refusal could be read.
    yield* body?.values({ preventCancel: true }) ?? [];
  } catch (cause) {
    throw new Failure("INVALID", "The upload broke off, and nothing was stored", { cause });
  }
}

async function upload(space: FileSpace, name: string, { headers, body }: Request): Promise<FileInfo> {
  if (/^multipart\//i.test(headers.get("content-type") ?? "") || headers.has("content-encoding")) {
    throw new Failure("INVALID", "The body must be the file itself, with no form or compression, as curl -T sends it");
  }
  if (headers.has("content-range")) throw new Failure("INVALID", "An upload cannot be resumed: send the whole file");
  return await space.save(name, received(body), { exactName: true, bytes: Number(headers.get("content-length")) });
}

async function answer(space: FileSpace, request: Request, { store, filesUrl, name }: FileRequest): Promise<Response> {
  const { method } = request;
  if (method === "GET" || method === "HEAD") {
    if (name) return download(await space.find(name));
    return Response.json({ files: (await space.list()).map((file) => shown(file, filesUrl)) });
  }
  if (name && method === "PUT") {
    return Response.json(shown(await upload(space, name, request), filesUrl), { status: 201 });
  }
  if (name && method === "DELETE") {
    return removeUnlessNeeded(store, space, name).then(() => new Response(null, { status: 204 }));
  }
  const message = "Upload a file with PUT /files/NAME, as curl -T does";
  return errorResponse(405, "invalid", { message }, { allow: name ? "GET, PUT, DELETE" : "GET" });
}

export async function serveFiles(space: FileSpace, request: Request, wanted: FileRequest): Promise<Response> {
  const { name, record } = wanted;
  const what = `${request.method} ${name}`;
  try {
    const response = await answer(space, request, wanted);
    if (name && response.ok) await record(what);
    return finished(response);
  } catch (error) {
    if (!(error instanceof Failure) || error.code === "STORE") throw error;
    await record(what, error);
    const [status, code] = error instanceof NoSuchFile
      ? [404, "not_found"]
      : error instanceof FileConflict
      ? [409, "conflict"]
      : [error.code === "LIMIT" ? 413 : 400, error.code.toLowerCase()];
    return finished(errorResponse(status, code, { message: error.message }));
  }
}
