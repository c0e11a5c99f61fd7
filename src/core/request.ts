/** The vocabulary that scripts, the gate, plans and platforms share. */

export const METHODS = ["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT", "TRACE"] as const;
export type Method = typeof METHODS[number];

export const RISKS = ["low", "medium", "high"] as const;
export type Risk = typeof RISKS[number];

/** A file that a request sends, as it was when the script chose it. Only the server makes one. */
export interface FilePin {
  name: string;
  bytes: number;
  sha256: string;
  /** Its path, or its id in the store. */
  source: string;
  /** It is a CSV that a script saved, and goes without what was added for spreadsheets. So do its size and digest. */
  isRestored?: true;
  /** For a CSV or XLSX file. `first` are some rows, without what looks like a secret. `guarded` counts cells. */
  table?: { rows: number; first: Record<string, unknown>[]; guarded?: number } | "unreadable";
}

export type Binary = { base64: string } | { file: FilePin };

export type FormPart =
  | { name: string; text: string; type?: string }
  | { name: string; filename: string; type: string } & Binary;

/** Plain data, so that a plan can store it. JSON stays text, which keeps every digit of a 64-bit number. */
export type Body =
  | { kind: "json"; text: string }
  | { kind: "text"; text: string }
  | { kind: "bytes" } & Binary
  | { kind: "form"; parts: FormPart[] };

export type QueryPairs = [name: string, value: string][];

/** A request as someone asked for it, not yet trusted. Every `ApiRequest` is also a valid call. */
export interface ApiCall {
  method?: string;
  /** May hold `{placeholders}` and a query string. */
  path: string;
  params?: Record<string, unknown>;
  query?: Record<string, unknown> | QueryPairs;
  headers?: Record<string, string>;
  body?: Body;
}

/** A request in canonical form: exactly what is judged, stored and sent. */
export interface ApiRequest {
  method: Method;
  /** Percent-encoded, relative to the platform's address, with no query string and no empty or dot segment. */
  path: string;
  query: QueryPairs;
  /** Lower-case names. Never a credential. */
  headers: Record<string, string>;
  body?: Body;
}

export interface ApiResponse {
  status: number;
  headers: Headers;
  body: Uint8Array<ArrayBuffer>;
  /** The names of the fields whose secrets were taken out of the body. */
  masked?: string[];
  /** In a held write's answer: the keys that lead to each field that it lacks, since nothing can stand in for it. */
  unknown?: string[][];
}

/** Sends a call through the gate. Throws a `Failure`; a `PlatformError` when the platform answers with an error. */
export type Send = (call: ApiCall, options?: { relay?: Relay }) => Promise<ApiResponse>;

/** Sends a request as it is. A preliminary one changes nothing, and is not the call for which it prepares. */
export type RelaySend = (request: ApiRequest, options: { isPreliminary: boolean }) => Promise<ApiResponse>;

/** Carries out one admitted request by several of another protocol, and gives its answer. */
export type Relay = (send: RelaySend) => Promise<ApiResponse>;

export const byteCount = (binary: Binary): number =>
  "file" in binary ? binary.file.bytes : Math.floor(binary.base64.replace(/=+$/, "").length * 0.75);

export function binariesIn(body: Body | undefined): (Binary & { filename?: string })[] {
  return (body?.kind === "form" ? body.parts : body ? [body] : []).flatMap((each) => "text" in each ? [] : each);
}

export function pinsIn(body: Body | undefined): FilePin[] {
  return binariesIn(body).flatMap((each) => "file" in each ? each.file : []);
}

export function isSafeMethod(method: string): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

/** The first value of a query parameter. */
export function queryValue(request: ApiRequest, name: string): string | undefined {
  return request.query.find(([key]) => key === name)?.[1];
}

/** A copy of the request in which each named parameter has the given value, or is absent for `undefined`. */
export function withQuery(request: ApiRequest, values: Record<string, string | number | undefined>): ApiRequest {
  const query = request.query.filter(([name]) => !Object.hasOwn(values, name));
  for (const [name, value] of Object.entries(values)) if (value !== undefined) query.push([name, String(value)]);
  return { ...request, query };
}

/** Path and query string as they go on the wire. */
export function targetOf({ path, query }: Pick<ApiRequest, "path" | "query">): string {
  if (query.length === 0) return path;
  return `${path}?${query.map((pair) => pair.map(encodeURIComponent).join("=")).join("&")}`;
}

/** The segments of a path or a template as they are written, without empty ones. */
export function splitPath(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** A request's path is looked up in a dozen tables, one after another. */
let latest = { path: "", segments: [] as readonly string[] };

/** The decoded segments of a canonical path. */
export function segmentsOf(path: string): readonly string[] {
  if (path !== latest.path) {
    const segments = splitPath(path);
    latest = { path, segments: path.includes("%") ? segments.map(decodeURIComponent) : segments };
  }
  return latest.segments;
}
