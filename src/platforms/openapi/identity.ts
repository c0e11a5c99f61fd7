import { scrypt } from "node:crypto";
import { promisify } from "node:util";
import { exchange, Failure, PlatformError, responseJson } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { textAt } from "../shared/values.ts";
import type { Accounts } from "../platform.ts";
import { classificationOf, extensionsOf } from "./extensions.ts";

/** Paths that do nothing but say who is asking. No other is tried unasked, since some APIs act on a GET. */
const WHO_AM_I = /\/(me|who[-_]?am[-_]?i|user[-_]?info|current[-_]?user)\/?$/i;

export const NO_WITNESS = "the API's document names no operation that checks a credential. " +
  "Mark a GET without required parameters with x-mc8yp-identity";

/** The operation through which the API vouches for a credential. */
export function witnessIn({ operations }: Catalog): Operation | undefined {
  const isUsable = (operation: Operation) =>
    operation.method === "GET" && classificationOf(operation).risk === "low" &&
    !operation.parameters.some(({ required }) => required);
  const marked = operations.find((operation) => extensionsOf(operation).identity);
  if (marked && !isUsable(marked)) {
    throw new Failure(
      "INVALID",
      `Cannot use x-mc8yp-identity on ${marked.key}: it must be a low-risk GET without required parameters`,
    );
  }
  return marked ?? operations.find((operation) => WHO_AM_I.test(operation.path) && isUsable(operation));
}

/** A slow hash, because the name is shown in the audit and the credential may hold a password. */
async function pseudonymOf(headers: Record<string, string>, url: string): Promise<string> {
  const digest = await promisify<string, string, number, Uint8Array>(scrypt)(JSON.stringify(headers), url, 12);
  return `credential ${new Uint8Array(digest).toHex()}`;
}

export function identifyWith(witness: Operation | undefined): Accounts["identify"] {
  let refusesStrangers = false;
  return async ({ url }, authorizer) => {
    if (!witness) throw new Failure("INVALID", `Cannot tell who is calling: ${NO_WITNESS}`);
    const ask = async (headers: Record<string, string>) => {
      const response = await exchange(url + witness.path, {
        headers: { accept: "application/json, */*;q=0.8", ...headers },
      });
      const { status } = response;
      if (status < 500 && ![404, 405, 429].includes(status)) return response;
      throw new PlatformError(`API request failed with ${status} (${witness.key})`, status, undefined);
    };
    const headers = await authorizer.headers();
    const response = await ask(headers);
    if (response.status >= 300) {
      const message = `${url} did not accept the credentials: ${witness.key} gave ${response.status}`;
      throw new Failure("AUTHENTICATION", message);
    }
    refusesStrangers ||= (await ask({})).status >= 300;
    if (!refusesStrangers) {
      const reason = `${witness.key} answers without a credential too. Put x-mc8yp-identity on one that does not`;
      throw new Failure("INVALID", `Cannot tell who is calling: ${reason}`);
    }
    const { identity = [] } = extensionsOf(witness);
    const user = identity.length > 0 ? textAt(responseJson(response), ...identity) : await pseudonymOf(headers, url);
    if (!user) {
      throw new Failure("AUTHENTICATION", `${witness.key} did not name the account in "${identity.join(".")}"`);
    }
    // No standard says what an account may do. The API itself refuses what it may not.
    return { tenantId: "", user, roles: [], may: { low: true, medium: true, high: true } };
  };
}
