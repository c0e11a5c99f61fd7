import { type ApiDocument, createCatalog } from "../../catalog/mod.ts";
import type { Platform } from "../platform.ts";
import { heldAnswer } from "../shared/held_answer.ts";
import { checkToolCall, classifyMcp, relayToTool, serverOfTool, shapeToolCall, toolOf } from "../shared/mcp/tools.ts";
import { cumulocityAccounts } from "./auth/accounts.ts";
import { check } from "./requests/checks.ts";
import { devicesIn, devicesNamed } from "./devices.ts";
import { discover } from "./specs/discovery.ts";
import { emptyAnswers } from "./requests/empty_answers.ts";
import { hasPasswords, withoutPasswords } from "./requests/passwords.ts";
import { errorIn } from "./requests/errors.ts";
import { validQuery } from "./requests/filters.ts";
import { HINTS } from "./specs/hints.ts";
import { SERVICE_NAME } from "./microservice/manifest.ts";
import { overview } from "./overview/overview.ts";
import { pager } from "./requests/paging.ts";
import { isOneObject, remarkOn, remarkOnExport } from "./requests/remarks.ts";
import { quote } from "./requests/query_language.ts";
import { classify } from "./risk.ts";
import { aliasesOf, familiesOf, serviceOf } from "./requests/services.ts";
import { answersJson, scriptHeaders, shape } from "./requests/shape.ts";
import { loadSnapshots, type SnapshotOptions } from "./specs/snapshots.ts";
import { AGENT_GUIDE } from "./specs/agent_guide.ts";
import { alarms } from "./writes/alarms.ts";
import { outcomeOf, queue } from "./writes/queue.ts";
import { writes } from "./writes/writes.ts";

export interface CumulocityOptions {
  snapshots: SnapshotOptions;
  /** Documents to offer beside the snapshots. */
  extraDocuments?: () => Promise<ApiDocument[]>;
  /** Sent as `X-Cumulocity-Application-Key`. Defaults to the key that the microservice would have. */
  applicationKey?: string;
}

const SPEC_GLOBALS = { core: "coreSpec", dtm: "dtmSpec" };
/** The segments of `/service/<name>`. */
const SERVICE_DEPTH = 2;

export function cumulocityPlatform(options: CumulocityOptions): Platform {
  const { snapshots, extraDocuments, applicationKey } = options;
  const ownNames = new Set([SERVICE_NAME]);
  let loading: ReturnType<Platform["catalog"]> | undefined;

  async function loadCatalog() {
    const [{ documents, notice }, extra = []] = await Promise.all([loadSnapshots(snapshots), extraDocuments?.()]);
    return { catalog: createCatalog([...documents, ...extra], HINTS), notice };
  }

  return {
    name: "cumulocity",
    title: "Cumulocity",
    client: "cumulocity",
    agentGuide: AGENT_GUIDE,
    accounts: cumulocityAccounts(applicationKey || `${SERVICE_NAME}-key`),
    writes: {
      ...writes,
      // The tenant's own services answer as they declare, and a tool not with what it was sent.
      standIn: (request, id, operation) =>
        !operation || Object.hasOwn(SPEC_GLOBALS, operation.document.family)
          ? writes.standIn(request, id, operation)
          : heldAnswer(toolOf(operation) ? { ...request, body: undefined } : request, id, operation),
    },
    queue,
    alarms,
    outcomeOf,
    catalog: () =>
      loading ??= loadCatalog().catch((error) => {
        loading = undefined;
        throw error;
      }),
    specGlobals: SPEC_GLOBALS,
    discover: (send, usesMcp) => discover(send, ownNames, usesMcp),
    familiesOf,
    aliasesOf: (reading, catalog) =>
      [reading, ...aliasesOf(reading, catalog)].flatMap((each) => [each, ...serverOfTool(each, catalog)]).slice(1),
    classify: (request, reading, catalog) => ({
      ...classify(request, reading, ownNames),
      ...classifyMcp(request, reading, catalog, serviceOf(reading) ? SERVICE_DEPTH : undefined),
    }),
    devicesIn,
    devicesNamed,
    scriptHeaders,
    shape: (request, operation) => shapeToolCall(shape(request, operation), operation),
    validQuery,
    check(request, operation) {
      checkToolCall(request, operation);
      return check(request, operation);
    },
    relayFor: relayToTool,
    errorIn,
    unwrap: withoutPasswords,
    hidesSecretsOf: hasPasswords,
    answersJson,
    pager,
    isOneObject,
    remarkOn,
    remarkOnExport,
    emptyAnswers,
    overview,
    quote,
  };
}
