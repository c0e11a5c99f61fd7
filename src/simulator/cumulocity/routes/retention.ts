/** Retention rules are kept and never run: the platform applies them once a day. */

import { type Permission, requireRole } from "../access.ts";
import { applyChanges, bodyOf } from "../body.ts";
import { type Call, linkTo, route } from "../call.ts";
import { byId } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import { removeWhere, type TenantState } from "../state.ts";

const PATH = "/retention/retentions";

export const MATCH_ALL = { dataType: "*", fragmentType: "*", type: "*", source: "*", editable: true };

function rulesFor(call: Call, permission: Permission): TenantState["retentionRules"] {
  requireRole(call, `ROLE_RETENTION_RULE_${permission}`);
  return call.state.retentionRules;
}

const ruleFor = (call: Call, permission: Permission) => byId(rulesFor(call, permission), "retention", call.params[0]);
const view = (call: Call, rule: { id: string }) => ({ ...rule, self: linkTo(call, `${PATH}/${rule.id}`) });

export const retentionRoutes = [
  route(`GET ${PATH}`, "retentionrulecollection", (call) => {
    return pageOf(call, "retentionRules", rulesFor(call, "READ"), (r) => view(call, r));
  }),
  route(`POST ${PATH}`, "retentionrule", (call) => {
    const rules = rulesFor(call, "ADMIN");
    const rule = { ...MATCH_ALL, ...bodyOf(call, "maximumAge"), id: call.state.nextId() };
    rules.push(rule);
    return view(call, rule);
  }),
  route(`GET ${PATH}/{id}`, "retentionrule", (call) => view(call, ruleFor(call, "READ"))),
  route(`PUT ${PATH}/{id}`, "retentionrule", (call) => {
    const rule = ruleFor(call, "ADMIN");
    applyChanges(rule, bodyOf(call));
    return view(call, rule);
  }),
  route(`DELETE ${PATH}/{id}`, "*", (call) => {
    const doomed = ruleFor(call, "ADMIN");
    removeWhere(call.state.retentionRules, (rule) => rule === doomed);
  }),
];
