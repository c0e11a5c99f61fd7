import type {
  ApiCall,
  ApiRequest,
  ApiResponse,
  Binary,
  ItemIdentity,
  JsonObject,
  PageUse,
  Risk,
  Send,
} from "../core/mod.ts";
import type { Relay } from "../core/mod.ts";
import type { ApiDocument, Catalog, Operation } from "../catalog/types.ts";

/** Plain data, so that the keyring and the OAuth gateway can store it. It never leaves the server process. */
export interface Credential {
  /** The platform's address, without a trailing slash. */
  url: string;
  tenantId?: string;
  user?: string;
  password?: string;
  token?: string;
  /** When `token` ends, in milliseconds since 1970. */
  expiresAt?: number;
  /** Where an identity provider's tokens are kept, in place of `token`. Adapters only ever see the token. */
  signOn?: { id: string; key: string };
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** Where `user` and `password` are an OAuth client's, to be exchanged for tokens. */
  issuer?: { url: string; scope: string };
}

/** A credential in use. It lives as long as its caller is known, so a platform that issues tokens logs in once. */
export interface Authorizer {
  headers(): Promise<Record<string, string>>;
  /** Called after a 401 to a request with these headers. Returns whether `headers()` now has something new to try. */
  renew?(rejected: Record<string, string>): Promise<boolean>;
  /** Every text that would give the credential away, to be taken out of what the platform answers. */
  secrets(): string[];
}

export interface Identity {
  tenantId: string;
  user: string;
  /** The platform's own names for what the account may do. */
  roles: string[];
  /** Whether the roles allow any call of each risk, each judged on its own. */
  may: Record<Risk, boolean>;
}

/** Whether the rules allow a GET of this path. */
export type MayRead = (path: string) => boolean | Promise<boolean>;

export interface Accounts {
  /** The names of the variables that `fromEnvironment` reads, as a phrase for messages. */
  variables: string;
  /** Where a saved login could belong to an API that the documents do not describe. */
  withoutKeyring?: boolean;
  /** Why `identify` can never succeed, so that a server does not start in vain. */
  cannotIdentify?: string;
  /** `identify` has to try ordinary reads, so it is called only where a caller must be checked. */
  identifiesByTrial?: boolean;
  /** What `serve` tells the operator as it starts. */
  whenServing?: string;
  /** The platform's address in these variables, normalised. */
  urlFrom(variables: Record<string, string | undefined>): string | undefined;
  /** An address as typed or copied from a browser, in the form that `Credential.url` has. */
  normalizeUrl(input: string): string;
  /** `undefined` when the variables hold no credential; throws when they hold half of one. */
  fromEnvironment(variables: Record<string, string | undefined>, url: string): Credential | undefined;
  /** What an HTTP caller brought, if anything. */
  fromRequest(headers: Headers, url: string): Credential | undefined;
  /** Checks a person's login and returns what to keep. Throws `AUTHENTICATION`, or `CODE_REQUIRED` for a one-time code. */
  signIn(form: { url: string; tenantId?: string; user: string; password: string; code?: string }): Promise<Credential>;
  authorizer(credential: Credential): Authorizer;
  /**
   * Asks the platform. Throws `AUTHENTICATION` when it does not accept the credential. To learn what the account may
   * do, it reads no data but what `mayRead` allows.
   */
  identify(credential: Credential, authorizer: Authorizer, mayRead?: MayRead): Promise<Identity>;
  /** The authorization request with which the platform's own login page begins a single sign-on, if it has one. */
  signOnAddress?(url: string): Promise<URL | undefined>;
  /** The names of the account's groups, where the platform gives out `Identity.roles` in named bundles. */
  groupsOf?(credential: Credential, authorizer: Authorizer): Promise<string[]>;
}

export interface Classification {
  risk: Risk;
  /** The call returns or issues secrets. */
  secret?: boolean;
  /** Why no policy can let it through. */
  refusal?: string;
}

/** One way in which the platform might read a request's path: decoded segments, in any letter case. */
export type Reading = readonly string[];

/** A page as paging sees it: `outline` is the `outlineOf` its JSON. */
export interface CollectionPage {
  request: ApiRequest;
  headers: Headers;
  outline: unknown;
  /** Where the pager has an `identity`: whether the page's first item has been seen in this pass. */
  joins?: boolean;
  /** In a walk: how many items at its start were the end of the page before, and the id of its last item. */
  repeats?: number;
  lastId?: string | number;
}

export interface PageTurn extends PageUse {
  /** The keys that lead to the items; empty for a bare array. */
  itemsAt: string[];
  /** The page has no items, even if it has no list for them. */
  isEmpty?: boolean;
  /** Why an item may have been missed. */
  doubt?: string;
  /** Absent after the last page. */
  next?: ApiCall;
  /** The pages that will most likely follow `next`, in order, where it is safe to fetch them early. */
  ahead?: ApiCall[];
}

/** One walk through a collection. */
export interface Pager {
  first: ApiCall;
  /** Given by a pager whose pages overlap. Items that have been seen are then left out. */
  identity?: ItemIdentity;
  /** False where an item's `id` may be that of something else, so that only an equal item is a repeat. */
  hasUniqueIds?: boolean;
  /** Called with each page in turn. Throws when the page cannot be understood: never a short list. */
  turn(page: CollectionPage): PageTurn;
}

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
  /** For a write that replaces its target: the present values of the fields that it leaves out. */
  unsent?: JsonObject;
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
    /** Every field that it may have. */
    only?: string[];
    /** One value that it must have, where the rest of its field may be anything. */
    shows?: { path: string[]; value: unknown };
  };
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
  /** For a write that succeeded and that `inspect`, just before, found reversible or cancellable. */
  inverse(request: ApiRequest, impact: Impact, response: ApiResponse): Inverse | Inverse[] | undefined;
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

/** For reads that find nothing because they asked wrongly, such as for a group as though it were a device. */
export interface EmptyAnswers {
  isEmpty(page: CollectionPage): boolean;
  /** Notices about all such reads of a script, in a bounded number of requests. */
  explain(requests: ApiRequest[], read: Read): Promise<string[]>;
}

/** The platform's part of what agents are told. */
export interface AgentGuide {
  /** Two or three sentences for the `execute` tool's description, with one short example. */
  execute: string;
  /** A search that the `query` tool's description gives as an example. */
  search: string;
  /** What `paginate` promises while the collection changes, where that is more than pages by number can. */
  paging?: string;
  /** Markdown sections for the guide. */
  guide: string;
  /** Further sections, which only a search with `docs(words)` gives. */
  recipes?: string;
}

/** All that the rest of the product knows about one kind of platform. */
export interface Platform {
  /** As in `--platform`. */
  name: string;
  /** As in `Cumulocity request failed with 404`. */
  title: string;
  /** The name of the client in scripts. */
  client: string;
  agentGuide: AgentGuide;
  accounts: Accounts;
  writes: Writes;

  /** The documents that need no tenant. Loaded once, on first use. `notice` is for the operator and the agent. */
  catalog(): Promise<{ catalog: Catalog; notice?: string }>;
  /** Globals of `query` that stand for one document each, by family, such as `{ core: "coreSpec" }`. */
  specGlobals: Record<string, string>;
  /**
   * Finds the documents of the tenant's own services. `problems` names those that could not be had this time.
   * `usesMcp` says whether to list the MCP tools of the service with these names.
   */
  discover?(
    send: Send,
    usesMcp: (names: string[]) => boolean,
  ): Promise<{ documents: ApiDocument[]; problems: string[] }>;
  /** The families that a path belongs to, in lower case. Must not depend on which snapshot is loaded. */
  familiesOf(reading: Reading, catalog: Catalog): string[];
  /** The same path under a service's other names. */
  aliasesOf?(reading: Reading, catalog: Catalog): Reading[];

  /** Called for each reading of the path; the gate takes the worst. Any write that it does not know is high. */
  classify(request: ApiRequest, reading: Reading, catalog: Catalog): Classification;
  /** The ids of the devices that a request names, so that the audit can be searched by device. */
  devicesIn?(request: ApiRequest): string[];
  /** The ids of the devices that now have this name, in any letter case. */
  devicesNamed?(name: string, read: Read): Promise<string[]>;
  /** Lower-case headers that scripts may set, beside the standard ones. */
  scriptHeaders(operation: Operation | undefined): string[];
  /** Fills in `accept`, `content-type` and the like. Applying it twice changes nothing more. */
  shape(request: ApiRequest, operation: Operation | undefined): ApiRequest;
  /** The query parameters that the platform really honours, where that must not be left to the document. */
  validQuery?(request: ApiRequest): string[] | undefined;
  /** Throws `INVALID`, with the right form, for a request that the platform would misread. Returns notices. */
  check?(request: ApiRequest, operation: Operation | undefined): string[];
  /** For an operation that is not one plain request, such as a tool of an MCP server. */
  relayFor?(request: ApiRequest, operation: Operation | undefined): Relay | undefined;
  /** The status that an answer should have, where the platform gives a refusal the status of a breakdown. */
  statusOf?(response: ApiResponse): number;
  /** The platform's own words when the response is an error, whatever its status; else `undefined`. */
  errorIn(response: ApiResponse): string | undefined;
  /** The response as scripts should see it, such as without an envelope. */
  unwrap?(response: ApiResponse, request: ApiRequest): ApiResponse;
  /** Takes secrets out of an answer to a call that `--allow-secrets` does not cover. */
  maskSecrets?(response: ApiResponse, operation: Operation | undefined): ApiResponse;
  /** Whether the answer is JSON even when it is labelled as text, as a bare count may be. */
  answersJson?(request: ApiRequest): boolean;
  queue?: Queue;
  alarms?: Alarms;
  /** What became of a write, where its status does not say all. It may wait some seconds for a device. */
  outcomeOf?(
    request: ApiRequest,
    response: ApiResponse,
    read: Read,
  ): Promise<Confirmation | undefined>;

  /** Throws `INVALID` when the request is not for a collection that can be paged. `limit` is in items. */
  pager(request: ApiRequest, operation: Operation | undefined, limit: number | undefined): Pager;
  /**
   * What a script that read this answer by itself should know, such as that more pages exist.
   * A later remark on the same `topic` replaces this one, and one without `text` withdraws it.
   */
  remarkOn(page: CollectionPage, operation: Operation | undefined): { topic: string; text?: string } | undefined;
  /** The same for an answer that is not JSON, such as a page of CSV. */
  remarkOnExport?(request: ApiRequest, response: ApiResponse): ReturnType<Platform["remarkOn"]>;
  /** What the tenant holds, as a small JSON value, in a bounded number of reads. */
  overview?(read: Read): Promise<unknown>;
  emptyAnswers?: EmptyAnswers;
  /** Writes a value into the platform's query language, for the client's `filter` template. */
  quote?(value: unknown): string;
}
