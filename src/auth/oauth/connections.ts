/** What can act as whom, and ending it. */
import { type Owner, ownerOfId } from "../../core/mod.ts";
import { deleteClient, deleteGrant, selectClients, selectPeople, type Store } from "../../store/mod.ts";
import type { GrantedAccess } from "../granted_access.ts";
import type { ClientRecord } from "./clients.ts";
import { liveGrants } from "./grants.ts";

/** A client that a person has let in, or one that the operator has bound to their account. */
export interface ClientConnection extends GrantedAccess {
  /** The grant's, or the bound client's. */
  id: string;
  name: string;
  isBound: boolean;
  createdAt: number;
  /** When it last got a token. */
  usedAt?: number;
  /** The browser and address from which it was allowed. */
  origin?: string;
}

export interface ConnectedPerson extends Owner {
  id: string;
  sessions: number;
  /** Newest first. */
  connections: ClientConnection[];
}

/** Everyone whom `isWanted` picks, by name. */
export async function connectedPeople(store: Store, isWanted: (owner: Owner) => boolean): Promise<ConnectedPerson[]> {
  const people = [...await selectPeople(store)].map(([id, { sessions }]) => ({ id, sessions, ...ownerOfId(id) }))
    .filter(isWanted).sort((a, b) => a.user.localeCompare(b.user));
  return await Promise.all(people.map(async (person) => {
    const owner = person.id;
    const grants = await liveGrants(store, { owner });
    const allowed = grants.filter(({ client }) => !client.account).map((grant) => {
      const { id, client: { name }, consent, scopes, createdAt, usedAt, origin } = grant;
      return { id, name, isBound: false, consent, scopes, createdAt, usedAt, origin };
    });
    const bound = (await selectClients<Required<ClientRecord>>(store, { owner })).reverse().map((client) => {
      const { id, name, account: { consent, scopes }, createdAt } = client;
      const usedAt = grants.find(({ clientId }) => clientId === id)?.createdAt;
      return { id, name, isBound: true, consent, scopes, createdAt, usedAt };
    });
    return { ...person, connections: [...allowed, ...bound] };
  }));
}

export async function revokeConnection(store: Store, { id, isBound }: ClientConnection): Promise<void> {
  await (isBound ? deleteClient : deleteGrant)(store, { id });
}
