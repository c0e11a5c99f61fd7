/** DC3 only queues a command for a device. Its history says later what became of it. */
import { type ApiCall, type ApiRequest, type ApiResponse, Failure, pause } from "../../core/mod.ts";
import { textAt } from "../shared/values.ts";
import type { Platform } from "../platform.ts";
import { payloadOf } from "./envelope.ts";
import { DATA, routeOf } from "./paths.ts";

const POINT_HISTORY = { path: `${DATA}/point_command_history/get_by_command_id`, key: "commandId" };

const COMMANDS = new Map([
  ["data/point_command/write", { kind: "Write point", ...POINT_HISTORY }],
  ["data/point_command/read", { kind: "Read point from device", ...POINT_HISTORY }],
  ["data/command_history/call", {
    kind: "Call command",
    path: `${DATA}/command_history/get_by_record_id`,
    key: "recordId",
  }],
]);

/** A point command expires after 10 s, and a called one after its own timeout. */
const USUAL_LIFE_MS = 10_000;
const MAX_LIFE_MS = 60_000;
const REPORT_MS = 2000;
/** A record may take a moment to appear; after that, the history is taken to be out of reach. */
const MAX_UNSEEN_MS = 1500;

const MEANINGS: Record<string, string> = {
  TIMEOUT: "the device did not answer in time, and may still have carried it out",
  DUPLICATE: "DC3 had seen this command id before, and did not run it again",
};

export function commandKind({ path }: ApiRequest): string | undefined {
  return COMMANDS.get(routeOf(path))?.kind;
}

/** Generation A answers with the id itself. */
export function commandIdIn(response: ApiResponse): string | undefined {
  const payload = payloadOf(response);
  return textAt(payload, "recordId") ?? textAt(payload, "commandId") ?? (textAt(payload) || undefined);
}

/** Generation B says where the outcome is, by a path below the data service's. */
function statusCallIn(response: ApiResponse): ApiCall | undefined {
  const [, path, query] = /^(?:\/api\/v3)?(?:\/data)?(\/[\w/-]+)(\?.*)?$/.exec(
    textAt(payloadOf(response), "statusUri") ?? "",
  ) ?? [];
  return path ? { path: DATA + path, query: [...new URLSearchParams(query)] } : undefined;
}

function lifeOf(record: unknown): number {
  const [start, end] = ["occurTime", "expireTime"].map((name) => Date.parse(textAt(record, name) ?? ""));
  return Math.min(end! - start! || USUAL_LIFE_MS, MAX_LIFE_MS);
}

/** DC3 marks a command as sent after it has left, which overwrites the status from a quick driver, but not the rest. */
function statusIn(record: unknown): string | undefined {
  const status = textAt(record, "status")?.toUpperCase();
  if (status !== "SENT" || !textAt(record, "finishTime")) return status;
  return textAt(record, "errorCode") || textAt(record, "errorMessage") ? "FAILED" : "SUCCESS";
}

/** For a point, `responseValue` only repeats the request. */
function wordsOn(record: unknown, status: string): string {
  const [written, result] = [textAt(record, "responseValue"), textAt(record, "resultValues")];
  const answer = written ? `the driver wrote ${written}` : result && `the device answered ${result}`;
  return [status, MEANINGS[status], textAt(record, "errorMessage"), answer].filter(Boolean).join("; ");
}

export const outcomeOf: NonNullable<Platform["outcomeOf"]> = async (request, response, read) => {
  const history = COMMANDS.get(routeOf(request.path));
  if (!history) return undefined;
  const id = commandIdIn(response);
  if (!id) throw new Failure("PLATFORM", "DC3 gave no id for the command");
  const call = statusCallIn(response) ?? { path: history.path, query: { [history.key]: id } };
  const start = performance.now();
  for (let waitMs = 50;; waitMs = Math.min(2 * waitMs, 1000)) {
    const record = await read(call);
    const status = statusIn(record);
    if (status && status !== "PENDING" && status !== "SENT") {
      const meaning = status === "SUCCESS" ? "done" : status === "TIMEOUT" ? "unknown" : "failed";
      return { status: meaning, result: record, text: wordsOn(record, status) };
    }
    if (performance.now() - start > (status ? lifeOf(record) + REPORT_MS : MAX_UNSEEN_MS)) {
      const state = status ? `is still ${status}` : "has no history that this connection can read";
      throw new Failure("PLATFORM", `command ${id} ${state}`);
    }
    await pause(waitMs);
  }
};
