import { Failure, isObject, newId, oneLine } from "../../core/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import { type ClientState, insertClient, putCredential, selectClients, type Store } from "../../store/mod.ts";
import { digestOf, newSecret } from "../_secrets.ts";
import type { AuthDeps } from "../deps.ts";
import { attempt } from "../signin/attempts.ts";
import { type GrantedAccess, narrowAccess } from "../granted_access.ts";
import { OAuthError } from "./error.ts";
import { faultOfRedirect } from "./redirects.ts";

export const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];
/** Anyone may register, so a client that no person lets in is forgotten. */
const UNCLAIMED_MS = 7 * 86_400_000;
const MAX_REDIRECTS = 10;

export interface ClientRecord {
  name: string;
  secretDigest?: string;
  redirectUris: string[];
  /** For one that the operator has bound to a platform account. */
  account?: GrantedAccess & { user: string; tenant: string };
}

export type Client = ClientState & ClientRecord;

const nameOf = (given: unknown): string => typeof given === "string" && oneLine(given.trim(), 60) || "Unnamed client";

/** RFC 7591. Returns the response's body. Nothing that the metadata points to is ever fetched. */
export async function registerClient(deps: AuthDeps, metadata: unknown, address: string): Promise<object> {
  if (!isObject(metadata)) throw new OAuthError("invalid_client_metadata", "The body must be a JSON object");
  const { redirect_uris: uris, grant_types: grantTypes } = metadata;
  const method = metadata.token_endpoint_auth_method ?? "client_secret_basic";
  if (Array.isArray(grantTypes) && !grantTypes.includes("authorization_code")) {
    const message = "Only authorization_code clients can register; the operator adds others with mc8yp clients add";
    throw new OAuthError("invalid_client_metadata", message);
  }
  if (!AUTH_METHODS.includes(method as string)) {
    const message = `token_endpoint_auth_method must be one of ${AUTH_METHODS.join(", ")}`;
    throw new OAuthError("invalid_client_metadata", message);
  }
  if (!Array.isArray(uris) || uris.length === 0 || uris.length > MAX_REDIRECTS) {
    throw new OAuthError("invalid_redirect_uri", `redirect_uris must list 1 to ${MAX_REDIRECTS} URLs`);
  }
  for (const uri of uris) {
    const fault = typeof uri === "string" ? faultOfRedirect(uri) : "is not a string";
    if (fault) throw new OAuthError("invalid_redirect_uri", `The redirect ${oneLine(String(uri))} ${fault}`);
  }
  await attempt(deps, "registrations from this address", address);

  const secret = method === "none" ? undefined : newSecret("secret");
  const state = { id: newId("client"), createdAt: deps.clock.now() };
  const record = { name: nameOf(metadata.client_name), secretDigest: secret && digestOf(secret), redirectUris: uris };
  await insertClient(deps.store, state, record, state.createdAt + UNCLAIMED_MS);
  return {
    client_id: state.id,
    client_id_issued_at: Math.floor(state.createdAt / 1000),
    ...secret && { client_secret: secret, client_secret_expires_at: 0 },
    client_name: record.name,
    redirect_uris: uris,
    token_endpoint_auth_method: method,
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
  };
}

/** A client for `client_credentials`, which acts as this account. Its secret cannot be had again. */
export async function bindClient(
  { store, verifier, clock }: Pick<AuthDeps, "store" | "verifier" | "clock">,
  { name, credential, asked }: { name: string; credential: Credential; asked: GrantedAccess },
): Promise<NonNullable<ClientRecord["account"]> & { id: string; secret: string; owner: string }> {
  const { caller: { principal: { id: owner, user, tenantLabel } }, identity } = await verifier.verify(credential);
  const account = { ...narrowAccess(asked, identity.may), user, tenant: tenantLabel };
  if (account.scopes.length === 0) {
    throw new Failure("INVALID", `Cannot add the client: the roles of ${user} allow none of its scopes`);
  }
  const secret = newSecret("secret");
  const state = {
    id: newId("client"),
    createdAt: clock.now(),
    credentialId: newId("login"),
    owner,
  };
  await insertClient(store, state, { name: nameOf(name), secretDigest: digestOf(secret), redirectUris: [], account });
  await putCredential(store, { id: state.credentialId, credential });
  return { ...account, id: state.id, secret, owner };
}

export async function findClient(store: Store, id = ""): Promise<Client | undefined> {
  return /^client_\w+$/.test(id) ? (await selectClients<ClientRecord>(store, { id }))[0] : undefined;
}

/** Throws `invalid_client` unless the client is public or this is its secret. */
export async function authenticateClient(store: Store, id?: string, secret = ""): Promise<Client> {
  const client = await findClient(store, id);
  if (client && (!client.secretDigest || client.secretDigest === digestOf(secret))) return client;
  throw new OAuthError("invalid_client", "The client is unknown or revoked, or its secret is wrong");
}
