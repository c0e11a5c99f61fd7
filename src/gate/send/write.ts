/** One write, from the look at its target to the record of what became of it. */
import { type RequestRecord, type WriteEntry } from "../../audit/mod.ts";
import {
  type ApiCall,
  type ApiRequest,
  type ApiResponse,
  Failure,
  type JsonObject,
  messageOf,
  oneLine,
  pinsIn,
  PlatformError,
} from "../../core/mod.ts";
import type { Change, Impact, Inverse, Read } from "../../platforms/mod.ts";
import { type Admission, policyContextOf } from "../context.ts";
import { accepted, failuresIn } from "./answer.ts";
import { LargeIntegers } from "./large_integers.ts";
import {
  describeClash,
  holdsMask,
  isChange,
  type Overlay,
  overlay,
  refuseImpossible,
  refuseMask,
  withChanges,
  withoutMasks,
} from "./overlay.ts";
import type { Sender } from "./sender.ts";
import { fileBytesIn, prepareUpload } from "./upload.ts";

/** About one megabit a second. */
const SLOWEST_BYTES_PER_MS = 125;
const MAX_RECORDED_CHANGES_CHARS = 20_000;

export interface ReadOptions {
  /** Sees each answer that is JSON. */
  onJson?(response: ApiResponse): void;
  /** Told when the platform says that there is no such thing. */
  onMissing?(): void;
  isUnmasked?: boolean;
}

export type WatchedRead = (call: ApiCall, options?: ReadOptions) => Promise<unknown>;

/** A write's target, just before the write is sent. */
export interface Inspection extends Overlay {
  impact: Impact;
  /** The platform says that nothing is at the write's path. */
  isMissing: boolean;
  /** Gives what was read for `impact` again without asking. */
  read: Read;
}

export interface WriteOptions {
  /** Who approved the write. Without one, a write that is to be held cannot be sent. */
  approver?: string;
  /** The target's fields as the write's author saw them, with `null` for an absent one. */
  basis?: JsonObject;
  /** The same for the same request, to notice a repeat. Defaults to the request itself. */
  sameness?: string;
  /** For the record. */
  item?: RequestRecord["item"];
  /** May throw to keep the write from being recorded and sent. Without it, a clash does that. */
  check?(found: Inspection): Promise<void>;
}

/** What became of a write that got as far as its record. */
export interface Written {
  record: RequestRecord;
  /** As it came, even where it is an error. */
  answer?: ApiResponse;
  /** As scripts see it, unless the platform refused the write. */
  response?: ApiResponse;
  /** Set unless the record's status is `done` or `sent`. */
  failure?: unknown;
  /** What the device sent back. */
  result?: unknown;
  /** For asking the platform's queue about it. */
  ticket?: JsonObject;
  place: WriteEntry["place"];
  /** Stores the record and the inverse. It can be tried again. */
  save(): Promise<void>;
}

export const samenessOf = ({ method, path, query, body }: ApiRequest): string =>
  JSON.stringify([method, path, query, body]);

function refuseClashes({ clashes }: Inspection): Promise<void> {
  if (clashes.length === 0) return Promise.resolve();
  const changed = clashes.slice(0, 3).map(describeClash).join("; ");
  throw new Failure(
    "INVALID",
    `Nothing was sent: someone has changed it since the script read it (${changed}). Read it again`,
  );
}

/** Throws when the write was not sent and has no record. */
export async function sendWrite(
  sender: Sender,
  read: WatchedRead,
  admission: Admission,
  options: WriteOptions,
): Promise<Written> {
  const { platform, journal, signal, limits } = sender.context;
  const { operation, request: asked } = admission;
  const { approver, basis, check = refuseClashes, sameness = samenessOf(asked) } = options;
  const integers = new LargeIntegers();
  const notSent = (why: string) => (cause: unknown): never => {
    signal.throwIfAborted();
    const code = cause instanceof Failure ? cause.code : "INVALID";
    throw new Failure(code, `${asked.method} ${oneLine(asked.path)} was not sent, since ${why}. ${messageOf(cause)}`, {
      cause,
    });
  };

  // First, since checking a large file takes time in which the target could change.
  const fileBytes = fileBytesIn(asked);
  const upload = pinsIn(asked.body).length ? await prepareUpload(asked, signal, sender.context.openFile) : undefined;
  // A plan's step has time for its file. A script's own write must end with the script.
  const timeoutMs = limits.timeoutMs + (approver ? Math.round(fileBytes / SLOWEST_BYTES_PER_MS) : 0);
  let isMissing = false;
  const answers = new Map<string, Promise<unknown>>();
  const readOnce: Read = (call) =>
    answers.getOrInsertComputed(
      JSON.stringify(call),
      () => read(call, { onJson: integers.noteIn, onMissing: () => isMissing ||= call.path === asked.path }),
    );
  const inspect = (read: Read): Promise<Impact> =>
    platform.writes.inspect(asked, read, operation).catch(notSent("its target could not be read first"));
  const found = await inspect(readOnce);
  refuseImpossible(found);
  const { changes, clashes } = overlay(found, basis);
  const impact = found.changes ? { ...found, changes } : found;
  const shown = withChanges(asked, found, changes, integers);
  const unmasked = holdsMask(shown) && await inspect((call) => read(call, { isUnmasked: true }));
  const request = unmasked
    ? refuseMask(withChanges(asked, { ...found, stamps: unmasked.stamps }, withoutMasks(changes, unmasked), integers))
    : shown;
  await check({ impact: found, changes, clashes, isMissing, read: readOnce });

  const { kind, deviceId, deviceName } = impact;
  const record: RequestRecord = {
    ...sender.recordOf({ ...admission, request: shown }, "not sent"),
    approver,
    item: options.item,
    kind,
    deviceId,
    deviceName,
    changes: recorded(impact),
  };
  signal.throwIfAborted();
  const entry = await journal.beginWrite(record, sameness).catch(notSent("it could not be recorded first"));
  let inverses: Inverse[] = [];
  const written: Written = {
    record,
    place: entry.place,
    save: () => entry.finish(inverses.length ? inverses : undefined),
  };
  try {
    // A write that has left is waited for even when the run ends, so that its outcome is known.
    written.answer = await sender.exchange(
      { ...admission, request },
      record,
      signal,
      () => AbortSignal.timeout(timeoutMs),
      upload,
    );
    const response = written.response = accepted(policyContextOf(sender.context), admission, written.answer);
    try {
      if (request.method === "POST") record.createdId = platform.writes.createdId(response);
      if (impact.reversibility !== "irreversible" || impact.lost) {
        const call = platform.writes.readBack?.(shown, impact, response);
        // The write is done, whether or not this read succeeds.
        const left = call && await read(call, { onJson: integers.noteIn }).catch(() => undefined);
        inverses = integers.restoreIn([platform.writes.inverse(shown, impact, response, left) ?? []].flat());
        const { unmet = [], others = [] } = platform.writes.surprisesOf?.(shown, impact, response, left) ?? {};
        record.note = oneLine([...unmet, ...others].join("; "), 400) || undefined;
        // It has been ignored, or is stored later.
        if (unmet.length > 0) record.status = "sent";
      }
      await judgeAccepted(sender, read, shown, written);
    } catch (error) {
      Object.assign(record, {
        status: "unknown",
        note: oneLine(`It was accepted; what followed is not known: ${messageOf(error)}`),
      });
    }
    if (record.status === "done" || record.status === "sent") return written;
    throw new PlatformError(
      `${platform.title} accepted the request, but it is not done: ${record.note}`,
      502,
      undefined,
    );
  } catch (cause) {
    record.note ??= oneLine(journal.hideSecrets(messageOf(cause)), 400);
    if (record.status !== "unknown") return { ...written, failure: cause };
    const message = `${
      messageOf(cause)
    }\n${request.method} ${record.target} may or may not have happened: check before repeating it`;
    const failure = cause instanceof PlatformError
      ? new PlatformError(message, cause.status, cause.body)
      : new Failure("NETWORK", message, { cause });
    return { ...written, failure };
  }
}

function recorded({ changes, sends }: Impact): Change[] | undefined {
  const changed = sends && changes?.filter(isChange);
  return changed && JSON.stringify(changed).length <= MAX_RECORDED_CHANGES_CHARS ? changed : undefined;
}

/** A good status may mean only that the write is queued, or hide a failure. */
async function judgeAccepted(
  { context: { platform } }: Sender,
  read: Read,
  request: ApiRequest,
  written: Written,
): Promise<void> {
  const { record, response } = written as Required<Written>;
  const outcome = await platform.outcomeOf?.(request, response, read);
  const failures = failuresIn(response);
  written.result = outcome?.result;
  written.ticket = outcome ? undefined : platform.queue?.ticketOf(request, response);
  if (outcome) Object.assign(record, { status: outcome.status, note: oneLine(outcome.text, 400) });
  else if (failures.length) {
    Object.assign(record, {
      status: "failed",
      note: `parts of it failed (${oneLine(failures.join(", "))}), and others may be stored`,
    });
  } else if (platform.writes.isCommand?.(request)) {
    Object.assign(record, { status: "sent", note: "queued; the device has not reported yet" });
  } else if (response.status === 202) {
    Object.assign(record, { status: "sent", note: "accepted; the platform finishes it later" });
  }
}
