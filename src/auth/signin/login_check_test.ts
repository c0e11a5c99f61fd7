import assert from "node:assert/strict";
import { cumulocityAccounts } from "../../platforms/cumulocity/auth/accounts.ts";
import { startTenant } from "../../simulator/mod.ts";
import { Verifier } from "./verifier.ts";

Deno.test("a refused login is tried ever more rarely, and works again once the platform accepts it", async () => {
  await using tenant = await startTenant({ devices: 4 });
  let time = 0;
  const verifier = new Verifier({ accounts: cumulocityAccounts() }, { now: () => time });
  const verify = () => verifier.verify({ url: tenant.url, ...tenant.accounts.admin });
  const user = tenant.state.users.get("admin");
  user.enabled = false;
  const triedAt = [];
  for (; time < 1_000_000; time += 10_000) {
    await Promise.all([1, 2, 3].map(() => assert.rejects(verify(), { code: "AUTHENTICATION" })));
    triedAt.push(...tenant.requests.splice(0).map(() => time / 1000));
  }
  assert.deepEqual(triedAt, [0, 30, 90, 210, 450, 750]);
  user.enabled = true;
  time = 1_050_000;
  assert.equal((await verify()).identity.user, "admin");
});
