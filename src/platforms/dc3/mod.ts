import { createCatalog } from "../../catalog/mod.ts";
import { type DocumentFile, noticeOn } from "../shared/document_files.ts";
import type { Platform } from "../platform.ts";
import { accounts } from "./accounts.ts";
import { outcomeOf } from "./commands.ts";
import { readDocuments } from "./documents.ts";
import { errorIn, statusOf, unwrap } from "./envelope.ts";
import { HINTS } from "./hints.ts";
import { pager, remarkOn } from "./paging.ts";
import { aliasesOf, familiesOf } from "./paths.ts";
import { check, deviceIn, shape } from "./requests.ts";
import { classify } from "./risk.ts";
import { maskSecrets } from "./secrets.ts";
import { agentGuide } from "./agent_guide.ts";
import { writes } from "./writes.ts";

const NO_DOCUMENTS = "No DC3 documents were given (--openapi), so search finds nothing and every POST is high risk";

/** IoT DC3 behind its gateway, as its own documents describe it. Throws `INVALID` for one that cannot be used. */
export async function dc3Platform(files: readonly DocumentFile[]): Promise<Platform> {
  const catalog = createCatalog(await readDocuments(files), HINTS);
  return {
    name: "dc3",
    title: "DC3",
    client: HINTS.client,
    agentGuide: agentGuide(catalog),
    accounts,
    writes,
    catalog: () =>
      Promise.resolve({ catalog, notice: files.length ? noticeOn(files, catalog.documents) : NO_DOCUMENTS }),
    specGlobals: {},
    familiesOf,
    aliasesOf,
    classify,
    devicesIn: (request) => [deviceIn(request) ?? []].flat(),
    scriptHeaders: () => [],
    shape,
    check: (request, operation) => check(request, operation, catalog),
    statusOf,
    errorIn,
    unwrap,
    maskSecrets,
    outcomeOf,
    pager,
    remarkOn,
  };
}
