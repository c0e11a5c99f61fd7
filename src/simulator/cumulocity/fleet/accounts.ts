import { totpCode } from "../../totp.ts";
import type { TenantState, User } from "../state.ts";

export interface Account {
  user: string;
  password: string;
}

export interface Accounts {
  /** Every permission. */
  admin: Account;
  /** Global READ permissions only. */
  reader: Account;
  /** Reads, and changes objects, ids, alarms, events and measurements. Cannot change users or control devices. */
  operator: Account;
  /** An inventory role on one site, and no global permission. */
  siteUser: Account & { siteId: string };
  nobody: Account;
  /** An administrator who must log in with a one-time code. */
  totp: Account & { code(): string };
}

const DATA_AREAS = ["INVENTORY", "IDENTITY", "ALARM", "EVENT", "MEASUREMENT"];
const AREAS = [
  ...DATA_AREAS,
  "DEVICE_CONTROL",
  "BULK_OPERATION",
  "AUDIT",
  "USER_MANAGEMENT",
  "USER_MANAGEMENT_OWN",
  "APPLICATION_MANAGEMENT",
  "OPTION_MANAGEMENT",
  "RETENTION_RULE",
];

const rolesOf = (areas: string[], permission: string) => areas.map((area) => `ROLE_${area}_${permission}`);

export const PLATFORM_ROLES = [...rolesOf(AREAS, "READ"), ...rolesOf(AREAS, "ADMIN"), "ROLE_INVENTORY_CREATE"];

export function newUser(userName: string, password: string, details: Partial<User> = {}): User {
  return { userName, password, enabled: true, roles: [], groups: [], inventoryAssignments: [], ...details };
}

/** Passwords differ between tenants, so that a credential sent to the wrong one fails. */
export function addAccounts(state: TenantState, siteId: string): Accounts {
  const reading = rolesOf(AREAS, "READ");
  state.groups.push(
    { id: 1, name: "admins", description: "Can do everything", roles: [...PLATFORM_ROLES] },
    { id: 2, name: "readers", description: "Can read everything", roles: reading },
    {
      id: 3,
      name: "operators",
      description: "Look after the fleet's data",
      roles: [...reading, ...rolesOf(DATA_AREAS, "ADMIN"), "ROLE_INVENTORY_CREATE"],
    },
  );
  state.inventoryRoles.push(
    { id: 1, name: "Manager", permissions: [{ scope: "*", permission: "*", type: "*" }] },
    { id: 2, name: "Reader", permissions: [{ scope: "*", permission: "READ", type: "*" }] },
  );
  const add = (user: string, details?: Partial<User>): Account => {
    const password = `${user}-Pass-${state.tenantId}`;
    state.users.set(user, newUser(user, password, { email: `${user}@factory.example`, ...details }));
    return { user, password };
  };
  const totpSecret = `one-time-secret-${state.tenantId}`;
  return {
    admin: add("admin", { groups: [1] }),
    reader: add("reader", { groups: [2] }),
    operator: add("operator", { groups: [3] }),
    siteUser: { ...add("site-user", { inventoryAssignments: [{ id: 1, managedObject: siteId, roles: [1] }] }), siteId },
    nobody: add("nobody"),
    totp: { ...add("totp-user", { groups: [1], totpSecret }), code: () => totpCode(totpSecret) },
  };
}
