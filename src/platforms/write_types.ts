/** What an adapter knows about writes: what one would do, what became of it, and how to take it back. */
import type { ApiCall, ApiRequest, ApiResponse, Binary, JsonObject, Send } from "../core/mod.ts";
import type { Operation } from "../catalog/types.ts";

export type Reversibility = "reversible" | "cancellable" | "irreversible";

/** A top-level field's whole value. `before` is absent for a new field, and `after` is null for a removed one. */
export interface Change {
  field: string;
  before?: unknown;
  after: unknown;
}

/** What a write would do, worked out from the request and the platform's present state alone. */
export interface Impact {
  /** Steps of one kind are shown together, such as `Restart device` or `Update alarm`. */
  kind: string;
  /** The device or other named object that it acts on. */
  deviceId?: string;
  /** Its name, where that was read anyway. */
  deviceName?: string;
  /** What else a person needs to see, such as an alarm's text or a filter. */
  detail?: string;
  changes?: Change[];
  /**
   * Set when the `before`s were read. With `fields` and `whole` the changes are the body's top-level fields, which may
   * be laid onto present values: `fields` keeps what is not sent, and `whole` needs all. `state` is anything else.
   */
  sends?: "fields" | "whole" | "state";
  /** Fields of the body that go as the platform has them at that moment, such as a version. */
  stamps?: JsonObject;
  /** For a write that may replace its target: the present values of the fields that it leaves out. */
  unsent?: JsonObject;
  /** Those of them that it is said to clear, perhaps: a newcomer among them is a conflict. */
  mayClear?: string[];
  /** For the same: the target's fields that no write sets, such as a time of change. */
  unwritable?: string[];
  /** Fields that it does not set and that must be as they were shown, such as the name of what it deletes, with `null` for one that is absent or unreadable. */
  subject?: JsonObject;
  /** What the device had before a command, for its inverse. */
  former?: JsonObject;
  /** Counts by plural noun, such as `{ devices: 240 }`; `null` for one that could not be counted. */
  reach?: Record<string, number | null>;
  /** The ids behind `reach`, where there are few enough to list: a newcomer among them is a conflict. */
  members?: string[];
  /** Why the platform, as it is now, cannot carry it out. Such a write is neither planned nor sent. */
  refusal?: string;
  reversibility: Reversibility;
  /** For an irreversible update whose other fields can go back: those that cannot. */
  lost?: string[];
  /** Why it cannot be undone, where that is not plain from its kind. */
  note?: string;
}

/** A device or other object, as people know it. */
export interface Named {
  id: string;
  name?: string;
  /** Each group that it is in, as the names from its site down. */
  places?: string[][];
}

/** What a person should know around a write. It is only shown: a change in it is never a conflict. */
export interface Circumstances extends Omit<Named, "id"> {
  /** Set when `Impact.deviceId` is a group or the like. */
  isNoDevice?: boolean;
  /** Lines such as `installed: pump-firmware 1.8.2`. */
  facts?: string[];
  /** What should make a person look twice, in the same words for every step, such as `The device is offline`. */
  cautions?: string[];
  /** In place of `Impact.reach`, with nouns that do not include each other. */
  reach?: Impact["reach"];
  /** What is behind the counts of `reach`, by the same nouns. */
  reached?: Record<string, Named[]>;
}

export interface PlannedWrite {
  request: ApiRequest;
  impact: Impact;
  /** The id by which later steps name what it creates. */
  standIn: string;
}

/** How to take one write back. */
export interface Inverse {
  calls: ApiCall[];
  /**
   * The state that the write left: what `read` answers, in these top-level fields (`null` for an absent one).
   * Undo refuses when it finds anything else. Without `fields`, the read must give 404.
   */
  left?: {
    read: ApiCall;
    fields?: Record<string, unknown>;
    /** Those of `fields` that `calls` only carry along, so that a later change to them is kept. */
    carried?: string[];
    /** Every field that it may have. */
    only?: string[];
    /** One value that it must have, where the rest of its field may be anything. */
    shows?: { path: string[]; value: unknown };
  };
  /** What `calls` do not take back. */
  stays?: string;
  /** For a command: what takes the place of this once the device has carried it out, or why nothing can. */
  onceDone?: Inverse | string;
  /** Lists of what `calls` would destroy along the way. Undo refuses when one holds an item that the run did not make. */
  dependents?: { read: ApiCall; key: string }[];
}

/** Reads through the gate and gives the parsed JSON, or `undefined` when it is missing, forbidden or against the rules. */
export type Read = (call: ApiCall) => Promise<unknown>;

export interface Writes {
  /** What the platform would plausibly answer, with `id` as the id of anything new, and perhaps `fieldStandIn`s. */
  standIn(
    request: ApiRequest,
    id: string,
    operation: Operation | undefined,
  ): Pick<ApiResponse, "status" | "unknown"> & { body?: unknown };
  /** The real id that takes the place of the stand-in's. */
  createdId(response: ApiResponse): string | undefined;
  /** Called for a plan, and just before each write is sent. */
  inspect(request: ApiRequest, read: Read, operation: Operation | undefined): Promise<Impact>;
  /** The names of `Impact.deviceId`s, in few requests. */
  names(deviceIds: string[], read: Read): Promise<Map<string, string>>;
  /** For each write of a plan, in few requests. `textOf` gives a file that a write sends, unless it is too large. */
  circumstances?(
    writes: PlannedWrite[],
    read: Read,
    textOf: (file: Binary) => Promise<string | undefined>,
  ): Promise<Circumstances[]>;
  /** For a write that succeeded and that `inspect`, just before, found reversible, cancellable or partly `lost`. */
  inverse(
    request: ApiRequest,
    impact: Impact,
    response: ApiResponse,
    readBack?: unknown,
  ): Inverse | Inverse[] | undefined;
  /** The read whose answer `inverse` needs, where the write's own does not show what it left. */
  readBack?(request: ApiRequest, impact: Impact, response: ApiResponse): ApiCall | undefined;
  /** What such a write was meant to do and the platform does not show, and what else it has changed. */
  surprisesOf?(
    request: ApiRequest,
    impact: Impact,
    response: ApiResponse,
    readBack: unknown,
  ): { unmet: string[]; others: string[] };
  /** The object in the form of the write's `Change`s, where the platform shows it in another. */
  asTaken?(write: ApiRequest, object: JsonObject | unknown[]): JsonObject;
  /** Where what it takes to undo a write depends on how far the platform has got: the calls for now, and what stays. */
  refineUndo?(inverse: Inverse, read: Read): Promise<{ calls: ApiCall[]; stays?: string } | undefined>;
  /** Whether the held write would change what this read shows. */
  affects(write: ApiRequest, read: ApiRequest): boolean;
  /** Whether it is a command to devices, which they report on later. */
  isCommand?(request: ApiRequest): boolean;
  /** A name for the one object that the write updates or deletes. */
  targetOf?(request: ApiRequest): string | undefined;
  /** Where the answer to a read can hold such objects: how to get that name from any object in it. */
  targetsIn?(read: ApiRequest): ((object: JsonObject) => string | undefined) | undefined;
  /** Narrows a write by filter to what exists at this moment, so that it cannot reach what nobody was shown. */
  pin?(request: ApiRequest, read: Read, now: number): Promise<ApiRequest>;
  /** What `inspect` will read for these writes, with the answers, where few requests can fetch them all. */
  readAhead?(requests: ApiRequest[], read: Read): Promise<[call: ApiCall, answer: unknown][]>;
}

/** What became of a write that the platform had accepted. */
export interface Confirmation {
  status: "done" | "failed" | "unknown";
  /** In a few words. */
  text: string;
  /** What the device sent back. */
  result?: unknown;
  /** What a device that reports success does not show yet, such as the new version. A rollout waits for that too. */
  lacks?: string;
}

/** Writes that the platform queues, and that end when a device or a background job says so. */
export interface Queue {
  /** Plain data by which to ask about the write later; `undefined` for one that has ended with its answer. */
  ticketOf(request: ApiRequest, response: ApiResponse): JsonObject | undefined;
  /** In few requests, and in the order of the tickets; `undefined` for one that has not ended. */
  poll(tickets: JsonObject[], read: Read): Promise<(Confirmation | undefined)[]>;
  /** The write that takes it back while the device has not begun, with the fields that must still hold; or that it has been. */
  withdrawal?(ticket: JsonObject, read: Read): Promise<{ call: ApiCall; basis?: JsonObject } | "withdrawn" | undefined>;
  /** For a command that got no sure answer: the ids of those that wait for the same device with the same content. */
  pendingLike?(request: ApiRequest, read: Read): Promise<string[]>;
}

/** For a rollout that halts on alarms. Times are the platform's, whose clock may differ from ours. */
export interface Alarms {
  /** Worst first. */
  severities: readonly string[];
  /** When the write that has this answer was made. */
  timeOf(response: ApiResponse): number | undefined;
  /** All that are this severe or worse, cleared ones too. Throws when they cannot be read. */
  raisedSince(
    time: number,
    severity: string,
    send: Send,
  ): Promise<{ deviceId: string; at: number; severity: string; text: string }[]>;
}
