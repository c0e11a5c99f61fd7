/** Whole jobs, which `docs(words)` finds. They are not in the guide, so that only an agent that needs one pays for it. */

/** Sets `operation`, once the device has ended it or the run has little time left. */
const AWAIT_OPERATION = `let operation;
for (let tries = 0; tries < 40; tries++) {
  operation = await cumulocity.request({ path: "/devicecontrol/operations/{id}", params: { id: operationId } });
  if (operation.status === "SUCCESSFUL" || operation.status === "FAILED") break;
  await new Promise((resolve) => setTimeout(resolve, 1000));
}
if (operation.status !== "SUCCESSFUL") return { status: operation.status, reason: operation.failureReason };`;

const THEN =
  `Once it is sent, \`operationId\` is that id, or after a plan \`result("plan_…")[0].createdId\`. If it stays PENDING, the
device is offline: do not send it again.`;

export const RECIPES = `## Recipe: downtime, outages and uptime of a device
The platform raises an alarm once a device has been silent for its \`c8y_RequiredAvailability.responseInterval\`, so shorter
gaps show nothing. \`lastUpdated\` stands for when it was cleared. For a group, check each device, add
\`withSourceAssets: true\` and sum by \`source.id\`.
\`\`\`js
const device = await cumulocity.request({ path: "/inventory/managedObjects/{id}", params: { id: deviceId } });
if (!(device.c8y_RequiredAvailability?.responseInterval > 0)) return "Unknown: its availability is not monitored";
const to = Date.now(), from = to - 7 * 864e5;
const query = { source: deviceId, type: "c8y_UnavailabilityAlarm" };
const outages = (await cumulocity.paginate({ path: "/alarm/alarms", query }).toArray()).map((alarm) => ({
  start: Math.max(from, Date.parse(alarm.firstOccurrenceTime ?? alarm.time)),
  end: alarm.status === "CLEARED" ? Math.min(to, Date.parse(alarm.lastUpdated)) : to,
})).filter(({ start, end }) => start < end);
const downMs = outages.reduce((sum, { start, end }) => sum + end - start, 0);
return { outages: outages.length, downMinutes: Math.round(downMs / 6e4), uptimePercent: 100 - 100 * downMs / (to - from) };
\`\`\`

## Recipe: fetch a log file from a device
\`logFile\` is one of the device's \`c8y_SupportedLogs\`, and all five fields are needed.
\`\`\`js
const c8y_LogfileRequest = {
  logFile, dateFrom: new Date(Date.now() - 864e5), dateTo: new Date(), searchText: "", maximumLines: 1000,
};
const body = { deviceId, description: "Fetch log", c8y_LogfileRequest };
return (await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body })).id;
\`\`\`
${THEN}
\`\`\`js
${AWAIT_OPERATION}
const file = await cumulocity.request({ path: new URL(operation.c8y_LogfileRequest.file).pathname });
const lines = (typeof file === "string" ? file : new TextDecoder().decode(file)).trim().split("\\n");
return { lines: lines.length, errors: lines.filter((line) => /error|fatal/i.test(line)).slice(-50) };
\`\`\`

## Recipe: upload firmware to the repository and install it
The repository has an object of type \`c8y_Firmware\` for each firmware, whose child additions are its versions.
\`\`\`js
const query = { query: cumulocity.filter\`type eq 'c8y_Firmware' and name eq \${name}\` };
const [entry] = await cumulocity.paginate({ path: "/inventory/managedObjects", query }).toArray();
const post = (path, body) => cumulocity.request({ method: "POST", path, body });
const { id } = await post("/inventory/binaries", { file: files.ref(fileName) });
const image = { version, url: \`\${new URL(entry.self).origin}/inventory/binaries/\${id}\` };
await post(\`/inventory/managedObjects/\${entry.id}/childAdditions\`, { type: "c8y_FirmwareBinary", c8y_Firmware: image });
const install = (deviceId) => post("/devicecontrol/operations", { deviceId, c8y_Firmware: { name, ...image } });
await cumulocity.rollout(deviceIds, install, { waves: [2, "25%"] });
\`\`\`

## Recipe: run a shell command on a device
The device must list \`c8y_Command\` in \`c8y_SupportedOperations\`.
\`\`\`js
const body = { deviceId, description: command, c8y_Command: { text: command } };
return (await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body })).id;
\`\`\`
${THEN}
\`\`\`js
${AWAIT_OPERATION}
return operation.c8y_Command.result ?? "Done, with no output";
\`\`\`

## Recipe: timeline of what happened to a device
\`\`\`js
const dateFrom = new Date(Date.now() - 7 * 864e5);
const list = (path, query) => cumulocity.paginate({ path, query }).toArray();
const [alarms, events, operations] = await Promise.all([
  list("/alarm/alarms", { source: deviceId, lastUpdatedFrom: dateFrom }),
  list("/event/events", { source: deviceId, dateFrom }),
  list("/devicecontrol/operations", { deviceId, dateFrom }),
]);
return [
  ...alarms.map((a) => [a.firstOccurrenceTime ?? a.time, \`\${a.severity} alarm\`, a.text]),
  ...alarms.filter((a) => a.status === "CLEARED").map((a) => [a.lastUpdated, "alarm cleared", a.text]),
  ...events.map((e) => [e.time, "event", e.text]),
  ...operations.map((o) => [o.creationTime, \`operation \${o.status}\`, o.failureReason ?? o.description]),
].map(([time, kind, text]) => ({ time: new Date(time), kind, text })).sort((a, b) => a.time - b.time);
\`\`\`

## Recipe: rollout of a firmware update to a fleet, a few devices first
The repository has an object of type \`c8y_Firmware\` for each name, whose child additions are its versions. An offline
device would fail by \`timeout\`, so this leaves such devices out and names them.
\`\`\`js
const list = (path, query) => cumulocity.paginate({ path, query }).toArray();
const [entry] = await list("/inventory/managedObjects", { query: cumulocity.filter\`type eq 'c8y_Firmware' and name eq \${name}\` });
const versions = await list(\`/inventory/managedObjects/\${entry.id}/childAdditions\`);
const ids = versions.map((each) => each.managedObject.id);
const images = ids.length ? await list("/inventory/managedObjects", { ids }) : [];
const url = images.find((image) => image.c8y_Firmware?.version === version)?.c8y_Firmware.url;
if (!url) throw new Error(\`\${name} has no version \${version}\`);
const all = await list("/inventory/managedObjects", { q: cumulocity.filter\`type eq \${entry.c8y_Filter.type}\` });
const due = all.filter((device) => device.c8y_Firmware?.version !== version);
const isOffline = (device) => device.c8y_Availability?.status === "UNAVAILABLE";
await cumulocity.rollout(due.filter((device) => !isOffline(device)), async (device) => {
  const body = { deviceId: device.id, description: "Update firmware", c8y_Firmware: { name, version, url } };
  await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body });
}, { waves: [5, "25%"], soak, haltOnAlarm: "MAJOR" });
return { leftOffline: due.filter(isOffline).map((device) => device.name) };
\`\`\`
\`soak\` is a time such as \`"10m"\`. An item is done when its device shows the version.

## Recipe: rollout of software, to install or remove a package on many devices
\`c8y_SoftwareUpdate\` touches only what it lists, with \`action\` "install" or "delete". \`c8y_SoftwareList\` would remove all else.
\`\`\`js
await cumulocity.rollout(deviceIds, async (deviceId) => {
  const body = { deviceId, description: "Install software", c8y_SoftwareUpdate: [{ name, version, url, action: "install" }] };
  await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body });
}, { waves: [5], maxFailures: "2%" });
\`\`\`

## Recipe: rollout of a configuration, then a restart of each device
The restart goes only to a device that has confirmed its configuration.
\`\`\`js
await cumulocity.rollout(deviceIds, async (deviceId) => {
  for (const command of [{ c8y_Configuration: { config } }, { c8y_Restart: {} }]) {
    await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId, ...command } });
  }
}, { waves: [1, "10%"], timeout: "15m" });
\`\`\`

## Recipe: bulk creation, to register or import many devices with serial numbers
A row that fails ends only itself. A serial number that exists or is repeated is passed over here, so that it leaves no
second device. \`rows\` may come from \`files.rows\`.
\`\`\`js
const existing = [], bySerial = Map.groupBy(rows.filter((row) => row.serial), (row) => String(row.serial));
await cumulocity.rollout([...bySerial], async ([serial, [{ name }]]) => {
  const params = { type: "c8y_Serial", externalId: serial };
  const known = await cumulocity.request({ path: "/identity/externalIds/{type}/{externalId}", params })
    .catch((error) => error.status === 404 ? undefined : Promise.reject(error));
  if (known) return existing.push(serial);
  const { id } = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name, c8y_IsDevice: {} } });
  await cumulocity.request({ method: "POST", path: "/identity/globalIds/{id}/externalIds", params: { id }, body: params });
}, { maxFailures: "100%" });
const repeated = [...bySerial.keys()].filter((serial) => bySerial.get(serial).length > 1);
return { existing, repeated, withoutSerial: rows.filter((row) => !row.serial) };
\`\`\`
`;
