/** Devices of the simulated tenant, and scripts that write to them. */

export const devicesOf = (tenant) =>
  tenant.state.managedObjects.values().filter((object) => object.c8y_IsDevice).toArray();
export const restartAll = (devices) =>
  `for (const deviceId of ${JSON.stringify(devices.map(({ id }) => id))}) {
    await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId, c8y_Restart: {} } }) }`;
export const put = (id, body) =>
  `await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/${id}", body: ${
    JSON.stringify(body)
  } });`;

export const send = (method, path, body, query) =>
  `await cumulocity.request(${JSON.stringify({ method, path, body, query })});`;
export const assign = (group, id) =>
  send("POST", `/inventory/managedObjects/${group}/childAssets`, { managedObject: { id } });

/** The id of the group that an object is in. */
export const groupOf = ({ state: { hierarchy } }, id) => [...hierarchy.lineageOf(id, ["childAssets"])][1];
