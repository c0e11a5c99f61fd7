/** Access tokens (RFC 9068) and the keys that sign them. */
import { decodeJwt, errors, exportJWK, generateKeyPair, importJWK, type JWK, jwtVerify, SignJWT } from "jose";
import QuickLRU from "quick-lru";
import { type Clock, Failure, newId } from "../../core/mod.ts";
import { addSigningKey, selectSigningKeys, type SigningKey, type Store } from "../../store/mod.ts";
import type { Scope } from "../access.ts";

const ALGORITHM = "RS256";
const TYPE = "at+jwt";
const LISTING_SECONDS = 3600;
const CALLING_SECONDS = 900;
const KEY_LIFE_MS = 90 * 86_400_000;

/** What a valid token says. */
export interface Claims {
  grantId: string;
  keyId: string;
  scopes: readonly Scope[];
  expiresAt: number;
}

/** One token serves `/mcp` and `/api`. */
export const audienceOf = (issuer: string): string => `${issuer}/mcp`;

export function lifetimeSeconds(scopes: readonly Scope[]): number {
  return scopes.some((scope) => scope.startsWith("mcp:tools:call")) ? CALLING_SECONDS : LISTING_SECONDS;
}

/** Makes the key that signs from now on. Earlier keys last as long as their tokens, unless `dropEarlier`. */
export async function rotateKey(store: Store, clock: Clock, { dropEarlier = false } = {}): Promise<SigningKey<JWK>> {
  const pair = await generateKeyPair(ALGORITHM, { extractable: true });
  const [publicKey, privateKey] = await Promise.all([exportJWK(pair.publicKey), exportJWK(pair.privateKey)]);
  const key = { id: newId("key"), createdAt: clock.now(), publicKey, privateKey };
  await addSigningKey(store, key, dropEarlier ? 0 : (LISTING_SECONDS + 60) * 1000);
  return key;
}

export class Tokens {
  readonly #verified = new QuickLRU<string, Claims & { issuer: string }>({ maxSize: 2500 });
  #rotating?: Promise<SigningKey<JWK>>;

  constructor(private readonly store: Store, private readonly clock: Clock) {}

  async jwks(): Promise<{ keys: JWK[] }> {
    await this.#currentKey();
    const keys = await selectSigningKeys<JWK>(this.store);
    return { keys: keys.map(({ id, publicKey }) => ({ ...publicKey, kid: id, alg: ALGORITHM, use: "sig" })) };
  }

  async sign(
    issuer: string,
    facts: { grantId: string; clientId: string; subject: string; scopes: readonly Scope[] },
  ): Promise<string> {
    const key = await this.#currentKey();
    const now = Math.floor(this.clock.now() / 1000);
    return new SignJWT({ client_id: facts.clientId, grant_id: facts.grantId, scope: facts.scopes.join(" ") })
      .setProtectedHeader({ alg: ALGORITHM, typ: TYPE, kid: key.id })
      .setIssuer(issuer).setAudience(audienceOf(issuer)).setSubject(facts.subject).setJti(newId("token"))
      .setIssuedAt(now).setExpirationTime(now + lifetimeSeconds(facts.scopes))
      .sign(await importJWK(key.privateKey, ALGORITHM));
  }

  /**
   * The one place where signature, algorithm, issuer, audience and time are checked. Whether the grant and the key
   * still stand is for the store to say. Throws `AUTHENTICATION`.
   */
  async verify(issuer: string, token: string): Promise<Claims> {
    const known = this.#verified.get(token);
    if (known?.issuer === issuer && known.expiresAt > this.clock.now()) return known;
    const { payload, protectedHeader } = await jwtVerify(token, ({ kid }) => this.#publicKeyFor(token, kid), {
      algorithms: [ALGORITHM],
      typ: TYPE,
      currentDate: new Date(this.clock.now()),
      issuer,
      audience: audienceOf(issuer),
      requiredClaims: ["exp", "grant_id", "scope"],
    }).catch((cause) => {
      if (!(cause instanceof errors.JOSEError)) throw cause;
      const fault = cause instanceof errors.JWTExpired ? "has expired" : "is not one that this gateway issued";
      throw new Failure("AUTHENTICATION", `The access token ${fault}`, { cause });
    });
    const claims = {
      issuer,
      grantId: String(payload.grant_id),
      keyId: protectedHeader.kid!,
      scopes: String(payload.scope).split(" ") as Scope[],
      expiresAt: payload.exp! * 1000,
    };
    this.#verified.set(token, claims);
    return claims;
  }

  async #publicKeyFor(token: string, id?: string): Promise<JWK> {
    // Before the store is asked: SDK 1.x fails a call whose 401 is slower than a parallel call's refresh.
    const unverified = decodeJwt(token);
    if (unverified.exp! * 1000 <= this.clock.now()) throw new errors.JWTExpired("Expired", unverified);
    const key = (await selectSigningKeys<JWK>(this.store)).find((key) => key.id === id);
    if (!key) throw new errors.JWKSNoMatchingKey();
    return key.publicKey;
  }

  /** Read each time, since another process may have rotated it. */
  async #currentKey(): Promise<SigningKey<JWK>> {
    const key = (await selectSigningKeys<JWK>(this.store)).find((key) => key.expiresAt === undefined);
    if (key && key.createdAt > this.clock.now() - KEY_LIFE_MS) return key;
    return this.#rotating ??= rotateKey(this.store, this.clock).finally(() => this.#rotating = undefined);
  }
}
