import assert from "node:assert/strict";
import { Store } from "../../store/mod.ts";
import { Tokens } from "./tokens.ts";

Deno.test("a token ends, and its key is replaced, by the clock that is passed in", async () => {
  let time = Date.UTC(2001, 0, 1);
  const clock = { now: () => time };
  await using store = new Store({ clock });
  const tokens = new Tokens(store, clock);
  const issuer = "https://gateway.example";
  const facts = { grantId: "g", clientId: "c", subject: "ann", scopes: ["mcp:tools:call"] };
  const token = await tokens.sign(issuer, facts);
  time += 899_000;
  const { keyId } = await tokens.verify(issuer, token);
  time += 1000;
  await assert.rejects(tokens.verify(issuer, token), /has expired/);

  time += 90 * 86_400_000;
  assert.notEqual((await tokens.verify(issuer, await tokens.sign(issuer, facts))).keyId, keyId);
  assert.equal((await tokens.jwks()).keys.length, 2);
  time += 2 * 3_600_000;
  assert.equal((await tokens.jwks()).keys.length, 1);
});

Deno.test("an expired token is refused without waiting for the store", async () => {
  let time = Date.UTC(2001, 0, 1);
  const clock = { now: () => time };
  await using store = new Store({ clock });
  const issuer = "https://gateway.example";
  const facts = { grantId: "g", clientId: "c", subject: "ann", scopes: ["mcp:tools:call"] };
  const token = await new Tokens(store, clock).sign(issuer, facts);
  const replica = new Tokens(new Proxy({}, { get: () => assert.fail("The store was asked") }), clock);
  time += 899_000;
  await assert.rejects(replica.verify(issuer, token), /The store was asked/);
  time += 1000;
  await assert.rejects(replica.verify(issuer, token), /has expired/);
});
