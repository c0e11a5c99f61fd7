import { type ApiRequest, oneLine, type Risk, RISKS } from "../../core/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import type { MayRead, Platform, Reading } from "../../platforms/mod.ts";
import { readingsOf } from "../request/path.ts";
import type { Layer, Policy } from "./policy.ts";
import { covers, foldCase, type Rule } from "./rule.ts";

export interface Verdict {
  action: "send" | "hold" | "refuse";
  risk: Risk;
  /** What decided it. */
  rule: string;
  /** Whether it runs because medium risk is enabled, and so counts toward the run's allowance. */
  enabled?: boolean;
  /** Whether `--allow-secrets` covers it. */
  showsSecrets?: boolean;
}

export interface PolicyContext {
  platform: Platform;
  catalog: Catalog;
  policy: Policy;
  /** Set when the tenant's own services could not all be listed, so that their other names are not known. */
  hasUnlistedServices?: boolean;
}

export const isService = (platform: Platform, family: string): boolean => !Object.hasOwn(platform.specGlobals, family);

export function isServicePath({ platform, catalog }: Omit<PolicyContext, "policy">, reading: Reading): boolean {
  return platform.familiesOf(reading, catalog).some((family) => isService(platform, family));
}

/** A path of a service as it would read under the name that the rule gives in that place. */
function renamedAfter(rule: Rule, reading: Reading, context: PolicyContext): Reading[] {
  const familiesOf = (each: Reading): string => context.platform.familiesOf(each, context.catalog).join();
  const fixed = rule.segments.slice(0, rule.segments.includes("**") ? rule.segments.indexOf("**") : undefined);
  return fixed.slice(0, reading.length).map((parts, index) => reading.with(index, [...parts].join("")))
    .filter((each) => isServicePath(context, each) && familiesOf(each) !== familiesOf(reading));
}

export const mayReadUnder = (platform: Platform, policy: Policy): MayRead => async (path) => {
  const { catalog } = await platform.catalog();
  return judge({ platform, catalog, policy }, { method: "GET", path, query: [], headers: {} }).action === "send";
};

const rank = (risk: Risk): number => RISKS.indexOf(risk);

/** What the policy makes of a request: the worst of all the ways in which the platform might read its path. */
export function judge(policyContext: PolicyContext, request: ApiRequest): Verdict {
  const { platform, catalog, policy } = policyContext;
  const { method } = request;
  const spelled = readingsOf(request.path);
  // What narrows is matched in any letter case and under a service's other names; what widens, only as written.
  const possible = spelled.flatMap((reading) => [reading, ...platform.aliasesOf?.(reading, catalog) ?? []])
    .flatMap((reading) => request.path.includes("%") ? [reading, reading.map(foldCase)] : [reading]);
  const grantIn = (rules: Rule[]): Rule | undefined => {
    const grants = spelled.map((reading) => rules.find((rule) => covers(rule, method, reading)));
    return grants.every(Boolean) ? grants[0] : undefined;
  };

  const classes = possible.map((reading) => platform.classify(request, reading, catalog));
  const risk = RISKS[Math.max(...classes.map((each) => rank(each.risk)))]!;

  function refusalBy({ source, deny, allow, disabled, ceiling }: Layer): string | undefined {
    // A server answers HEAD by doing the GET.
    const methods = method === "HEAD" ? [method, "GET"] : [method];
    const denies = (rule: Rule, reading: Reading) =>
      methods.some((each) => covers(rule, each, reading, { ignoreCase: true }));
    const denial = deny.find((rule) => possible.some((reading) => denies(rule, reading)));
    if (denial) return `${source} denies ${oneLine(denial.text)}`;
    const family = disabled.find((name) =>
      possible.some((reading) => platform.familiesOf(reading, catalog).includes(name))
    );
    if (family) return `${source} disabled the ${family} family`;
    for (const reading of policyContext.hasUnlistedServices ? possible : []) {
      if (!isServicePath(policyContext, reading)) continue;
      const service = disabled.find((name) => isService(platform, name));
      const rule = deny.find((rule) => renamedAfter(rule, reading, policyContext).some((each) => denies(rule, each)));
      const what = service ? `disabled ${service}` : rule && `denies ${oneLine(rule.text)}`;
      if (what) return `${source} ${what}, and this may be another name for it: the tenant's services cannot be listed`;
    }
    if (allow.length && !grantIn(allow)) {
      const why = spelled.length > 1 ? "in every way that the path could be read" : "(letter case counts)";
      const allowed = oneLine(allow.map((rule) => rule.text).join(", "), 600);
      return `${source} allows only ${allowed}, and none covers it ${why}`;
    }
    return ceiling && rank(risk) > rank(ceiling.risk) ? `it is ${risk} risk, and ${ceiling.reason}` : undefined;
  }

  let refusal = classes.find((each) => each.refusal)?.refusal ?? policy.layers.values().map(refusalBy).find(Boolean);
  if (classes.some((each) => each.secret) && !grantIn(policy.secrets)) {
    refusal ??= `it returns or issues secrets, which needs --allow-secrets "${method}:${request.path}"`;
  }
  if (refusal) return { action: "refuse", risk, rule: refusal };
  const allowed = { risk, ...grantIn(policy.secrets) && { showsSecrets: true } };
  if (risk === "low") return { action: "send", ...allowed, rule: "low risk" };

  const preApproval = grantIn(policy.preApproved);
  if (preApproval) return { action: "send", ...allowed, rule: `pre-approved by ${preApproval.text}` };
  const enabler = risk === "medium" && (policy.allowWrites ? "allow-writes" : grantIn(policy.enabling)?.text);
  if (enabler) return { action: "send", ...allowed, rule: `enabled by ${enabler}`, enabled: true };
  const flag = risk === "medium" ? "--allow-writes" : "--pre-approve";
  return { action: "hold", ...allowed, rule: `${risk} risk needs approval unless ${flag} covers it` };
}
