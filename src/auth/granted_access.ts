/** From what was asked for, what the person chose and what their roles allow, to a policy. */
import type { Layer, Policy } from "../gate/mod.ts";
import type { Identity } from "../platforms/mod.ts";
import { type Scope, SCOPES } from "./access.ts";

/** `ask` holds every change for approval; `allow-writes` lets those of medium risk run unasked. */
export const CONSENTS = ["read-only", "ask", "allow-writes"] as const;
export type Consent = typeof CONSENTS[number];

export interface GrantedAccess {
  consent: Consent;
  scopes: readonly Scope[];
}

/** Clients add these by habit, and they mean nothing here. */
const HABITUAL = ["offline_access", "openid", "profile", "email"];

/** Those of our scopes that the text names. Naming none asks for all; naming only others' gives an empty list. */
export function parseScopes(text = ""): Scope[] {
  const named = text.toLowerCase().split(/[\s,]+/).filter((name) => name && !HABITUAL.includes(name));
  return SCOPES.filter((scope) => named.length === 0 || named.includes(scope));
}

/** Never wider than `granted`. Each scope is judged on its own, and someone with no role may only list. */
export function narrowAccess(granted: GrantedAccess, may: Identity["may"]): GrantedAccess {
  const consent = may.medium || may.high ? granted.consent : "read-only";
  const earned: Record<Scope, boolean> = {
    "mcp:tools:list": true,
    "mcp:tools:call": may.low || may.medium || may.high,
    "mcp:tools:call:high": may.high && consent !== "read-only",
    "mcp:resources:read": may.low,
  };
  return { consent, scopes: granted.scopes.filter((scope) => earned[scope]) };
}

const FOR_MORE = "For more, the person signs this client in again and allows it, which their roles must permit";

function ceilingOf({ consent, scopes }: GrantedAccess): Layer["ceiling"] {
  if (consent === "read-only") {
    return { risk: "low", reason: `this connection was granted read-only access. ${FOR_MORE}` };
  }
  if (scopes.includes("mcp:tools:call:high")) return undefined;
  return { risk: "medium", reason: `this connection's token lacks the scope mcp:tools:call:high. ${FOR_MORE}` };
}

/** The operator's limits all stay. What runs unasked is the choice of whoever lent their account. */
export function policyUnder(operator: Policy, granted: GrantedAccess): Policy {
  const allowWrites = granted.consent === "allow-writes";
  const layer = { source: "the OAuth grant", deny: [], allow: [], disabled: [], ceiling: ceilingOf(granted) };
  const preApproved = allowWrites ? operator.preApproved : [];
  return { ...operator, layers: [...operator.layers, layer], allowWrites, enabling: [], preApproved };
}
