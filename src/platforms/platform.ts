import type { ApiCall, ApiRequest, ApiResponse, ItemIdentity, PageUse, Relay, Risk, Send } from "../core/mod.ts";
import type { ApiDocument, Catalog, Operation } from "../catalog/types.ts";
import type { Accounts } from "./account_types.ts";
import type { Alarms, Confirmation, Queue, Read, Writes } from "./write_types.ts";

export type * from "./account_types.ts";
export type * from "./write_types.ts";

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
  /** `next` goes by number or offset, so this page is read again after it, for items that have moved up meanwhile. */
  mayShift?: boolean;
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
  /** The name by which the path of one item knows it, such as `serial`. */
  idField?: string;
  /** Called with each page in turn. Throws when the page cannot be understood: never a short list. */
  turn(page: CollectionPage): PageTurn;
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
   * Finds the documents of the tenant's own services. `problems` names those that could not be had this time, and
   * `hasAllNames` is whether every service was at least listed.
   * `usesMcp` says whether to list the MCP tools of the service with these names.
   */
  discover?(
    send: Send,
    usesMcp: (names: string[]) => boolean,
  ): Promise<{ documents: ApiDocument[]; problems: string[]; hasAllNames: boolean }>;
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
  /** Whether `unwrap` takes secrets out of this request's answer, so that it cannot go to a file unseen. */
  hidesSecretsOf?(request: ApiRequest): boolean;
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
  /** Whether a read is of one object, which is never remarked on and never empty. It then needs no outline. */
  isOneObject?(request: ApiRequest, operation: Operation | undefined): boolean;
  /** `remarkOn` for an answer that is not JSON, such as a page of CSV. */
  remarkOnExport?(request: ApiRequest, response: ApiResponse): ReturnType<Platform["remarkOn"]>;
  /** What the tenant holds, as a small JSON value, in a bounded number of reads. */
  overview?(read: Read): Promise<unknown>;
  emptyAnswers?: EmptyAnswers;
  /** Writes a value into the platform's query language, for the client's `filter` template. */
  quote?(value: unknown): string;
}
