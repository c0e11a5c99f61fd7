import { type Permission, requireRole } from "../access.ts";
import { audit } from "./audit.ts";
import { bodyOf } from "../body.ts";
import { type Call, jsonResponse, linkTo, route } from "../call.ts";
import { found } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import { removeWhere, type TenantOption, type TenantState } from "../state.ts";

export function setOption({ options }: TenantState, option: TenantOption): TenantOption {
  const stored = options.find(({ category, key }) => category === option.category && key === option.key);
  if (!stored) options.push(option);
  return Object.assign(stored ?? option, option);
}

/** The category that holds the settings of the service whose user is calling. */
export function ownCategory({ state, user }: Pick<Call, "state" | "user">): string | undefined {
  const application = state.applications.find(({ name }) => name === user.service?.application);
  return application?.manifest?.settingsCategory as string | undefined ?? application?.contextPath;
}

function shownValue(call: Call, { category, key, value }: TenantOption): string {
  return key.startsWith("credentials.") && category !== ownCategory(call) ? "<<Encrypted>>" : value;
}

export function valuesIn(call: Call, category: string | undefined): Record<string, string> {
  const options = call.state.options.filter((option) => option.category === category);
  return Object.fromEntries(options.map((option) => [option.key, shownValue(call, option)]));
}

function view(call: Call, option: TenantOption): object {
  const self = linkTo(call, `/tenant/options/${option.category}/${option.key}`);
  return { ...option, self, value: shownValue(call, option) };
}

function optionsFor(call: Call, permission: Permission): TenantOption[] {
  requireRole(call, `ROLE_OPTION_MANAGEMENT_${permission}`);
  return call.state.options;
}

function optionFor(call: Call, permission: Permission): TenantOption {
  const [category, key] = call.params;
  const option = optionsFor(call, permission).find((option) => option.category === category && option.key === key);
  return found(option, "options", `${category}/${key}`);
}

function write(call: Call, category: unknown, key: unknown, value: unknown): object {
  requireRole(call, "ROLE_OPTION_MANAGEMENT_ADMIN");
  return view(call, setOption(call.state, { category: String(category), key: String(key), value: String(value) }));
}

export const optionRoutes = [
  route("GET /tenant/options", "optioncollection", (call) => {
    return pageOf(call, "options", optionsFor(call, "READ"), (option) => view(call, option), { alwaysCounted: true });
  }),
  route("POST /tenant/options", "option", (call) => {
    const { category, key, value } = bodyOf(call, "category", "key", "value");
    return jsonResponse("option", write(call, category, key, value));
  }),
  route("GET /tenant/options/{category}", "option", (call) => {
    requireRole(call, "ROLE_OPTION_MANAGEMENT_READ");
    return valuesIn(call, call.params[0]);
  }),
  route("PUT /tenant/options/{category}", "option", (call) => {
    requireRole(call, "ROLE_OPTION_MANAGEMENT_ADMIN");
    for (const [key, value] of Object.entries(bodyOf(call))) write(call, call.params[0], key, value);
    return valuesIn(call, call.params[0]);
  }),
  route("GET /tenant/options/{category}/{key}", "option", (call) => view(call, optionFor(call, "READ"))),
  route("PUT /tenant/options/{category}/{key}", "option", (call) => {
    return write(call, call.params[0], call.params[1], bodyOf(call, "value").value);
  }),
  route("DELETE /tenant/options/{category}/{key}", "*", (call) => {
    const doomed = optionFor(call, "ADMIN");
    removeWhere(call.state.options, (option) => option === doomed);
    audit(call, "Option", "Option deleted", `${doomed.category}/${doomed.key}`);
  }),
];
