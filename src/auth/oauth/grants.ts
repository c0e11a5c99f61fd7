/** The three grants of OAuth 2.1, and revocation (RFC 7009). */
import { hash } from "node:crypto";
import { newId } from "../../core/mod.ts";
import type { Credential } from "../../platforms/mod.ts";
import type { LiveGrant, Store } from "../../store/mod.ts";
import {
  deleteGrant,
  findCredential,
  findOAuthToken,
  hadRefreshToken,
  insertGrant,
  insertOAuthToken,
  renewGrant,
  selectGrants,
  stillStands,
} from "../../store/mod.ts";
import { digestOf, newSecret } from "../_secrets.ts";
import type { Scope } from "../access.ts";
import type { AuthDeps } from "../deps.ts";
import type { SignedIn } from "../sessions.ts";
import { type GrantedAccess, narrowAccess } from "../granted_access.ts";
import { type StoredLogin, verifyStoredLogin } from "../signin/stored_login.ts";
import { unlessRefused, type Verified } from "../signin/verifier.ts";
import type { Client, ClientRecord } from "./clients.ts";
import { OAuthError } from "./error.ts";
import { nextRefreshToken, REFRESH_MS } from "./refresh_tokens.ts";
import { lifetimeSeconds, type Tokens } from "./tokens.ts";

const CODE_MS = 5 * 60_000;

export type Grant = Omit<LiveGrant<ClientRecord, Credential>, keyof GrantedAccess> & GrantedAccess;

/** What a code is tied to. A refresh token has neither. */
interface Binding {
  challenge?: string;
  redirectUri?: string;
}

/** What a person has submitted on the consent page. */
export interface ConsentForm extends GrantedAccess {
  /** Differs each time that the page is shown. */
  token: string;
  origin: string;
  endsNamesakes: boolean;
}

/** A request to the token endpoint, from a client that has proved itself. */
export interface TokenRequest {
  issuer: string;
  client: Client;
  /** Those asked for. */
  scopes: readonly Scope[];
}

export interface TokenResponse {
  access_token: string;
  token_type: "Bearer";
  expires_in: number;
  scope: string;
  refresh_token?: string;
}

export interface OAuthDeps extends AuthDeps {
  tokens: Tokens;
  say(message: string): void;
}

export function liveGrants(store: Store, filter: Parameters<typeof selectGrants>[1]): Promise<Grant[]> {
  return selectGrants(store, filter) as Promise<Grant[]>;
}

export const loginOf = ({ credentialId: id, credential }: Grant): StoredLogin => ({ id, credential });

/** Many clients register anew at each sign-in, so this may be the same one. It may also be on another computer. */
export const isNamesake = (grant: Grant, client: Client): boolean =>
  grant.clientId !== client.id && grant.client.name === client.name && !grant.client.account;

function scopesFor({ scopes: asked }: TokenRequest, granted: GrantedAccess): Scope[] {
  const scopes = granted.scopes.filter((scope) => asked.includes(scope));
  if (scopes.length) return scopes;
  throw new OAuthError("invalid_scope", "The grant and the account's roles allow none of the requested scopes");
}

export class Grants {
  constructor(private readonly deps: OAuthDeps) {}

  /** Records a person's consent in place of any that they gave this client before, and returns the code for it. */
  async authorize(client: Client, person: SignedIn, form: ConsentForm, binding: Required<Binding>): Promise<string> {
    const { store, clock } = this.deps;
    const granted = narrowAccess(form, person.identity.may);
    if (granted.scopes.length === 0) {
      throw new OAuthError("invalid_scope", "The account's roles allow none of the requested scopes");
    }
    const earlier = await liveGrants(store, { owner: person.caller.principal.id });
    // The same consent again keeps its grant, and so does not stop the client's plans.
    const same = earlier.find(({ clientId, consent, scopes, usedAt }) =>
      usedAt && clientId === client.id && consent === granted.consent && String(scopes) === String(granted.scopes)
    );
    // Both halves of a double click get one grant, since either's code may be the one that reaches the client.
    let id = same?.id ??
      `grant_${hash("sha256", JSON.stringify([client.id, form.token, granted, binding])).slice(0, 16)}`;
    // A form that is sent again after Revoke must not bring the revoked tokens back.
    if (await hadRefreshToken(store, id) && !await stillStands(store, "grants", id)) id = newId("grant");
    const { credentialId } = person;
    await this.#open(client, person, { ...granted, id, credentialId, origin: form.origin }, CODE_MS);
    for (const grant of earlier) {
      const isReplaced = grant.clientId === client.id || (form.endsNamesakes && isNamesake(grant, client));
      if (isReplaced && grant.id !== id) await deleteGrant(store, { id: grant.id });
    }
    const code = newSecret("code");
    await insertOAuthToken(store, {
      hash: digestOf(code),
      grantId: id,
      expiresAt: clock.now() + CODE_MS,
      contents: binding,
    });
    return code;
  }

  exchangeCode(
    request: TokenRequest,
    code: string,
    proof: { verifier: string; redirectUri?: string },
  ): Promise<TokenResponse> {
    return this.#redeem(request, code, "code", ({ challenge, redirectUri }) =>
      // OAuth 2.1 lets a client leave the redirect out, since PKCE binds the code.
      challenge === digestOf(proof.verifier) && redirectUri === (proof.redirectUri ?? redirectUri));
  }

  refresh(request: TokenRequest, token: string): Promise<TokenResponse> {
    return this.#redeem(request, token, "refresh token", ({ challenge }) => challenge === undefined);
  }

  /** Each token has a grant of its own, so that revoking one leaves the client and its other tokens. */
  async forClient(request: TokenRequest): Promise<TokenResponse> {
    const { account, credentialId } = request.client;
    if (!account || !credentialId) {
      throw new OAuthError("unauthorized_client", "client_credentials needs a client made with mc8yp clients add");
    }
    const saved = await findCredential<Credential>(this.deps.store, { id: credentialId });
    const verified = await verifyStoredLogin(this.deps, saved, { fresh: true });
    if (!verified) {
      throw new OAuthError("invalid_grant", "The platform does not accept this client's account: add the client again");
    }
    const { consent, scopes: allowed } = narrowAccess(account, verified.identity.may);
    const scopes = scopesFor(request, { consent, scopes: allowed });
    const lifeMs = (lifetimeSeconds(scopes) + 60) * 1000;
    const id = newId("grant");
    await this.#open(request.client, verified, { id, credentialId, consent, scopes }, lifeMs);
    return this.#issue(request, id, verified, scopes);
  }

  /** Either kind of token ends its whole grant. One that is unknown, or another client's, ends nothing. */
  async revoke(issuer: string, client: Client, token: string): Promise<void> {
    const { store, tokens } = this.deps;
    const found = await findOAuthToken(store, digestOf(token)) ??
      await tokens.verify(issuer, token).catch(unlessRefused);
    if (found) await deleteGrant(store, { id: found.grantId, client_id: client.id });
  }

  async #redeem(
    request: TokenRequest,
    secret: string,
    kind: "code" | "refresh token",
    fits: (binding: Binding) => boolean,
  ): Promise<TokenResponse> {
    const { store, say, clock } = this.deps;
    const token = await findOAuthToken<Binding>(store, digestOf(secret));
    const [grant] = token ? await liveGrants(store, { id: token.grantId }) : [];
    if (!token || !grant || grant.clientId !== request.client.id || !fits(token.contents)) {
      throw new OAuthError("invalid_grant", `The ${kind} is unknown, expired or revoked, or does not fit this request`);
    }
    const end = async (reason: string): Promise<OAuthError> => {
      await deleteGrant(store, { id: grant.id });
      say(`Revoked ${grant.id} of ${grant.client.name}: ${reason}`);
      return new OAuthError("invalid_grant", `The connection is revoked, since ${reason}: sign in again`);
    };
    const reuse = `its ${kind} was used twice`;
    if (token.isSpent && !token.salt) throw await end(reuse);
    // Before it is spent, so that a platform which is down for a moment costs nobody their connection.
    const verified = await verifyStoredLogin(this.deps, loginOf(grant), { fresh: true });
    if (!verified) throw await end("the platform no longer accepts its login");
    const granted = narrowAccess(grant, verified.identity.may);
    if (granted.scopes.length === 0) throw await end("the account's roles allow none of its scopes any more");
    const response = await this.#issue(request, grant.id, verified, scopesFor(request, granted));
    const now = clock.now();
    await renewGrant(store, { id: grant.id, ...granted, expiresAt: now + REFRESH_MS });
    const refreshToken = await nextRefreshToken(store, secret, { grantId: grant.id, now, mayReuse: kind !== "code" });
    if (!refreshToken) throw await end(reuse);
    return { ...response, refresh_token: refreshToken };
  }

  async #open(
    client: Client,
    { caller }: Verified,
    grant: GrantedAccess & Pick<Grant, "id" | "credentialId" | "origin">,
    lifeMs: number,
  ): Promise<void> {
    const [createdAt, owner] = [this.deps.clock.now(), caller.principal.id];
    await insertGrant(this.deps.store, {
      ...grant,
      clientId: client.id,
      owner,
      createdAt,
      expiresAt: createdAt + lifeMs,
    });
  }

  async #issue(request: TokenRequest, grantId: string, { caller }: Verified, scopes: Scope[]): Promise<TokenResponse> {
    const subject = [caller.principal.tenantId, caller.principal.user].filter(Boolean).join("/");
    const facts = { grantId, clientId: request.client.id, subject, scopes };
    return {
      access_token: await this.deps.tokens.sign(request.issuer, facts),
      token_type: "Bearer",
      expires_in: lifetimeSeconds(scopes),
      scope: scopes.join(" "),
    };
  }
}
