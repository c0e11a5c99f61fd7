/** Files in the inventory, and attachments of events. */

import { objectFor, type Permission } from "../access.ts";
import { bodyType, parseObject } from "../body.ts";
import { type Call, emptyResponse, jsonResponse, linkTo, route } from "../call.ts";
import { found, Refusal } from "../refusal.ts";
import { eventFor } from "./events.ts";
import { createObject, deleteObject, findObjects, visibleObjects } from "./inventory.ts";
import { pageOf } from "../paging.ts";
import type { ManagedObject, Report, StoredFile } from "../state.ts";

const MAX_ATTACHMENT_BYTES = 50 * 2 ** 20;

const badUpload = (reason: string) => new Refusal(400, "binaries/badRequest", reason);

export const formOf = ({ request: { body, headers } }: Call): Promise<FormData | undefined> =>
  new Response(body, { headers }).formData().catch(() => undefined);

async function uploadedFile(call: Call): Promise<StoredFile> {
  const form = await formOf(call);
  const [object, file] = [form?.get("object"), form?.get("file")];
  if (!object || !file) throw badUpload("The parts object and file are required");
  const { name, type } = parseObject(await new Response(object).text());
  if (typeof name !== "string" || typeof type !== "string") throw badUpload("The object needs a name and a type");
  return { name, type, bytes: await new Response(file).bytes() };
}

function rawFile({ request }: Call, name: string): StoredFile {
  return { name, type: bodyType(request) || "application/octet-stream", bytes: request.body };
}

function download({ request }: Call, { name, type, bytes }: StoredFile): Response {
  const headers = { "content-type": type, "content-disposition": `attachment; filename="${encodeURIComponent(name)}"` };
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.get("range") ?? "") ?? [];
  if (!from && !to) return new Response(bytes, { headers });
  const start = from ? Number(from) : Math.max(bytes.length - Number(to), 0);
  const end = from && to ? Math.min(Number(to) + 1, bytes.length) : bytes.length;
  if (start >= end) return emptyResponse(416);
  const range = { "content-range": `bytes ${start}-${end - 1}/${bytes.length}` };
  return new Response(bytes.subarray(start, end), { status: 206, headers: { ...headers, ...range } });
}

function fileFor(call: Call, permission: Permission): StoredFile {
  const { id } = objectFor(call, permission);
  return found(call.state.files.get(id), "binaries", id);
}

const view = (call: Call, object: ManagedObject) => ({
  ...object,
  self: linkTo(call, `/inventory/binaries/${object.id}`),
});

function store(call: Call, object: ManagedObject, file: StoredFile): object {
  call.state.files.set(object.id, file);
  return view(call, Object.assign(object, { c8y_IsBinary: {}, contentType: file.type, length: file.bytes.length }));
}

function attach(call: Call, event: Report, file: StoredFile): Response {
  const { name, type, bytes: { length } } = file;
  if (length > MAX_ATTACHMENT_BYTES) throw badUpload("The attachment is too large");
  call.state.files.set(event.id, file);
  event.c8y_IsBinary = { name, type, length };
  const self = linkTo(call, `/event/events/${event.id}/binaries`);
  return jsonResponse("json", { self, source: event.id, name, type }, 201);
}

function attachmentFor(call: Call, permission: Permission): { event: Report; file: StoredFile } {
  const event = eventFor(call, permission);
  return { event, file: found(call.state.files.get(event.id), "event", event.id) };
}

export const binaryRoutes = [
  route("GET /inventory/binaries", "managedobjectcollection", (call) => {
    const binaries = findObjects(call).filter((object) => "c8y_IsBinary" in object);
    const items = binaries.filter(visibleObjects(call) ?? Boolean);
    return pageOf(call, "managedObjects", items, (object) => view(call, object), { alwaysCounted: true });
  }),
  route("POST /inventory/binaries", "managedobject", async (call) => {
    if (bodyType(call.request) !== "multipart/form-data") return emptyResponse(415);
    const file = await uploadedFile(call);
    return store(call, createObject(call, { name: file.name, type: file.type }), file);
  }, ["*"]),
  route("GET /inventory/binaries/{id}", "*", (call) => download(call, fileFor(call, "READ"))),
  route("PUT /inventory/binaries/{id}", "managedobject", (call) => {
    const file = rawFile(call, fileFor(call, "ADMIN").name);
    return jsonResponse("managedobject", store(call, objectFor(call, "ADMIN"), file), 201);
  }, ["*"]),
  route("DELETE /inventory/binaries/{id}", "*", (call) => {
    fileFor(call, "ADMIN");
    deleteObject(call);
  }),

  route("GET /event/events/{id}/binaries", "*", (call) => download(call, attachmentFor(call, "READ").file)),
  route("POST /event/events/{id}/binaries", "json", async (call) => {
    const event = eventFor(call, "ADMIN");
    const file = bodyType(call.request) === "multipart/form-data" ? await uploadedFile(call) : rawFile(call, event.id);
    if (call.state.files.has(event.id)) throw new Refusal(409, "event/Conflict", "The event has an attachment");
    return attach(call, event, file);
  }, ["*"]),
  route("PUT /event/events/{id}/binaries", "json", (call) => {
    const { event, file } = attachmentFor(call, "ADMIN");
    return attach(call, event, rawFile(call, file.name));
  }, ["*"]),
  route("DELETE /event/events/{id}/binaries", "*", (call) => {
    const { event } = attachmentFor(call, "ADMIN");
    call.state.files.delete(event.id);
    delete event.c8y_IsBinary;
  }),
];
