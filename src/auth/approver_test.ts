import assert from "node:assert/strict";
import { cumulocityAccounts } from "../platforms/cumulocity/auth/accounts.ts";
import { startTenant } from "../simulator/mod.ts";
import { holdsRole } from "./approver.ts";
import { Verifier } from "./signin/verifier.ts";

Deno.test("the approver role is a permission or a global role, in any letter case", async () => {
  await using tenant = await startTenant({ devices: 4 });
  const platform = { accounts: cumulocityAccounts() };
  const verifier = new Verifier(platform, Date);
  const holders = async (role) => {
    const names = ["admin", "operator", "reader"];
    const held = await Array.fromAsync(
      names,
      async (name) => holdsRole(platform, await verifier.verify({ url: tenant.url, ...tenant.accounts[name] }), role),
    );
    return names.filter((_, index) => held[index]);
  };
  assert.deepEqual(await holders("ROLE_ALARM_ADMIN"), ["admin", "operator"]);
  assert.deepEqual(await holders("Operators"), ["operator"]);
  for (const role of ["operator", "", undefined]) assert.deepEqual(await holders(role), []);
});
