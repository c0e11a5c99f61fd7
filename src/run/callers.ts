import { Failure, oneLine } from "../core/mod.ts";
import type { Caller } from "../gate/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { Connection } from "./types.ts";

/** The caller for the tenant that was named, or the only one. Never another tenant in its place. */
export async function chooseCaller(platform: Platform, connection: Connection, tenantUrl?: string): Promise<Caller> {
  const callers = await connection.callers();
  const wanted = tenantUrl?.trim() ? platform.accounts.normalizeUrl(tenantUrl) : undefined;
  const matching = callers.filter(({ principal }) => !wanted || principal.url === wanted);
  if (matching.length === 1) return matching[0]!;
  const known = callers.map(({ principal }) => principal.url).join(", ");
  if (matching.length > 1) {
    throw new Failure("INVALID", `Several tenants are known, so tenantUrl must name one of ${known}`);
  }
  const sentences = [
    `There are no credentials${wanted ? ` for ${oneLine(wanted)}` : ""}`,
    known && `Known: ${known}`,
    connection.credentialHelp?.(),
  ];
  throw new Failure("AUTHENTICATION", sentences.filter(Boolean).join(". "));
}
