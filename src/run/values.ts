/** Values that are shown within the result's limit, and kept whole when they had to be cut. */
import { Failure, grouped, messageOf, oneLine, type Owner } from "../core/mod.ts";
import { type FitOptions, fitValue, type Result } from "../output/mod.ts";
import { findResult, keepResult, NOBODY, type Store } from "../store/mod.ts";
import type { CallContext } from "./call.ts";
import { type Connection, onlyCaller, ownerTest } from "./connection.ts";

/** `json` is empty for `undefined`. */
export async function valueResult(
  { deps: { store, limits }, caller, journal: { id } }: CallContext,
  json: string,
  { format, maxChars = limits.resultChars }: Pick<FitOptions, "format"> & Partial<FitOptions>,
): Promise<Extract<Result, { kind: "value" }>> {
  const { text, omitted } = await Promise.try(() => fitValue(json || "null", { format, maxChars })).catch((error) => {
    throw new Failure("SCRIPT", `The script's value cannot be shown: ${messageOf(error)}`);
  });
  if (omitted.length === 0) return { kind: "value", value: { json, text } };
  const rest = await keepResult(store, caller?.principal ?? NOBODY, id, json).then(
    () => `For an hour, result("${id}") in a script gives the whole value: filter or slice it there.`,
    (error) => `The whole value of ${id} could not be kept: ${messageOf(error)}`,
  );
  const heading = `INCOMPLETE: the value was cut to ${grouped(maxChars)} characters (--max-result-chars).`;
  return { kind: "value", value: { json, text, cut: [heading, ...omitted, rest].join("\n") } };
}

/** A kept value as JSON. Someone else's is as good as missing. Throws `INVALID`. */
export async function keptValue(store: Store, connection: Connection, id: string): Promise<string> {
  const wanted = id.trim().toLowerCase();
  // A query that ran with no tenant keeps its value under no owner, which only such a connection can read.
  const isOwn = async (owner: Owner) => owner.url ? await ownerTest(connection)(owner) : !await onlyCaller(connection);
  const json = /^run_\w+$/.test(wanted) && await findResult(store, wanted, isOwn);
  if (json) return json;
  const message = `No value of yours is kept for "${oneLine(wanted, 60)}": only one that was cut is, for an hour`;
  throw new Failure("INVALID", message);
}
