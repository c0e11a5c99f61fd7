import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { startTenant } from "../src/simulator/mod.ts";
import { program, testWith } from "./support/needs.ts";
import { cli, scratch } from "./support/program.ts";

const WRITE_AND_READ = `const path = "/inventory/managedObjects";
  const { id } = await cumulocity.request({ method: "POST", path, body: { name: "Edge pump" } });
  return (await cumulocity.request({ path: path + "/" + id })).name`;

function issue(folder, name, ...more) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" ");
  const args = [...request, "-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`, ...more];
  assert.ok(new Deno.Command("openssl", { args, cwd: folder }).outputSync().success);
  const [cert, key] = ["pem", "key"].map((kind) => Deno.readTextFileSync(join(folder, `${name}.${kind}`)));
  return { cert, key };
}

function tlsFront(tenant, identity) {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, ...identity, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    const { method, headers } = request;
    return fetch(tenant.url + pathname + search, { method, headers, body: request.body && await request.bytes() });
  });
}

/** Tunnels to one loopback port, whatever it is asked for. */
async function startProxy(port) {
  const tunnels = [];
  const server = createServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push(`${url} ${headers["proxy-authorization"]}`);
    const onward = connect(port, "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      onward.pipe(socket).pipe(onward);
    });
    for (const end of [socket, onward]) {
      end.on("error", () => {}).on("close", () => (socket.destroy(), onward.destroy()));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => new Promise((resolve) => server.close(resolve));
  return { tunnels, host: `127.0.0.1:${server.address().port}`, close, [Symbol.asyncDispose]: close };
}

testWith(program("openssl"), "a tenant behind a private CA and a proxy can be read and written", async (t) => {
  using folder = scratch();
  await using tenant = await startTenant({ devices: 8 });
  const authority = issue(folder.path, "ca", "-addext", "basicConstraints=critical,CA:TRUE");
  const extensions = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"];
  await using front = tlsFront(tenant, issue(folder.path, "edge", "-CA", "ca.pem", "-CAkey", "ca.key", ...extensions));
  await using proxy = await startProxy(front.addr.port);
  const ca = join(folder.path, "ca.pem");
  const host = `localhost:${front.addr.port}`;
  const run = (args, env) => cli(args, { tenant, env: { C8Y_HOST: `https://${host}`, ...env } });
  const works = async (env) => {
    const { stdout, stderr } = await run(["run", "--allow-writes", "-e", WRITE_AND_READ], env);
    assert.equal(stdout.trim(), "Edge pump", stderr);
  };

  await t.step("each way of trusting the CA works", async () => {
    await works({ NODE_EXTRA_CA_CERTS: ca });
    if (Deno.build.os === "linux") await works({ DENO_TLS_CA_STORE: "system,mozilla", SSL_CERT_FILE: ca });
  });

  await t.step("HTTPS_PROXY carries reads and writes, and NO_PROXY goes around it", async () => {
    const env = { DENO_CERT: ca, HTTPS_PROXY: `http://me:proxy-secret@${proxy.host}` };
    await works({ ...env, NO_PROXY: "other.invalid, localhost" });
    assert.deepEqual(proxy.tunnels, []);
    await works(env);
    // The write has a connection of its own.
    assert.ok(proxy.tunnels.length >= 2);
    assert.deepEqual([...new Set(proxy.tunnels)], [`${host} Basic ${btoa("me:proxy-secret")}`]);
  });

  await t.step("a certificate error says what to do, and no credential is sent", async () => {
    await using selfSigned = tlsFront(tenant, authority);
    const before = tenant.requests.length;
    const cases = [
      [{}, /set DENO_CERT to that CA's PEM file/],
      [{ DENO_CERT: join(folder.path, "missing.pem") }, /Set DENO_CERT to the full path/],
      [{ DENO_CERT: ca, C8Y_HOST: `https://127.0.0.1:${front.addr.port}` }, /Use the host name/],
      [{ DENO_CERT: ca, C8Y_HOST: `https://localhost:${selfSigned.addr.port}` }, /CA:FALSE/],
    ];
    await Promise.all(cases.map(async ([env, remedy]) => {
      const { code, stderr } = await run(["run", "-e", `await cumulocity.request({ path: "/alarm/alarms" })`], env);
      assert.equal(code, 2, stderr);
      assert.match(stderr, remedy);
    }));
    assert.equal(tenant.requests.length, before);
  });

  await t.step("doctor names a proxy that is down, without its password", async () => {
    await proxy.close();
    const { code, stdout } = await run(["doctor"], { HTTPS_PROXY: `http://me:proxy-secret@${proxy.host}` });
    assert.equal(code, 2);
    assert.match(stdout, /the proxy in HTTPS_PROXY/);
    assert.ok(!stdout.includes("proxy-secret"));
  });
});
