import assert from "node:assert/strict";
import { startTenant } from "../../../simulator/mod.ts";
import { cumulocityAccounts } from "./accounts.ts";

const accounts = cumulocityAccounts();
const identify = (credential) => accounts.identify(credential, accounts.authorizer(credential), () => true);
const url = "https://acme.example";

Deno.test("the address is the origin of the first variable that has one, however it was typed", () => {
  const copied = " ACME.example/apps/cockpit/index.html#/device/1\r";
  assert.equal(accounts.urlFrom({ C8Y_HOST: " ", C8Y_BASEURL: copied, C8Y_URL: "other.example" }), url);
  assert.equal(accounts.urlFrom({}), undefined);
});

Deno.test("the variables give a credential, nothing, or an error that names the missing half", () => {
  const from = (variables) => accounts.fromEnvironment(variables, url);
  const ann = { url, tenantId: "t1", user: "ann", password: " a:b " };
  assert.deepEqual(from({ C8Y_TENANT: "t1", C8Y_USERNAME: "ann\r", C8Y_PASSWORD: " a:b \r" }), ann);
  assert.deepEqual(from({ C8Y_TENANT: "t1", C8Y_USER: "t1/ann", C8Y_PASSWORD: " a:b " }), ann);
  assert.equal(from({ C8Y_TOKEN: "Bearer abc\n" }).token, "abc");
  assert.equal(from({ C8Y_TENANT: "t1", C8Y_USER: "" }), undefined);
  assert.throws(() => from({ C8Y_USER: "ann" }), /set C8Y_PASSWORD or C8Y_TOKEN/);
  assert.throws(() => from({ C8Y_TOKEN: "secret\npart" }), (error) => !error.message.includes("secret"));
});

Deno.test("a caller with a cookie runs on its token, and the proxy's dummy header is never sent on", async () => {
  await using tenant = await startTenant();
  const { token } = await accounts.signIn({
    url: tenant.url,
    ...tenant.accounts.totp,
    code: tenant.accounts.totp.code(),
  });
  const authorization = `Basic ${btoa("t100/totp-user:<fake password>")}`;
  const cookie = `REQUEST_ORIGIN=; authorization=${token}; XSRF-TOKEN=x`;
  tenant.requests.length = 0;
  const credential = accounts.fromRequest(new Headers({ authorization, cookie, "x-xsrf-token": "x" }), tenant.url);
  assert.equal((await identify(credential)).user, "totp-user");
  assert.deepEqual(
    new Set(tenant.requests.map(({ headers }) => headers.get("authorization"))),
    new Set([`Bearer ${token}`]),
  );
  assert.equal(accounts.fromRequest(new Headers({ authorization }), tenant.url), undefined);
});

Deno.test("a Basic caller keeps its tenant and SMS token, beside an unrelated cookie", async () => {
  const authorization = `basic ${btoa("t1/ann:a:/b")}`;
  const credential = accounts.fromRequest(
    new Headers({ authorization, cookie: "REQUEST_ORIGIN=", tfatoken: "sms" }),
    url,
  );
  const authorizer = cumulocityAccounts("key").authorizer(credential);
  assert.deepEqual(await authorizer.headers(), {
    authorization: `Basic ${btoa("t1/ann:a:/b")}`,
    tfatoken: "sms",
    "x-cumulocity-application-key": "key",
  });
  assert.deepEqual(authorizer.secrets(), ["a:/b", btoa("t1/ann:a:/b"), "sms"]);
});

Deno.test("signing in keeps the password, or with TOTP a token and its expiry in its place", async () => {
  await using tenant = await startTenant();
  const { admin, totp } = tenant.accounts;
  assert.deepEqual(await accounts.signIn({ url: `${tenant.url}/`, ...admin }), {
    url: tenant.url,
    tenantId: "t100",
    ...admin,
  });
  const form = { url: tenant.url, user: totp.user, password: totp.password };
  await assert.rejects(accounts.signIn({ ...form, password: "wrong-one" }), { code: "AUTHENTICATION" });
  await assert.rejects(accounts.signIn(form), { code: "CODE_REQUIRED" });
  await assert.rejects(accounts.signIn({ ...form, code: "abcdef" }), { code: "AUTHENTICATION" });
  const kept = await accounts.signIn({ ...form, code: totp.code().replace(/^.../, "$& ") });
  assert.deepEqual(Object.keys(kept).sort(), ["expiresAt", "tenantId", "token", "url", "user"]);
  assert.ok(kept.expiresAt > Date.now());
  await assert.rejects(identify({ ...kept, expiresAt: 0 }), {
    code: "AUTHENTICATION",
    message: /ended at 1970.*creds add/,
  });
});

Deno.test("a token that the tenant rejects gives way to the password beside it, once", async () => {
  await using tenant = await startTenant();
  const credential = { url: tenant.url, token: "stale", ...tenant.accounts.admin };
  assert.equal((await identify(credential)).user, "admin");
  await assert.rejects(identify({ ...credential, password: "wrong-one" }), { code: "AUTHENTICATION" });
});

Deno.test("an outage or another kind of server is not reported as a wrong password", async () => {
  await using tenant = await startTenant();
  const credential = { url: tenant.url, ...tenant.accounts.admin };
  tenant.intercept(() => new Response(null, { status: 503 }));
  await assert.rejects(accounts.signIn(credential), { code: "PLATFORM" });
  tenant.intercept(() => new Response("<html>Welcome</html>"));
  await assert.rejects(accounts.signIn(credential), /does not answer like a Cumulocity tenant/);
});

Deno.test("what an account may do is projected from its global and inventory roles, each risk by itself", async () => {
  await using tenant = await startTenant();
  const risksOf = async (name) => {
    const { may } = await identify({ url: tenant.url, ...tenant.accounts[name] });
    return Object.keys(may).filter((risk) => may[risk]).join();
  };
  const grant = (name, ...roles) => tenant.state.users.get(tenant.accounts[name].user).roles = roles;
  assert.equal(await risksOf("admin"), "low,medium,high");
  assert.equal(await risksOf("reader"), "low");
  assert.equal(await risksOf("nobody"), "");
  grant("nobody", "ROLE_USER_MANAGEMENT_OWN_READ", "ROLE_USER_MANAGEMENT_OWN_ADMIN", "ROLE_INVENTORY_CREATE");
  assert.equal(await risksOf("nobody"), "medium");
  assert.equal(await risksOf("siteUser"), "low,medium,high", "where the roles cannot be read, the tenant judges");
  grant("siteUser", "ROLE_USER_MANAGEMENT_READ");
  assert.equal(await risksOf("siteUser"), "low,medium,high");
});
