import {
  type ApiRequest,
  type ApiResponse,
  isObject,
  type JsonObject,
  parseJson,
  requestJson,
  responseJson,
} from "../../core/mod.ts";
import type { Writes } from "../../platforms/mod.ts";

/** As deep as the objects in a list of references lie. */
const MAX_DEPTH = 3;

/**
 * What a script has read, so that the values which its write only carries along can be told from those that it
 * changes. Answers are parsed only once the script updates something, and past `maxBytes` the oldest are forgotten.
 */
export class ReadValues {
  readonly #unparsed: { read: ApiRequest; response: ApiResponse }[] = [];
  /** As JSON, which takes far less room. */
  readonly #objects = new Map<string, string>();
  #bytes = 0;

  constructor(readonly writes: Writes, readonly maxBytes: number) {}

  note(read: ApiRequest, response: ApiResponse): void {
    if (!this.writes.targetsIn?.(read)) return;
    this.#unparsed.push({ read, response });
    for (this.#bytes += response.body.length; this.#bytes > this.maxBytes;) {
      const [target, json] = this.#objects.entries().next().value ?? [];
      this.#bytes -= this.#objects.delete(target!) ? json!.length : this.#unparsed.shift()!.response.body.length;
    }
  }

  /** The write's target as the script knows it. From now on that includes this write. */
  basisOf(write: ApiRequest): JsonObject | undefined {
    const target = this.writes.targetOf?.(write);
    if (!target) return undefined;
    for (const { read, response } of this.#unparsed.splice(0)) {
      this.#bytes -= response.body.length;
      this.#collect(responseJson(response), this.writes.targetsIn!(read)!, MAX_DEPTH);
    }
    const [basis, body] = [this.#get(target), requestJson(write)];
    const asTaken = (object: JsonObject) => this.writes.asTaken?.(write, object) ?? object;
    if (basis && isObject(body)) this.#add(target, asTaken(body));
    return basis && asTaken(basis);
  }

  #get(target: string): JsonObject | undefined {
    return this.#objects.has(target) ? parseJson(this.#objects.get(target)!) as JsonObject : undefined;
  }

  #add(target: string, fields: JsonObject): void {
    const json = JSON.stringify({ ...this.#get(target), ...fields });
    this.#bytes += json.length - (this.#objects.get(target)?.length ?? 0);
    this.#objects.set(target, json);
  }

  #collect(value: unknown, targetOf: (object: JsonObject) => string | undefined, depth: number): void {
    if (typeof value !== "object" || value === null) return;
    const target = isObject(value) && "id" in value && targetOf(value);
    if (target) return this.#add(target, value);
    for (const part of depth > 0 ? Object.values(value) : []) this.#collect(part, targetOf, depth - 1);
  }
}
