import assert from "node:assert/strict";
import { connect, platform, prepared } from "../_testing.ts";

const time = "2026-03-01T08:00:00Z";
const text = (bytes) => new TextDecoder().decode(bytes);

Deno.test("a create happens once and returns the new object, whatever generic type is asked for", async () => {
  await using plant = await connect();
  const { id } = plant.devices[0];
  for (const [index, accept] of [undefined, "*/*", "application/json", "application/json;charset=UTF-8"].entries()) {
    const common = { method: "POST", headers: accept && { accept } };
    const json = { type: "test", externalId: `x${index}` };
    const external = await plant.request({ ...common, path: `/identity/globalIds/${id}/externalIds`, json });
    assert.equal(external.managedObject.id, id);
    const restart = { deviceId: id, c8y_Restart: {} };
    assert.equal((await plant.request({ ...common, path: "/devicecontrol/operations", json: restart })).deviceId, id);
  }
  assert.equal(plant.tenant.requests.filter(({ method }) => method === "POST").length, 8);
});

Deno.test("the body selects the content type: several measurements, one child, several, or a new one", async () => {
  await using plant = await connect();
  const [a, b, c] = plant.devices.map(({ id }) => id);
  const reading = (value) => ({ source: { id: a }, type: "test", time, test: { T: { value } } });
  await plant.send({ method: "POST", path: "/measurement/measurements", json: { measurements: [1, 2].map(reading) } });
  assert.equal(plant.tenant.state.measurements.length, 2);

  const post = (json) => plant.send({ method: "POST", path: `/inventory/managedObjects/${a}/childAdditions`, json });
  await post({ managedObject: { id: b } });
  await post({ references: [{ managedObject: { id: c } }] });
  await post({ name: "Manual" });
  const children = plant.tenant.state.hierarchy.childrenOf(a, "childAdditions");
  assert.deepEqual(children.slice(0, 2), [b, c]);
  assert.equal(plant.tenant.state.managedObjects.get(children[2]).name, "Manual");
});

Deno.test("files travel unchanged, as an event's attachment and as an inventory binary", async () => {
  await using plant = await connect();
  const attachment = `/event/events/${plant.tenant.state.events[0].id}/binaries`;
  await plant.send({ method: "POST", path: attachment, body: { kind: "text", text: "größer\r\n" } });
  assert.equal(plant.tenant.requests.at(-1).headers.get("content-type"), "text/plain");
  assert.equal(text((await plant.send({ path: attachment })).body), "größer\r\n");

  const parts = [{ name: "object", text: '{"name":"a.csv","type":"text/csv"}' }, { name: "file", text: "a,ü" }];
  const file = await plant.request({ method: "POST", path: "/inventory/binaries", body: { kind: "form", parts } });
  assert.equal(file.name, "a.csv");
  assert.equal(text((await plant.send({ path: `/inventory/binaries/${file.id}` })).body), "a,ü");
});

Deno.test("a script's own accept header gets CSV, and a count is answered", async () => {
  await using plant = await connect();
  const query = { source: plant.devices[1].id };
  const csv = await plant.request({ path: "/measurement/measurements", query, headers: { accept: "text/csv" } });
  assert.match(csv, /^time,source/);
  assert.equal(await plant.request({ path: "/alarm/alarms/count" }), plant.tenant.state.alarms.length);
});

Deno.test("lists take the form that the tenant reads, whatever the document says, and shaping again changes nothing", () => {
  const file = { name: "file", base64: "AAE=", filename: "a.bin", type: "application/octet-stream" };
  for (
    const [call, query] of [
      [{ path: "/inventory/managedObjects?ids=1&ids=2" }, [["ids", "1,2"]]],
      [{ path: "/service/dtm/definitions/assets?tags=a&tags=b" }, [["tags", "a,b"]]],
      [{ path: "/measurement/measurements/series?series=a.b,c.d" }, [["series", "a.b"], ["series", "c.d"]]],
      [{ path: "/service/other/x?ids=1&ids=2" }, [["ids", "1"], ["ids", "2"]]],
      [{ method: "POST", path: "/inventory/binaries", body: { kind: "form", parts: [file] } }, []],
    ]
  ) {
    const { request, operation } = prepared(call);
    assert.deepEqual(request.query, query);
    assert.deepEqual(platform.shape(request, operation), request);
  }
});

Deno.test("a service's document cannot let scripts set a header that steers the request", () => {
  const parameters = ["X-Shift", "tfatoken", "X-XSRF-TOKEN", "X-HTTP-METHOD"].map((name) => ({ name, in: "header" }));
  const headers = platform.scriptHeaders({ parameters, document: { family: "orders" } });
  assert.deepEqual(headers.filter((name) => !platform.scriptHeaders(undefined).includes(name)), ["x-shift"]);
});

Deno.test("errorIn() gives the platform's words, or the status's when there is no body", () => {
  const errorIn = (status, body) => platform.errorIn({ status, body: new TextEncoder().encode(body) });
  assert.equal(
    errorIn(404, '{"error":"inventory/Not Found","message":"No such id"}'),
    "No such id (inventory/Not Found)",
  );
  assert.equal(errorIn(403, '{"messages":["Access denied."]}'), "Access denied.");
  assert.equal(errorIn(502, "<html>\n<h1>Bad gateway</h1></html>"), "Bad gateway");
  assert.equal(errorIn(406, ""), "Not Acceptable");
  assert.equal(errorIn(200, '{"error":"a fragment"}'), undefined);
});
