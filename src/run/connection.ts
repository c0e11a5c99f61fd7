import { Failure, oneLine, type Owner, principalId } from "../core/mod.ts";
import type { Caller, Policy } from "../gate/mod.ts";
import type { Lent, Plan } from "../plans/mod.ts";
import type { Platform } from "../platforms/mod.ts";
import type { Loan } from "../store/mod.ts";

/** Who is at the other end, and under which policy. */
export interface Connection {
  readonly policy: Policy;
  /** The client program, for the audit. */
  readonly client: string;
  /** One over HTTP. On stdio, one for each tenant that has a credential. It asks no platform. */
  callers(): Promise<Caller[]>;
  /** Where `callers` may have taken a credential at its word: the same caller, as the platform knows them. */
  confirm?(caller: Caller): Promise<Caller>;
  /** What to do when no credential is known. */
  credentialHelp?(): string;
  /** On a server, which keeps the credential with a plan. `grantedBy` is the OAuth grant or bound client. */
  readonly lends?: { grantedBy?: string };
  /** The page on which a person decides about a plan. */
  linkTo?(plan: Pick<Plan, "id" | "owner">): string;
  /** That page is on the person's own machine. */
  readonly isLocal?: boolean;
  /** Where a person uploads and downloads files. */
  readonly filesUrl?: string;
  /** A person at the terminal, and not an agent. */
  readonly isTerminal?: boolean;
}

/** For what needs no tenant: the caller, if there is just one. */
export async function onlyCaller(connection: Connection): Promise<Caller | undefined> {
  const callers = await connection.callers().catch(() => []);
  return callers.length === 1 ? callers[0] : undefined;
}

/** The caller for the tenant that was named, or the only one. Never another tenant in its place. */
export async function chooseCaller(platform: Platform, connection: Connection, tenantUrl?: string): Promise<Caller> {
  const callers = await connection.callers();
  const wanted = tenantUrl?.trim() ? platform.accounts.normalizeUrl(tenantUrl) : undefined;
  const [caller, another] = callers.filter(({ principal }) => !wanted || principal.url === wanted);
  if (caller && !another) return connection.confirm?.(caller) ?? caller;
  const known = callers.map(({ principal }) => principal.url).join(", ");
  const option = connection.isTerminal ? "--url" : "tenantUrl";
  if (caller) throw new Failure("INVALID", `Several tenants are known, so ${option} must name one of ${known}`);
  const sentences = [
    `There are no credentials${wanted ? ` for ${oneLine(wanted)}` : ""}`,
    known && `Known: ${known}`,
    connection.credentialHelp?.(),
  ];
  throw new Failure("AUTHENTICATION", sentences.filter(Boolean).join(". "));
}

/** The connection's caller who is this owner, if there is one. */
export async function callerWhoIs(connection: Connection, owner: Owner): Promise<Caller | undefined> {
  const listed = (await connection.callers()).find(({ principal }) => principal.url === owner.url);
  const caller = listed && (await connection.confirm?.(listed) ?? listed);
  // Confirming files what was recorded under the credential's own word under the principal.
  return [listed, caller].some((each) => each?.principal.id === principalId(owner)) ? caller : undefined;
}

export function loanOf({ lends }: Connection, { principal, credential }: Caller): Loan<Lent> | undefined {
  return lends && { contents: { principal, credential }, grantedBy: lends.grantedBy };
}

/** For `getPlan` and deciders. */
export const ownerTest = (connection: Connection) => async (owner: Owner): Promise<boolean> =>
  await callerWhoIs(connection, owner) !== undefined;
