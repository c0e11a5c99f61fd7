/** The guide, the OpenAPI documents and kept results. See https://modelcontextprotocol.io/specification/2026-07-28/server/resources. */
import type { ReadResourceResult, Resource } from "@modelcontextprotocol/server";
import { Failure, oneLine, type Owner } from "../core/mod.ts";
import type { ApiDocument } from "../catalog/mod.ts";
import { guideFor, keptValue, onlyCaller } from "../run/mod.ts";
import { listResults, NOBODY } from "../store/mod.ts";
import type { McpContext } from "./tool_call.ts";

const JSON_TYPE = "application/json";
const GUIDE = {
  uri: "mc8yp://guide",
  name: "guide",
  description: "The full reference, with this connection's policy",
  mimeType: "text/markdown",
};

export const RESULT_TEMPLATE = {
  uriTemplate: "mc8yp://results/{run}",
  name: "result",
  description: "The whole value of a run of yours that was too large to show, for an hour",
  mimeType: JSON_TYPE,
};

export const resultUri = (runId: string): string => RESULT_TEMPLATE.uriTemplate.replace("{run}", runId);
const specUri = ({ family }: ApiDocument): string => `mc8yp://specs/${encodeURIComponent(family)}`;

async function documentsOf({ runner, connection }: McpContext): Promise<readonly ApiDocument[]> {
  return (await runner.catalogFor(connection.policy, await onlyCaller(connection))).documents;
}

export async function listResources(mcp: McpContext): Promise<Resource[]> {
  const documents = await documentsOf(mcp);
  const owners: Owner[] = (await mcp.connection.callers().catch(() => [])).map(({ principal }) => principal);
  // A local query that ran with no tenant keeps its value under no owner.
  if (mcp.transport === "stdio" && owners.length !== 1) owners.push(NOBODY);
  const kept = await Promise.all(owners.map((owner) => listResults(mcp.runner.deps.store, owner)));
  return [
    GUIDE,
    ...documents.map((document) => ({
      uri: specUri(document),
      name: document.family,
      description: `The OpenAPI document of ${document.family}`,
      mimeType: JSON_TYPE,
    })),
    ...kept.flat().map((runId) => ({ uri: resultUri(runId), name: runId, mimeType: JSON_TYPE })),
  ];
}

/** Someone else's result is as good as missing. Throws `INVALID`. */
export async function readResource(mcp: McpContext, uri: string): Promise<ReadResourceResult> {
  const { runner: { deps: { platform, limits, store } }, connection } = mcp;
  if (uri === GUIDE.uri) {
    return { contents: [{ uri, mimeType: GUIDE.mimeType, text: guideFor(platform, connection.policy, limits) }] };
  }
  const runId = /run_\w+$/.exec(uri.slice(0, 100))?.[0];
  const text = runId && uri === resultUri(runId)
    ? await keptValue(store, connection, runId).catch((error) => error.code === "INVALID" ? "" : Promise.reject(error))
    : JSON.stringify((await documentsOf(mcp)).find((document) => specUri(document) === uri)?.spec);
  if (text) return { contents: [{ uri, mimeType: JSON_TYPE, text }] };
  throw new Failure("INVALID", `There is no resource "${oneLine(uri)}" of yours. A result is kept for an hour`);
}
