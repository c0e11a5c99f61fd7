import { type ApiRequest, type Body, replaceStandIns } from "../../core/mod.ts";

/** The real id for a stand-in. */
export type RealId = (standIn: string) => string;

const inJson = (json: string, realId: RealId): string =>
  replaceStandIns(json, (id) => JSON.stringify(realId(id)).slice(1, -1));

export const valueWithRealIds = <Value>(value: Value, realId: RealId): Value =>
  JSON.parse(inJson(JSON.stringify(value), realId));

export function withRealIds(request: ApiRequest, realId: RealId): ApiRequest {
  const fill = (text: string): string => replaceStandIns(text, realId);
  const fillBody = (body: Body): Body => {
    if (body.kind === "json") return { ...body, text: inJson(body.text, realId) };
    if (body.kind === "text") return { ...body, text: fill(body.text) };
    if (body.kind === "bytes") return body;
    return { ...body, parts: body.parts.map((part) => "text" in part ? { ...part, text: fill(part.text) } : part) };
  };
  return {
    ...request,
    path: replaceStandIns(request.path, (id) => encodeURIComponent(realId(id))),
    query: request.query.map(([name, value]) => [name, fill(value)]),
    body: request.body && fillBody(request.body),
  };
}
