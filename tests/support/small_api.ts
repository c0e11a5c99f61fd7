/** A document and a server for it, made for one test. */
import { join } from "node:path";
import { serveSimulation } from "../../src/simulator/server.ts";
import { scratch } from "./program.ts";

export const documentOf = (paths, rest) => ({ openapi: "3.1.0", info: { title: "T", version: "1" }, paths, ...rest });
export const json = (schema, type = "application/json") => ({ content: { [type]: { schema } } });
export const object = (properties) => ({ type: "object", properties });
export const [text, integer] = [{ type: "string" }, { type: "integer" }];
export const listOf = (items = {}) => ({ type: "array", items });
export const bodyText = ({ body }) => new TextDecoder().decode(body);

/** Writes each of `files`, text or a value, under the folder. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    Deno.mkdirSync(join(folder, name, ".."), { recursive: true });
    Deno.writeTextFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** `answer` gives a `Response` or a JSON value. `targets` has each request's path and query as they came. */
export function startApi(document, answer = () => ({})) {
  const folder = scratch();
  const targets = [];
  const server = serveSimulation({
    async answer(request, { url }) {
      targets.push(url.replace(/^\w+:\/\/[^/]*/, ""));
      const given = await answer(request);
      return given instanceof Response ? given : Response.json(given);
    },
  });
  writeFiles(folder.path, { "api.json": document });
  return {
    ...server,
    targets,
    folder: folder.path,
    args: ["--platform", "openapi", "--url", server.url, "--openapi", join(folder.path, "api.json")],
    async [Symbol.asyncDispose]() {
      await server.close();
      folder[Symbol.dispose]();
    },
  };
}
