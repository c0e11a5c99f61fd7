import assert from "node:assert/strict";
import { startTenant } from "../src/simulator/mod.ts";
import { connect, writesTo } from "./support/agent.ts";
import { basic, cli, scratch } from "./support/program.ts";

Deno.test("cumulocity.request", async (t) => {
  await using tenant = await startTenant();
  await using agent = await connect({ tenant, args: ["--allow-writes", "--pre-approve", "/inventory/binaries/**"] });
  const source = tenant.state.sensors[0]?.source ??
    tenant.state.managedObjects.values().find(({ name }) => name === "Baker's oven").id;
  const EVENT =
    `{ method: "POST", path: "/event/events", body: { source: { id: "${source}" }, time: new Date(), type: "t", text: "x" } }`;
  /** Runs `work` while the tenant gives these answers in turn, and then its own. */
  const answering = async (answers, work) => {
    tenant.requests.length = 0;
    const remove = tenant.intercept((request, next) => answers.shift()?.(request) ?? next());
    return await work().finally(remove);
  };
  const status = (code, headers) => () => new Response(null, { status: code, headers });

  await t.step("encodes lists, dates and signs as the platform reads them", async () => {
    await agent.value(
      `await cumulocity.request({ path: "/alarm/alarms?dateTo=2030-01-01T00:00:00+02:00", query: { severity: ["MAJOR", "MINOR"], dateFrom: new Date(0), type: "a&b=c d+" } })`,
    );
    assert.deepEqual(Object.fromEntries(tenant.requests.at(-1).query), {
      dateTo: "2030-01-01T00:00:00+02:00",
      severity: "MAJOR,MINOR",
      dateFrom: "1970-01-01T00:00:00.000Z",
      type: "a&b=c d+",
    });
    await agent.value(
      `await cumulocity.request({ path: "/measurement/measurements/series", query: { source: ${source}, dateFrom: "2026-01-01", dateTo: "2026-01-02", series: ["a.b", "c.d"] } })`,
    );
    assert.deepEqual(tenant.requests.findLast(({ path }) => path.endsWith("/series")).query.getAll("series"), [
      "a.b",
      "c.d",
    ]);
  });

  await t.step("reads a plus between words as a space", async () => {
    assert.ok(
      await agent.value(
        `return (await cumulocity.request({ path: "/inventory/managedObjects?query=$filter=(name+eq+'Pump*')" })).managedObjects.length`,
      ),
    );
  });

  await t.step("sends and receives files, CSV and multipart unchanged", async () => {
    const [isBytes, bytes, csv] = await agent.value(`
      const data = Uint8Array.from({ length: 256 }, (_, index) => index);
      const { id } = await cumulocity.request({ method: "POST", path: "/inventory/binaries", body: { object: { name: "a.bin", type: "application/octet-stream" }, file: data } });
      const back = await cumulocity.request({ path: "/inventory/binaries/{id}", params: { id } });
      return [back instanceof Uint8Array, [...back], await cumulocity.request({ path: "/measurement/measurements", query: { source: "${source}" }, headers: { Accept: "text/csv" } })]`);
    assert.deepEqual([isBytes, bytes], [true, Array.from({ length: 256 }, (_, index) => index)]);
    assert.match(csv, /^time,source,/);
    const form = new FormData();
    form.append("note", "ü");
    form.append("file", new File([new Uint8Array([0, 255])], "f.bin", { type: "image/png" }));
    const parts = await answering(
      [() => new Response(form)],
      () =>
        agent.value(
          `const { note, file } = await cumulocity.request({ path: "/x" }); return [note, file.filename, file.type, ...file.data]`,
        ),
    );
    assert.deepEqual(parts, ["ü", "f.bin", "image/png", 0, 255]);
    const latin = () =>
      new Response(new Uint8Array([0xfc]), { headers: { "content-type": "text/plain; charset=ISO-8859-1" } });
    const unknown = () => new Response("a", { headers: { "content-type": "text/plain; charset=nonsense" } });
    assert.equal(await answering([latin], () => agent.value(`return cumulocity.request({ path: "/x" })`)), "ü");
    assert.match(
      (await answering([unknown], () => agent.execute(`cumulocity.request({ path: "/x" })`))).text,
      /character set "nonsense"/,
    );
  });

  await t.step("keeps every digit of a large integer, and takes a body that is already JSON text", async () => {
    const large = () =>
      new Response('{"id":9007199254740993,"n":0.12345678901234567}', {
        headers: { "content-type": "application/json" },
      });
    assert.deepEqual(await answering([large], () => agent.value(`return cumulocity.request({ path: "/x" })`)), {
      id: "9007199254740993",
      n: 0.12345678901234566,
    });
    await agent.value(
      `const call = ${EVENT}; await cumulocity.request({ ...call, body: JSON.stringify(call.body) }); await cumulocity.request({ ...call, body: { ...call.body, n: 9007199254740993n } })`,
    );
    assert.match(
      new TextDecoder().decode(tenant.requests.findLast(({ method }) => method === "POST").body),
      /"n":9007199254740993}/,
    );
  });

  await t.step("gives the whole response on request, and errors that can be caught", async () => {
    const [response, error] = await agent.value(`return [await cumulocity.request({ ...${EVENT}, as: "response" }),
      await cumulocity.request({ path: "/alarm/alarms/1" }).catch((e) => [e instanceof Error, e.status, e.body.error])]`);
    assert.deepEqual([response.status, response.body.text, error], [201, "x", [true, 404, "alarm/Not Found"]]);
    assert.match(response.headers["content-type"], /json/);
    assert.match(
      (await answering([status(406)], () => agent.execute(`cumulocity.request({ path: "/alarm/alarms" })`))).text,
      /^Cumulocity request failed with 406/,
    );
  });

  await t.step("refuses what it would otherwise drop or change", async () => {
    tenant.requests.length = 0;
    const calls = {
      [`{ path: "/inventory/managedObjects?query=name eq 'A+B'" }`]: /"\+" in the path/,
      [`{ method: "PUT", path: "/inventory/managedObjects/" + {}, body: {} }`]: /is an id missing/,
      [`{ method: "PUT", path: "/inventory/managedObjects/1", body: { a: { b: 1, serial: undefined } } }`]:
        /"serial" in the body is undefined/,
      [`{ method: "POST", path: "/devicecontrol/operations", body: { deviceId: undefined } }`]:
        /"deviceId" in the body is undefined/,
      [`{ method: "POST", path: "/event/events", body: { list: Array(2e5).fill({}) } }`]: /at most 200,000 values/,
      [`{ path: "/alarm/alarms", qs: {} }`]: /"qs" is not an option/,
      [`"/alarm/alarms"`]: /the form is request/,
      [`{ path: "/alarm/alarms", as: "text" }`]: /"as" can only be/,
      [`{ path: "/alarm/alarms", params: { status: "ACTIVE" } }`]: /filters go in query/,
      [`{ path: "/alarm/alarms", body: { a: 1 } }`]: /GET has no body/,
      [`{ path: "/alarm/alarms", query: { source: { id: 1 } } }`]: /holds an object/,
      [`{ path: "/alarm/alarms", query: { dateFrom: new Date("x") } }`]: /Invalid Date/,
      [`{ path: "/alarm/alarms/{id}", params: { id: undefined } }`]: /needs params.id/,
      [`{ method: "DELETE", path: "/event/events/" + "" }`]: /is an id missing/,
      [`{ method: "PUT", path: "/inventory/managedObjects/1", body: { limit: 0 / 0 } }`]: /body.limit is NaN/,
    };
    for (const [call, expected] of Object.entries(calls)) {
      assert.match((await agent.execute(`cumulocity.request(${call})`)).text, expected);
    }
    assert.deepEqual(tenant.requests, []);
  });

  await t.step("retries a read a few times, after the wait that is asked for, and never a write", async () => {
    const arrivals = [];
    const timed = (answer) => () => (arrivals.push(Date.now()), answer?.());
    const READ = `await cumulocity.request({ path: "/alarm/alarms/count" }); "read"`;
    assert.equal(
      (await answering([timed(status(429, { "retry-after": "1" })), timed(status(503))], () => agent.execute(READ)))
        .text,
      "read",
    );
    assert.ok(arrivals[1] - arrivals[0] >= 990);
    assert.match(
      (await answering(Array(9).fill(status(503, { "retry-after": "0" })), () => agent.execute(READ))).text,
      /failed with 503/,
    );
    assert.equal(tenant.requests.length, 4);
    assert.match(
      (await answering([status(429, { "retry-after": "3600" })], () => agent.execute(READ))).text,
      /retry after: 3600/,
    );
    assert.match(
      (await answering([status(503, { "retry-after": "0" })], () => agent.execute(`cumulocity.request(${EVENT})`)))
        .text,
      /failed with 503/,
    );
    assert.equal(writesTo(tenant).length, 1);
  });

  await t.step("a failed run says which writes were sent", async () => {
    const { texts, isError } = await agent.execute(`await cumulocity.request(${EVENT}); throw new Error("later")`);
    assert.ok(isError);
    assert.match(
      texts.at(-1),
      /^Before it failed, run_\w+ made 1 write: 1 done\n1\. done: POST \/event\/events on Gateway 001 \(\d+\) \(201, id \d+\)/,
    );
  });

  await t.step("a tenant that echoes the credential does not hand it to the script", async () => {
    const echo = (code) => ({ headers }) =>
      Response.json({ padding: "x".repeat(code === 200 ? 1e5 : 0), message: headers.get("authorization") }, {
        status: code,
        headers: { "set-cookie": "authorization=abc", "x-echo": headers.get("authorization") },
      });
    for (const code of [200, 500]) {
      const seen = await answering(
        [echo(code)],
        () =>
          agent.value(
            `return btoa(JSON.stringify(await cumulocity.request({ path: "/x", as: "response" }).catch((e) => [e.message, e.body])).replaceAll("xx", ""))`,
          ),
      );
      assert.match(atob(seen), /Basic \[redacted credential\]/);
      assert.ok(!atob(seen).includes(basic(tenant.accounts.admin, "t100").slice(6)) && !atob(seen).includes("abc"));
    }
  });
});

Deno.test("reads share a connection, and a write whose connection drops is sent once and called unknown", async () => {
  const seen = [];
  let connections = 0;
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (const connection of listener) {
      connections++;
      (async () => {
        for await (const text of connection.readable.pipeThrough(new TextDecoderStream())) {
          seen.push(text.split(" ")[0]);
          if (!text.startsWith("GET")) break;
          await connection.write(
            new TextEncoder().encode(
              "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n{}",
            ),
          );
        }
      })().catch(() => {});
    }
  })();
  const env = { C8Y_HOST: `127.0.0.1:${listener.addr.port}`, C8Y_TOKEN: "token" };
  await using agent = await connect({ env, args: ["--pre-approve", "/**"] });
  await agent.value(`for (let i = 0; i < 5; i++) await cumulocity.request({ path: "/x" })`);
  assert.equal(connections, 1);
  const { all } = await agent.execute(
    `cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId: "1", c8y_Restart: {} } })`,
  );
  assert.match(all, /may or may not have happened[^]*1 unknown \(sent, no sure answer\)/);
  assert.equal(seen.filter((method) => method === "POST").length, 1);
  listener.close();
  assert.match(
    (await agent.execute(`cumulocity.request({ method: "POST", path: "/x", body: {} })`)).all,
    /1 write: 1 not sent/,
  );
});

Deno.test("mc8yp run prints the whole value, and exits with the contract's codes", async () => {
  await using tenant = await startTenant();
  using folder = scratch();
  await Deno.writeTextFile(
    `${folder.path}/job.ts`,
    "\uFEFFconst n: number = 30_000;\r\nreturn { text: 'x'.repeat(n) };\r\n",
  );
  const READ = ["run", "-e", `cumulocity.request({ path: "/alarm/alarms" })`];
  const WRITE = ["run", "-e", `cumulocity.request({ method: "DELETE", path: "/event/events/1" })`];
  const gone = await startTenant({ devices: 5 });
  await gone.close();
  const [file, piped, ...failures] = await Promise.all([
    cli(["run", `${folder.path}/job.ts`, "--json"], { tenant }),
    cli(["run", "--demo"], { stdin: "({ a: [1, 2] })" }),
    cli(["run", "-e", "null.x"], { tenant }),
    cli(WRITE, { tenant, home: folder.path }),
    cli(READ, { tenant: gone }),
    cli(READ, { tenant, env: { C8Y_PASSWORD: "wrong" } }),
    cli(READ),
  ]);
  assert.deepEqual([file.code, JSON.parse(file.stdout).text.length, piped.stdout], [0, 30_000, "a[2]: 1,2\n"]);
  assert.deepEqual(failures.map(({ code, stdout }) => [code, stdout]), [[1, ""], [1, ""], [2, ""], [3, ""], [3, ""]]);
  assert.match(failures[1].stderr, /NOT DONE[^]*plans approve plan_/);
  const [withoutLogin, simulated] = await Promise.all([
    cli(["plans", "approve"], { home: folder.path }),
    cli([...WRITE, "--demo"]),
  ]);
  assert.match(withoutLogin.stderr, /sent with the login of admin on .*, which this terminal lacks/);
  assert.match(simulated.stderr, /NOT DONE[^]*The simulated tenant ends with this command/);
  assert.doesNotMatch(simulated.stderr, /plans approve/);
});

Deno.test("the demo shows a plan, its approval and its undo", async () => {
  const { code, stdout, stderr } = await cli(["demo"]);
  assert.equal(code, 0, stderr);
  assert.match(
    stdout,
    /"Baker's oven" → "Oven 1"[^]*Applied plan_[^]*"Oven 1" → "Baker's oven"[^]*name: Baker's oven[^]*claude mcp add/,
  );
});
