import { Failure, oneLine, type Risk } from "../../core/mod.ts";
import { parseRule, type Rule } from "./rule.ts";

/** A policy as flags, parameters or headers give it. */
export interface PolicySettings {
  restrict?: string[];
  allow?: string[];
  disable?: string[];
  noMcp?: string[];
  readOnly?: boolean;
  allowWrites?: boolean;
  preApprove?: string[];
  allowSecrets?: string[];
  twoPerson?: boolean;
}

/** One party's limits. A request must pass each layer by itself. */
export interface Layer {
  /** Whose it is, as in `the operator`. */
  source: string;
  deny: Rule[];
  allow: Rule[];
  /** Families, in lower case. */
  disabled: string[];
  /** The services whose MCP tools are left out, in lower case, or `*`. */
  noMcp?: string[];
  /** Requests above this risk are refused, for this reason. */
  ceiling?: { risk: Risk; reason: string };
  /** A high-risk plan needs an approver other than its owner. */
  twoPerson?: boolean;
}

/** Plain data. */
export interface Policy {
  layers: Layer[];
  /** Whether every medium-risk write runs unasked. */
  allowWrites: boolean;
  /** Allow rules that name a method: the medium-risk writes that they cover run unasked. */
  enabling: Rule[];
  preApproved: Rule[];
  secrets: Rule[];
}

export class InvalidRules extends Failure {
  constructor(readonly failedRules: { rule: string; reason: string }[]) {
    const lines = failedRules.map(({ rule, reason }) => `Cannot load policy rule "${oneLine(rule)}": ${reason}`);
    super("INVALID", lines.join("\n"));
  }
}

/** Throws `InvalidRules`, naming every rule that is wrong. */
export function parsePolicy(source: string, settings: PolicySettings): Policy {
  const failedRules: InvalidRules["failedRules"] = [];
  const parseAll = (texts: string[] = []): Rule[] =>
    texts.flatMap((rule) => {
      try {
        return [parseRule(rule)];
      } catch (error) {
        failedRules.push({ rule, reason: (error as Error).message });
        return [];
      }
    });
  const [deny, allow] = [parseAll(settings.restrict), parseAll(settings.allow)];
  const [preApproved, secrets] = [parseAll(settings.preApprove), parseAll(settings.allowSecrets)];
  const disabled = (settings.disable ?? []).flatMap((names) => names.split(",")).map((name) =>
    name.trim().toLowerCase()
  );
  for (const name of disabled.filter((name) => !/^[\w.~-]+$/.test(name))) {
    failedRules.push({ rule: name, reason: "it is not the name of a family, such as core or dtm" });
  }
  const noMcp = settings.noMcp?.flatMap((names) => names.split(",").filter((name, index) => name.trim() || !index))
    .map((name) => name.trim().toLowerCase().replace(/^(|true|1|yes|on|all)$/, "*"));
  for (const name of noMcp?.filter((name) => !/^(\*|[\w.~-]+)$/.test(name)) ?? []) {
    failedRules.push({ rule: name, reason: "it is neither a service's name nor *" });
  }
  if (failedRules.length) throw new InvalidRules(failedRules);
  const ceiling = settings.readOnly ? { risk: "low" as const, reason: `${source} set read-only` } : undefined;
  return {
    layers: [{ source, deny, allow, disabled, ceiling, noMcp, twoPerson: settings.twoPerson }],
    allowWrites: settings.allowWrites ?? false,
    enabling: allow.filter((rule) => rule.method),
    preApproved,
    secrets,
  };
}

/** The policy with a connection's own added. `mayEnable` is for connections that bring their own credentials. */
export function narrow(policy: Policy, own: Policy, { mayEnable }: { mayEnable: boolean }): Policy {
  return {
    ...policy,
    layers: [...policy.layers, ...own.layers],
    allowWrites: policy.allowWrites || (mayEnable && own.allowWrites),
    enabling: mayEnable ? [...policy.enabling, ...own.enabling] : policy.enabling,
  };
}

/** Whether the MCP tools of the service with these names are offered. */
export const usesMcp = ({ layers }: Policy, names: string[]): boolean =>
  !layers.some(({ noMcp }) => ["*", ...names].some((name) => noMcp?.includes(name.toLowerCase())));

const refusesWrites = ({ ceiling }: Layer): boolean => ceiling?.risk === "low";

export const isReadOnly = ({ layers }: Policy): boolean => layers.some(refusesWrites);

const listed = (rules: Rule[]): string => rules.map((rule) => oneLine(rule.text)).join(", ");

/** Which writes run unasked and which are held, in one line. */
export function summarizeWrites({ layers, allowWrites, enabling, preApproved }: Policy): string {
  const readOnly = layers.find(refusesWrites);
  if (readOnly) return `Every write is refused: ${readOnly.ceiling!.reason}.`;
  const writing = enabling.filter((rule) => !["GET", "HEAD", "OPTIONS"].includes(rule.method!));
  const unasked = [
    allowWrites ? "medium-risk writes" : writing.length && `medium-risk writes under ${listed(writing)}`,
    preApproved.length && `any write under ${listed(preApproved)}`,
  ].filter(Boolean);
  if (unasked.length === 0) return "No write runs unasked: each is held until a person approves it.";
  return `Run unasked: ${unasked.join("; ")}. Every other write is held until a person approves it.`;
}

/** The policy as lines for a person or an agent. */
export function describePolicy(policy: Policy): string[] {
  const lines = policy.layers.flatMap(({ source, deny, allow, disabled, ceiling, noMcp }) => [
    deny.length && `Denied by ${source}: ${listed(deny)}`,
    allow.length && `Allowed by ${source}, and nothing else: ${listed(allow)}`,
    disabled.length && `Families disabled by ${source}: ${disabled.join(", ")}`,
    noMcp?.length && `MCP services left out by ${source}: ${noMcp.join(", ")}`,
    ceiling?.risk === "medium" && `High-risk writes are refused: ${ceiling.reason}`,
  ]);
  const secrets = policy.secrets.length && `Calls that return secrets may run under ${listed(policy.secrets)}`;
  return [summarizeWrites(policy), ...lines, secrets].filter((line) => typeof line === "string");
}
