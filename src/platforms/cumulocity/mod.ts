import { type ApiDocument, createCatalog } from "../../catalog/mod.ts";
import type { Platform } from "../platform.ts";
import { cumulocityAccounts } from "./accounts.ts";
import { check } from "./checks.ts";
import { devicesIn } from "./devices.ts";
import { discover } from "./discovery.ts";
import { errorIn } from "./errors.ts";
import { validQuery } from "./filters.ts";
import { LORE } from "./lore.ts";
import { SERVICE_NAME } from "./manifest.ts";
import { pager, remarkOn, remarkOnExport } from "./paging.ts";
import { quote } from "./query_language.ts";
import { classify } from "./risk.ts";
import { aliasesOf, familiesOf } from "./services.ts";
import { answersJson, scriptHeaders, shape } from "./shape.ts";
import { loadSnapshots, type SnapshotOptions } from "./snapshots.ts";
import { TEACHING } from "./teaching.ts";
import { writes } from "./writes.ts";

export interface CumulocityOptions {
  snapshots: SnapshotOptions;
  /** Documents to offer beside the snapshots. */
  extraDocuments?: () => Promise<ApiDocument[]>;
  /** Sent as `X-Cumulocity-Application-Key`. */
  applicationKey?: string;
}

export function cumulocityPlatform(options: CumulocityOptions): Platform {
  const { snapshots, extraDocuments, applicationKey } = options;
  const ownNames = new Set([SERVICE_NAME]);
  let loading: ReturnType<Platform["catalog"]> | undefined;

  async function loadCatalog() {
    const [{ documents, notice }, extra = []] = await Promise.all([loadSnapshots(snapshots), extraDocuments?.()]);
    return { catalog: createCatalog([...documents, ...extra], LORE), notice };
  }

  return {
    name: "cumulocity",
    title: "Cumulocity",
    client: "cumulocity",
    teaching: TEACHING,
    accounts: cumulocityAccounts(applicationKey),
    writes,
    catalog: () =>
      loading ??= loadCatalog().catch((error) => {
        loading = undefined;
        throw error;
      }),
    specGlobals: { core: "coreSpec", dtm: "dtmSpec" },
    discover: (send) => discover(send, ownNames),
    familiesOf,
    aliasesOf,
    classify: (request, reading) => classify(request, reading, ownNames),
    devicesIn,
    scriptHeaders,
    shape,
    validQuery,
    check,
    errorIn,
    answersJson,
    pager,
    remarkOn,
    remarkOnExport,
    quote,
  };
}
