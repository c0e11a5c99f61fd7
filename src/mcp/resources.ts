/** The guide, the OpenAPI documents and kept results. See https://modelcontextprotocol.io/specification/2026-07-28/server/resources. */
import type { ReadResourceResult, Resource } from "@modelcontextprotocol/server";
import { Failure, oneLine } from "../core/mod.ts";
import type { ApiDocument } from "../catalog/mod.ts";
import { guideFor } from "../run/mod.ts";
import { findResult, listResults } from "../store/mod.ts";
import type { McpContext } from "./tools/tool.ts";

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

async function holdingsOf(
  { runner, connection, transport }: McpContext,
): Promise<{ documents: readonly ApiDocument[]; owners: string[] }> {
  const callers = await connection.callers().catch(() => []);
  const { documents } = await runner.catalogFor(callers.length === 1 ? callers[0] : undefined);
  // A local query that ran with no tenant keeps its value under no owner.
  return { documents, owners: [...callers.map(({ principal }) => principal.id), ...transport === "stdio" ? [""] : []] };
}

export async function listResources(mcp: McpContext): Promise<Resource[]> {
  const { documents, owners } = await holdingsOf(mcp);
  const kept = await Promise.all(owners.map((owner) => listResults(mcp.runner.store, owner)));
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
  const { runner: { platform, limits, store }, connection } = mcp;
  if (uri === GUIDE.uri) {
    return { contents: [{ uri, mimeType: GUIDE.mimeType, text: guideFor(platform, connection.policy, limits) }] };
  }
  const { documents, owners } = await holdingsOf(mcp);
  const runId = /run_\w+$/.exec(uri.slice(0, 100))?.[0];
  const text = runId && uri === resultUri(runId)
    ? await findResult(store, owners, runId)
    : JSON.stringify(documents.find((document) => specUri(document) === uri)?.spec);
  if (text) return { contents: [{ uri, mimeType: JSON_TYPE, text }] };
  throw new Failure("INVALID", `There is no resource "${oneLine(uri)}" of yours. A result is kept for an hour`);
}
