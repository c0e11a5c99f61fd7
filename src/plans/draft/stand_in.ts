import { type ApiRequest, type Body, Failure } from "../../core/mod.ts";

const STAND_IN = /new_[\da-f]{6}_\d+/g;

/** Gives the ids that stand for what one run's held writes would create, by step number. */
export function standInMaker(): (step: number) => string {
  const run = crypto.getRandomValues(new Uint8Array(3)).toHex();
  return (step) => `new_${run}_${step}`;
}

export function standInsIn(value: unknown): string[] {
  return JSON.stringify(value)?.match(STAND_IN) ?? [];
}

/** Throws `INVALID` when the platform gave no id for a step that this one depends on. */
export function withRealIds(request: ApiRequest, realIds: Map<string, string | undefined>): ApiRequest {
  const fill = (text: string, escape: (id: string) => string = String): string =>
    text.replace(STAND_IN, (standIn) => {
      const id = realIds.get(standIn);
      if (id !== undefined) return escape(id);
      throw new Failure("INVALID", `Step ${standIn.split("_")[2]} gave no id for this step to use`);
    });
  const fillBody = (body: Body): Body => {
    if (body.kind === "json") return { ...body, text: fill(body.text, (id) => JSON.stringify(id).slice(1, -1)) };
    if (body.kind === "text") return { ...body, text: fill(body.text) };
    if (body.kind === "bytes") return body;
    return { ...body, parts: body.parts.map((part) => "text" in part ? { ...part, text: fill(part.text) } : part) };
  };
  return {
    ...request,
    path: fill(request.path, encodeURIComponent),
    query: request.query.map(([name, value]) => [name, fill(value)]),
    body: request.body && fillBody(request.body),
  };
}
