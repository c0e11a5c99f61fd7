/** What the tenant has only queued or begun when it answers: operations, bulk operations and long deletes. */
import { type ApiRequest, isObject, type JsonObject, outlineOf, responseJson, sameJson } from "../../../core/mod.ts";
import type { Confirmation, Platform, Queue, Read } from "../../platform.ts";
import { withoutFields } from "../../shared/changes.ts";
import { countAt, listAt, objectAt, textAt } from "../../shared/values.ts";
import { MAX_PAGE_SIZE } from "../requests/collections.ts";
import { pager } from "../requests/paging.ts";
import { bodyOf, OBJECTS, OPERATIONS, routeSet } from "../routes.ts";
import { createdId } from "./effect.ts";
import { withdrawal } from "./operations.ts";
import { readObjects } from "./updates.ts";

const BULK = "/devicecontrol/bulkoperations";
/** So many are read one by one. More are found in the list of all that were created in their time. */
const FEW = 8;
const WITHDRAWN = "Withdrawn by its rollout";
/** What the tenant adds to an operation, or may write in another form. */
const STAMPS = [
  "id",
  "self",
  "status",
  "creationTime",
  "lastUpdated",
  "deviceId",
  "deviceName",
  "deviceExternalIDs",
  "delivery",
];

export const COMMANDS = routeSet(`POST ${OPERATIONS}`, `POST ${BULK}`);
const DELETION = routeSet(`DELETE ${OBJECTS}/{id}`);
const REGISTRATION = routeSet("POST /devicecontrol/bulkNewDeviceRequests");

type Ticket = { kind: "operation" | "bulk" | "deletion"; path: string; createdAt?: string };

function ofOperation(operation: unknown): Confirmation | undefined {
  const status = textAt(operation, "status");
  if (status === "SUCCESSFUL") return { status: "done", text: "the device reports success", result: operation };
  const reason = textAt(operation, "failureReason") ?? "no reason given";
  return status === "FAILED"
    ? {
      status: "failed",
      text: reason === WITHDRAWN ? "it was withdrawn" : `the device reports: ${reason}`,
      result: operation,
    }
    : undefined;
}

/** COMPLETED means only that every operation has been created. */
function ofBulk(bulk: unknown): Confirmation | undefined {
  const [all, successful = 0, failed = 0] = ["all", "successful", "failed"].map((name) =>
    countAt(bulk, "progress", name)
  );
  const isCancelled = textAt(bulk, "status") === "DELETED";
  const hasEnded = textAt(bulk, "status") === "COMPLETED" && all === successful + failed;
  if (!isCancelled && !hasEnded) return undefined;
  const text = `${
    isCancelled ? "it was cancelled; " : ""
  }${successful} of ${all} devices report success, and ${failed} failure`;
  return { status: all === successful ? "done" : "failed", text, result: objectAt(bulk, "progress") };
}

async function listOperations(tickets: Ticket[], read: Read): Promise<Map<string, unknown>> {
  const found = new Map<string, unknown>();
  const times = tickets.flatMap(({ createdAt }) => Date.parse(createdAt ?? "") || []).sort((a, b) => a - b);
  if (times.length <= FEW) return found;
  const [from, to] = [times[0]!, times.at(-1)! + 1].map((time) => new Date(time).toISOString());
  // With no filter on the status, pages cannot shift while devices report.
  const query: ApiRequest["query"] = [["dateFrom", from!], ["dateTo", to!]];
  const walk = pager({ method: "GET", path: OPERATIONS, query, headers: {} }, undefined);
  let request = walk.first as ApiRequest | undefined;
  for (let pages = 0; request && pages < times.length / FEW; pages++) {
    const page = await read(request);
    if (!page) break;
    for (const operation of listAt(page, "operations") ?? []) {
      found.set(`${OPERATIONS}/${textAt(operation, "id")}`, operation);
    }
    if (tickets.every(({ path }) => found.has(path))) break;
    request = walk.turn({ request, headers: new Headers(), outline: outlineOf(page) }).next as typeof request;
  }
  return found;
}

/** A device rewrites its own `c8y_Firmware` when it runs the new version. */
async function withFirmwareShown(reports: (Confirmation | undefined)[], read: Read): Promise<typeof reports> {
  const versionOf = (report?: Confirmation): string | undefined =>
    report?.status === "done" ? textAt(report.result, "c8y_Firmware", "version") : undefined;
  const devices = await readObjects(read, reports.filter(versionOf).map((each) => textAt(each!.result, "deviceId")!));
  return reports.map((report) => {
    const shown = textAt(devices.get(textAt(report?.result, "deviceId") ?? ""), "c8y_Firmware", "version");
    if (!versionOf(report) || shown === versionOf(report)) return report;
    return { ...report!, lacks: shown ? `it shows firmware ${shown}` : "it shows no firmware version" };
  });
}

export const queue: Queue = {
  ticketOf(request, response): Ticket | undefined {
    if (response.status === 202 && DELETION.find(request)) return { kind: "deletion", path: request.path };
    const id = COMMANDS.find(request) && createdId(response);
    // In these modes the tenant keeps no operation to ask about.
    if (!id || /transient|cep/i.test(request.headers["x-cumulocity-processing-mode"] ?? "")) return undefined;
    if (/bulk/i.test(request.path)) return { kind: "bulk", path: `${BULK}/${encodeURIComponent(id)}` };
    const createdAt = textAt(responseJson(response), "creationTime");
    return { kind: "operation", path: `${OPERATIONS}/${encodeURIComponent(id)}`, createdAt };
  },

  async poll(given: JsonObject[], read) {
    const tickets = given as Ticket[];
    const listed = await listOperations(tickets.filter(({ kind }) => kind === "operation"), read);
    // A few of those that no list showed, and others each time.
    const unlisted = tickets.filter(({ path }) => !listed.has(path));
    const asked = new Set(
      unlisted.splice(Math.floor(Math.random() * Math.max(0, unlisted.length - 4 * FEW + 1)), 4 * FEW),
    );
    const reports = await Promise.all(tickets.map(async (ticket): Promise<Confirmation | undefined> => {
      const { kind, path } = ticket;
      const state = asked.has(ticket) ? await read({ path }) : listed.get(path);
      if (kind !== "deletion") return kind === "bulk" ? ofBulk(state) : ofOperation(state);
      return asked.has(ticket) && !state ? { status: "done", text: "it is gone" } : undefined;
    }));
    return withFirmwareShown(reports, read);
  },

  async withdrawal({ kind, path }, read) {
    const operation = kind === "operation" && await read({ path: path as string });
    const status = textAt(operation, "status");
    if (status === "PENDING") return { call: withdrawal(textAt(operation, "id")!, WITHDRAWN), basis: { status } };
    return status === "FAILED" && textAt(operation, "failureReason") === WITHDRAWN ? "withdrawn" : undefined;
  },

  async pendingLike(request, read) {
    const sent = bodyOf(request) ?? {};
    const deviceId = textAt(sent, "deviceId");
    if (!deviceId) return [];
    const page = await read({ path: OPERATIONS, query: { deviceId, status: "PENDING", pageSize: MAX_PAGE_SIZE } });
    // An operation with one more command is another.
    const contentOf = (operation: JsonObject) =>
      Object.fromEntries(Object.entries(withoutFields(operation, STAMPS)).filter(([, value]) => value !== null));
    return (listAt(page, "operations") ?? []).filter(isObject)
      .flatMap((each) => sameJson(contentOf(each), contentOf(sent)) && textAt(each, "id") || []);
  },
};

const RAISING = routeSet("POST /alarm/alarms", "POST /alarm/alarms/upsert");

/** An alarm is answered 201 even when it is dropped, and a bulk registration even when rows fail. */
export const outcomeOf: Platform["outcomeOf"] = (request, response) => {
  const raised = RAISING.find(request) && responseJson(response);
  if ((textAt(raised, "self") ?? textAt(raised, "alarm", "self"))?.endsWith("/alarms/null")) {
    return Promise.resolve({
      status: "failed",
      text: "the tenant dropped the alarm, since its device is in maintenance",
    });
  }
  const answer = REGISTRATION.find(request) && responseJson(response);
  const failed = countAt(answer, "numberOfFailed");
  if (!failed) return Promise.resolve(undefined);
  const rows = (listAt(answer, "failedCreationList") ?? []).slice(0, 3).map((row) =>
    `${textAt(row, "deviceId")}: ${textAt(row, "failureReason")}`
  );
  return Promise.resolve({
    status: "failed",
    text: `${failed} of ${countAt(answer, "numberOfAll")} rows failed, and the others are registered (${
      rows.join("; ")
    })`,
  });
};
