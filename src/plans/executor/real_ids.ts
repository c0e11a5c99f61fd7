import { type ApiRequest, type Body, Failure, stepOfStandIn } from "../../core/mod.ts";

/** `realIds` has the stand-in of each earlier step. Throws `INVALID` when the platform gave no id for one that is used. */
export function withRealIds(request: ApiRequest, realIds: Map<string, string | undefined>): ApiRequest {
  const [first] = realIds.keys();
  if (!first) return request;
  // A plan's stand-ins differ only in their last number.
  const own = new RegExp(first.replace(/\d+$/, "\\d+"), "g");
  const fill = (text: string, escape: (id: string) => string = String): string =>
    text.replace(own, (standIn) => {
      const id = realIds.get(standIn);
      if (id !== undefined) return escape(id);
      throw new Failure("INVALID", `Step ${stepOfStandIn(standIn)} gave no id for this step to use`);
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

/** The first release stored stand-ins without the product's name, and adapters would take those for real ids. */
export function withCurrentStandIns<Step extends { standIn: string }>(steps: Step[]): Step[] {
  const run = /^new_([\da-f]{6})_/.exec(steps[0]!.standIn)?.[1];
  return run ? JSON.parse(JSON.stringify(steps).replaceAll(`new_${run}_`, `new_mc8yp_${run}_`)) : steps;
}
