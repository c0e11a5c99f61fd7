import { scrypt } from "node:crypto";
import { promisify } from "node:util";
import { type ApiResponse, exchange, Failure, PlatformError, responseJson } from "../../core/mod.ts";
import type { Catalog, Operation } from "../../catalog/mod.ts";
import { listAt, objectAt, textAt } from "../shared/values.ts";
import type { Accounts, Credential } from "../platform.ts";
import type { HeaderValues } from "./credentials.ts";
import { classificationOf, extensionsOf } from "./extensions.ts";
import { isCollection } from "./paging/mod.ts";

/** Paths that do nothing but say who is asking. Only these and lists are tried, since some APIs act on a GET. */
const WHO_AM_I = /\/(me|who[-_]?am[-_]?i|user[-_]?info|current[-_]?user)\/?$/i;
const OWN_ACCOUNT = /^(\/(api|rest|auth|v[\d.]+))*\/(user|account|myself|users?\/(self|current))\/?$/i;
const MAX_LISTS = 8;

const NO_WITNESS = "the API's document names no operation that checks a credential. " +
  "Mark a GET without required parameters with x-mc8yp-identity, in an --overlay";

function isUsable(operation: Operation): boolean {
  if (operation.method !== "GET" || operation.path.includes("{")) return false;
  const { risk, secret } = classificationOf(operation);
  const isOpen = risk === "low" && (!secret || !!extensionsOf(operation).identity);
  return isOpen && !operation.parameters.some(({ required }) => required);
}

/** The operation that is there to say who is calling. */
function witnessIn({ operations }: Catalog): Operation | undefined {
  const marked = operations.find((operation) => extensionsOf(operation).identity);
  if (marked && !isUsable(marked)) {
    throw new Failure(
      "INVALID",
      `Cannot use x-mc8yp-identity on ${marked.key}: it must be a low-risk GET without required parameters`,
    );
  }
  const named = (pattern: RegExp) => operations.find((each) => pattern.test(each.path) && isUsable(each));
  return marked ?? named(WHO_AM_I) ?? named(OWN_ACCOUNT);
}

/** Paged lists that the document says need a credential, the shortest paths first. */
function guardedLists({ operations }: Catalog): Operation[] {
  const isGuarded = ({ raw, document }: Operation) => {
    const ways = listAt(raw, "security") ?? listAt(document.spec, "security") ?? [];
    return ways.length > 0 && ways.every((way) => Object.keys(objectAt(way)).length > 0);
  };
  return operations.filter((each) => isGuarded(each) && isUsable(each) && isCollection(each))
    .sort((a, b) => a.path.length - b.path.length).slice(0, MAX_LISTS);
}

/** A slow hash, because the name is shown in the audit and the credential may hold a password. */
async function pseudonymOf(headers: HeaderValues, url: string): Promise<string> {
  const digest = await promisify<string, string, number, Uint8Array>(scrypt)(JSON.stringify(headers), url, 12);
  return `credential ${new Uint8Array(digest).toHex()}`;
}

function accountIn(response: ApiResponse, witness: Operation): string | undefined {
  const answer = responseJson(response);
  const { identity } = extensionsOf(witness);
  if (identity?.length) {
    const user = textAt(answer, ...identity);
    if (user) return user;
    throw new Failure("AUTHENTICATION", `${witness.key} did not name the account in "${identity.join(".")}"`);
  }
  if (identity || !OWN_ACCOUNT.test(witness.path)) return undefined;
  // A name can pass to someone else, and an id says nothing to a reader of the audit.
  const id = textAt(answer, "id") ?? textAt(answer, "id", "id");
  const name = textAt(answer, "login") || textAt(answer, "username") || textAt(answer, "email");
  return id && name ? `${name} (${id})` : undefined;
}

/** `settings` are the headers that go with every request, a stranger's too. */
export function identificationBy(
  catalog: Catalog,
  settings: HeaderValues,
): Pick<Accounts, "identify" | "cannotIdentify" | "identifiesByTrial"> {
  const named = witnessIn(catalog);
  const witnesses = named ? [named] : guardedLists(catalog);
  const refusesStrangers = new Set<Operation>();

  async function ask({ url }: Credential, witness: Operation, headers: HeaderValues): Promise<ApiResponse> {
    const response = await exchange(url + witness.path, {
      headers: { accept: "application/json, */*;q=0.8", ...headers },
    });
    const { status } = response;
    if (!named || (status < 500 && ![404, 405, 429].includes(status))) return response;
    throw new PlatformError(`API request failed with ${status} (${witness.key})`, status, undefined);
  }

  const identify: Accounts["identify"] = async (credential, authorizer) => {
    const { url, issuer } = credential;
    let failure = new Failure("INVALID", `Cannot tell who is calling: ${NO_WITNESS}`);
    for (const witness of witnesses) {
      let headers = await authorizer.headers();
      let response = await ask(credential, witness, headers);
      if (response.status === 401 && await authorizer.renew?.(headers)) {
        response = await ask(credential, witness, headers = await authorizer.headers());
      }
      const { status } = response;
      if (status >= 300) {
        const isRefusal = named || status === 401 || status === 403;
        const message = `${url} did not accept the credentials: ${witness.key} gave ${status}`;
        if (isRefusal) failure = new Failure("AUTHENTICATION", message);
        if (status === 401) break;
        continue;
      }
      if (!refusesStrangers.has(witness)) {
        const stranger = await ask(credential, witness, settings);
        if (named ? stranger.status < 300 : ![401, 403].includes(stranger.status)) {
          const reason = `${witness.key} answers without a credential too. Put x-mc8yp-identity on one that does not`;
          failure = new Failure("INVALID", `Cannot tell who is calling: ${reason}`);
          continue;
        }
        refusesStrangers.add(witness);
      }
      // A client's tokens change, and its id stays.
      const user = accountIn(response, witness) ??
        (issuer
          ? `client ${credential.user}`
          : await pseudonymOf(credential.headers ?? { authorization: headers.authorization! }, url));
      // No standard says what an account may do. The API itself refuses what it may not.
      return { tenantId: "", user, roles: [], may: { low: true, medium: true, high: true } };
    }
    throw failure;
  };
  return { identify, cannotIdentify: witnesses.length ? undefined : NO_WITNESS, identifiesByTrial: !named };
}
