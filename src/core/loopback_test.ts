import assert from "node:assert/strict";
import { isLoopback, normalizeUrl } from "./mod.ts";

Deno.test("only this machine's own names count as loopback, and only they default to http", () => {
  for (const host of ["localhost", "LOCALHOST", "127.0.0.1", "127.8.0.2", "[::1]"]) {
    assert.ok(isLoopback(host) && isLoopback(new URL(`http://${host}:80`)), host);
    assert.equal(normalizeUrl(`${host}:8080/x/`), `http://${host.toLowerCase()}:8080/x`);
  }
  for (const host of ["localhost.example.com", "127.0.0.1.example.com", "my-localhost", "0.0.0.0", "[::]"]) {
    assert.ok(!isLoopback(host), host);
    assert.equal(normalizeUrl(host), `https://${host}`);
  }
});
