import type { JsonObject, Method, QueryPairs, Risk } from "../core/mod.ts";

export interface ApiDocument {
  /** What `--disable-openapi` calls it: `core`, `dtm`, a microservice's context path, a file's name. */
  family: string;
  /** Other names of the same service, such as a microservice's name where it differs from its context path. */
  aliases?: string[];
  /** A tree that `JSON.stringify` accepts. Its `paths` carry the prefix under which they are served. */
  spec: JsonObject;
  /** Set where it stands for an MCP server. It is outside `spec`, so that no document can claim to be one. */
  mcp?: McpServer;
  /** The parts that could not be read, each with its place. */
  faults?: string[];
}

export interface McpServer {
  endpoint: { path: string; query: QueryPairs };
  /** As the server lists them, by the path of the operation that stands for each. */
  tools: Record<string, JsonObject>;
}

export interface Parameter {
  name: string;
  in: "path" | "query" | "header" | "cookie";
  required: boolean;
  description: string;
  /** With OpenAPI's defaults filled in. */
  style: string;
  explode: boolean;
  /** Its own `$ref` is resolved; deeper ones are not. */
  schema: JsonObject;
  /** Where the value is written in a media type, such as JSON, in place of a style. */
  mediaType?: string;
  allowReserved?: boolean;
  allowEmptyValue?: boolean;
}

export interface Operation {
  /** Such as `GET /alarm/alarms/{id}`. */
  key: string;
  method: Method;
  /** The template, with its prefix and without any query string. */
  path: string;
  summary: string;
  /** Those of the path and of the operation together. */
  parameters: Parameter[];
  /** Media types of the request body, and of the successful responses. */
  requestTypes: string[];
  responseTypes: string[];
  /** Why it is not known what the operation takes, such as a reference to nothing among its parameters. */
  fault?: string;
  /** The operation object as the document has it, for its extensions. */
  raw: JsonObject;
  document: ApiDocument;
}

/** What a platform knows about its documents that they do not say, or not in a standard way. */
export interface CatalogHints {
  /** The name of the client in scripts: `cumulocity`, `dc3` or `api`. */
  client: string;
  /** Where the platform departs from `search/vocabulary.json`, in the form of its `sayings`. */
  sayings?: Record<string, string>;
  /** Further search text for an operation: the jobs that people do with it, as short phrases between `;`. */
  purposes?(operation: Operation): string | undefined;
  /** Ways in which the operation gives a wrong answer or does more than it seems to. */
  traps?(operation: Operation): string[];
  roles?(operation: Operation): string | undefined;
  /** Whether `paginate` is the way to read it. */
  isCollection?(operation: Operation): boolean;
  /** The query parameters of a collection that `paginate` fills in. */
  pagingInputs?(operation: Operation): string[];
  /** A call ready to run, where the one made from the document would mislead. */
  example?(operation: Operation): string | undefined;
  /** The field of the documented response that scripts get, where the platform takes an envelope off. */
  payloadField?(operation: Operation): string | undefined;
  /** Left out of search, describe, catalog tools and `Catalog.documents`. */
  isHidden?(operation: Operation): boolean;
}

/** How the connection's policy sees an operation. */
export interface OperationAccess {
  risk: Risk;
  allowed: boolean;
}

export interface Ranking {
  operations: Operation[];
  /** `clear`: the first is well ahead. `weak`: even the first explains little of the question, or there is none. */
  match: "clear" | "close" | "weak";
}

export interface Resource {
  /** What the paths of its operations begin with. */
  path: string;
  /** The plainest read comes first. */
  operations: Operation[];
}

export interface Catalog {
  readonly documents: readonly ApiDocument[];
  /** Without the hidden ones. */
  readonly operations: readonly Operation[];
  /** The operation that serves these decoded segments, hidden or not. */
  match(method: string, segments: readonly string[], options?: { ignoreCase?: boolean }): Operation | undefined;
  /** By key, as agents type it: any letter case, a real id in place of a placeholder, a query string, an operation id. */
  find(key: string): Operation | undefined;
  /** The operations whose paths look most like one that matches none. */
  nearest(method: string, path: string, limit?: number): Operation[];
  /** Best first. The index is built on first use. */
  search(words: string, limit?: number): Promise<Operation[]>;
  /** The same, with how far to trust the first. */
  rank(words: string): Promise<Ranking>;
  /** What the API is about, the largest part first, for an asker whose words match little. */
  resources(): Promise<Resource[]>;
  /** Compact TypeScript, a call ready to run, risk, roles and traps. */
  describe(operation: Operation, access: OperationAccess, options?: { types?: boolean }): Promise<string>;
  /** The passages that best match, from the documents' prose and from `guide` and `more`, which are Markdown. */
  docs(words: string, guide: string, more?: string): Promise<string>;
  /** Self-contained JSON Schemas of bounded size, for a tool that stands for the operation. */
  inputSchemas(operation: Operation): Promise<{ params?: JsonObject; query?: JsonObject; body?: JsonObject }>;
  /** This catalog with more documents, whose operations never replace one that is already here. */
  with(documents: readonly ApiDocument[]): Catalog;
}
