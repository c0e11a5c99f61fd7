import { Failure, isObject, messageOf, oneLine } from "../../core/mod.ts";
import { parsePolicy, type Policy, type PolicySettings } from "../../gate/mod.ts";
import { DEFAULT_SETTINGS } from "../../platforms/cumulocity/microservice/manifest.ts";

type Key = keyof typeof DEFAULT_SETTINGS;

export interface TenantSettings {
  policy: Policy;
  usesServiceUser: boolean;
  approverRole?: string;
}

const SOURCE = "the tenant's administrator";
const KEYS = Object.keys(DEFAULT_SETTINGS) as Key[];

function unusable(key: string, reason: string): Failure {
  const remedy = "Nothing runs until the tenant's administrator corrects it in the application's settings";
  return new Failure("INVALID", `Cannot use the setting "${oneLine(key)}": ${reason}. ${remedy}`);
}

/** Throws `INVALID`, naming the setting, for anything that it does not understand: a limit must never be dropped. */
export function parseSettings(given: unknown): TenantSettings {
  if (!isObject(given)) throw new Failure("INVALID", "Cannot use the application's settings: they are not an object");
  const values = given;
  const unknown = Object.keys(values).find((key) => !Object.hasOwn(DEFAULT_SETTINGS, key));
  if (unknown !== undefined) throw unusable(unknown, `there is no such setting, only ${KEYS.join(", ")}`);

  function textOf(key: Key): string {
    const value = values[key] ?? "";
    if (typeof value === "object") throw unusable(key, "its value is not text");
    return String(value).trim() || DEFAULT_SETTINGS[key];
  }

  function isFirstOf(key: Key, first: string[], second: string[]): boolean {
    const word = textOf(key).toLowerCase().replace(/[\s_]/g, "-");
    if (first.includes(word) || second.includes(word)) return first.includes(word);
    throw unusable(key, `"${oneLine(textOf(key))}" is neither ${first[0]} nor ${second[0]}`);
  }

  function listOf(key: Key, field: keyof PolicySettings): string[] {
    if (textOf(key).toLowerCase() === "none") return [];
    const items = textOf(key).split(/[,;\r\n]/).filter((item) => item.trim());
    if (items.length === 0) throw unusable(key, 'write "none" for an empty list');
    try {
      parsePolicy(SOURCE, { [field]: items });
    } catch (error) {
      throw unusable(key, messageOf(error));
    }
    return items;
  }

  const isOn = (key: Key): boolean => isFirstOf(key, ["true", "yes", "on", "1"], ["false", "no", "off", "0"]);
  return {
    policy: parsePolicy(SOURCE, {
      restrict: listOf("restrict", "restrict"),
      allow: listOf("allow", "allow"),
      disable: listOf("disable-openapi", "disable"),
      noMcp: listOf("no-mcp", "noMcp"),
      preApprove: listOf("pre-approve", "preApprove"),
      allowSecrets: listOf("allow-secrets", "allowSecrets"),
      readOnly: isOn("read-only"),
      allowWrites: isOn("allow-writes"),
      twoPerson: isOn("two-person"),
    }),
    usesServiceUser: isFirstOf("run-as", ["service-user"], ["caller"]),
    approverRole: textOf("approver-role").toLowerCase() === "none" ? undefined : textOf("approver-role"),
  };
}

/** The tenant's administrator may grant what the operator may, and every request must still pass the flags' limits. */
export function underCeiling(operator: Policy, tenant: Policy): Policy {
  return {
    layers: [...operator.layers, ...tenant.layers],
    allowWrites: operator.allowWrites || tenant.allowWrites,
    enabling: [...operator.enabling, ...tenant.enabling],
    preApproved: [...operator.preApproved, ...tenant.preApproved],
    secrets: [...operator.secrets, ...tenant.secrets],
  };
}
