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
device is offline or does not support it: do not send it again.`;

/** Gives each of `cleared` its `clearedAt`. Where the audit cannot say, that is the latest that it can have been. */
const FIND_CLEARINGS = `// An edit after the clearing moves lastUpdated, so ask the audit.
await Promise.all(cleared.map(async (a) => {
  const records = await cumulocity.paginate({ path: "/audit/auditRecords", query: { source: a.id } }).toArray().catch(() => []);
  const times = records.filter((r) => r.changes?.some((c) => c.attribute === "status" && c.newValue === "CLEARED")).map((r) => Date.parse(r.time));
  Object.assign(a, times.length ? { clearedAt: Math.max(...times) } : { clearedAt: Date.parse(a.lastUpdated), orEarlier: true });
}));`;

/** Sets `entry`, the one firmware of that name, and `images`, those of that version. */
const FIND_FIRMWARE = `const list = (path, query) => cumulocity.paginate({ path, query }).toArray();
const entries = (await list("/inventory/managedObjects", { type: "c8y_Firmware" })).filter((each) => each.name === name);
if (entries.length !== 1) throw new Error(\`Expected one firmware \${name}, and found the ids [\${entries.map(({ id }) => id)}]\`);
const [entry] = entries;
const ids = (await list(\`/inventory/managedObjects/\${entry.id}/childAdditions\`)).map((each) => each.managedObject.id);
const images = (ids.length ? await list("/inventory/managedObjects", { ids }) : [])
  .filter((each) => each.c8y_Firmware?.version === version);`;

export const RECIPES = `## Recipe: downtime, outages and uptime of a device
The platform raises an alarm once a device has been silent for its \`c8y_RequiredAvailability.responseInterval\`, so shorter
gaps show nothing. For a group, do this for each device.
\`\`\`js
const device = await cumulocity.request({ path: "/inventory/managedObjects/{id}", params: { id: deviceId } });
const minutes = device.c8y_RequiredAvailability?.responseInterval, { status, lastMessage } = device.c8y_Availability ?? {};
if (!(minutes > 0 && status)) return "Unknown: its availability is not monitored";
const query = { source: deviceId, type: "c8y_UnavailabilityAlarm" };
const alarms = await cumulocity.paginate({ path: "/alarm/alarms", query }).toArray();
if (!alarms.length && !await cumulocity.request({ path: "/alarm/alarms/count", query: { source: deviceId } })) {
  const { effectiveRoles } = await cumulocity.request({ path: "/user/currentUser" });
  if (!effectiveRoles?.some(({ id }) => id === "ROLE_ALARM_READ")) return "Unknown: this account may not see its alarms";
}
const to = Date.now(), from = Math.max(to - 7 * 864e5, Date.parse(device.creationTime));
const recent = alarms.filter((a) => a.status !== "CLEARED" || Date.parse(a.lastUpdated) > from), cleared = recent.filter((a) => a.status === "CLEARED");
${FIND_CLEARINGS}
const spans = recent.map((a) => [Date.parse(a.firstOccurrenceTime ?? a.time), a.clearedAt ?? to]);
// Someone may have cleared the alarm of a device that is still silent.
if (status === "UNAVAILABLE") spans.push([Date.parse(lastMessage) + minutes * 6e4 || from, to]);
let outages = 0, downMs = 0, countedTo = from;
for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
  if (end <= Math.max(start, countedTo)) continue;
  if (start > countedTo || outages === 0) outages++;
  downMs += end - Math.max(start, countedTo);
  countedTo = end;
}
const caution = cleared.some((a) => a.orEarlier) ? "An outage may have ended earlier: the audit does not show this account when" : undefined;
return { since: new Date(from), outages, downMinutes: Math.round(downMs / 6e4), uptimePercent: 100 - 100 * downMs / (to - from), caution };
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
const text = (typeof file === "string" ? file : new TextDecoder().decode(file ?? undefined)).trimEnd();
const lines = text ? text.split(/\\r?\\n/) : [], errors = lines.filter((line) => /error|fatal/i.test(line));
const isCutShort = lines.length >= operation.c8y_LogfileRequest.maximumLines; // If so, ask for more lines or less time.
return { lines: lines.length, isCutShort, errors: errors.length, lastErrors: errors.slice(-50) };
\`\`\`

## Recipe: upload firmware to the repository and install it
The repository has an object of type \`c8y_Firmware\` for each firmware, whose child additions are its versions.
\`\`\`js
${FIND_FIRMWARE}
if (images.length) throw new Error(\`\${name} has a version \${version} already\`);
const post = (path, body) => cumulocity.request({ method: "POST", path, body });
const { id } = await post("/inventory/binaries", { file: files.ref(fileName) });
const image = { version, url: \`\${new URL(entry.self).origin}/inventory/binaries/\${id}\` };
await post(\`/inventory/managedObjects/\${entry.id}/childAdditions\`, { type: "c8y_FirmwareBinary", c8y_Firmware: image });
const install = (deviceId) => post("/devicecontrol/operations", { deviceId, c8y_Firmware: { name, ...image } });
await cumulocity.rollout(new Set(deviceIds), install, { waves: [2, "25%"] });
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
It includes the older alarms that were open during the week. An operation stands at the time it was sent.
\`\`\`js
const dateFrom = new Date(Date.now() - 7 * 864e5);
const list = (path, query) => cumulocity.paginate({ path, query }).toArray();
const [open, cleared, events, operations] = await Promise.all([
  list("/alarm/alarms", { source: deviceId, resolved: false }),
  list("/alarm/alarms", { source: deviceId, resolved: true, lastUpdatedFrom: dateFrom }),
  list("/event/events", { source: deviceId, dateFrom }),
  list("/devicecontrol/operations", { deviceId, dateFrom }),
]);
${FIND_CLEARINGS}
const inWeek = cleared.filter((a) => a.clearedAt >= dateFrom), alarms = [...open, ...inWeek];
const command = (o) => o.description ?? Object.keys(o).filter((key) => key.includes("_")).join();
return [
  ...alarms.map((a) => [a.firstOccurrenceTime ?? a.time, \`\${a.severity} alarm\`, a.text]),
  ...alarms.filter((a) => a.count > 1).map((a) => [a.time, \`alarm, last of \${a.count} times\`, a.text]),
  ...inWeek.map((a) => [a.clearedAt, a.orEarlier ? "alarm cleared, at the latest" : "alarm cleared", a.text]),
  ...events.map((e) => [e.time, "event", e.text]),
  ...operations.map((o) => [o.creationTime, \`operation \${o.status}\`, [command(o), o.failureReason].filter(Boolean).join(": ")]),
].map(([time, kind, text]) => ({ time: new Date(time), kind, text })).sort((a, b) => a.time - b.time);
\`\`\`

## Recipe: rollout of a firmware update to a fleet, a few devices first
The repository has an object of type \`c8y_Firmware\` for each name, whose child additions are its versions. This leaves out
the devices that would fail by \`timeout\`, change to another firmware or go back a version: tell the person of them.
\`\`\`js
${FIND_FIRMWARE}
if (images.length !== 1) throw new Error(\`\${name} has \${images.length} images of version \${version}\`);
if (images[0].c8y_Patch) throw new Error(\`\${version} is only a patch for \${images[0].c8y_Patch.dependency}\`);
if (!entry.c8y_Filter?.type) throw new Error(\`\${name} names no type of device: ask which devices are meant\`);
const all = await list("/inventory/managedObjects", { type: entry.c8y_Filter.type });
const { due = [], current = [], ...leftOut } = Object.groupBy(all, (device) => {
  const has = device.c8y_Firmware;
  if (has?.name && has.name !== name) return "otherFirmware";
  if (has?.version === version) return "current";
  if (String(has?.version ?? "").split("-")[0].localeCompare(version, "en", { numeric: true }) > 0) return "seemsNewer";
  if (!device.c8y_SupportedOperations?.includes("c8y_Firmware")) return "unsupported";
  return device.c8y_Availability?.status === "UNAVAILABLE" ? "offline" : "due";
});
await cumulocity.rollout(due, async (device) => {
  const body = { deviceId: device.id, description: "Update firmware", c8y_Firmware: { name, version, url: images[0].c8y_Firmware.url } };
  await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body });
}, { waves: [5, "25%"], soak, haltOnAlarm: "MAJOR" });
const named = Object.entries(leftOut).flatMap(([why, devices]) => devices.map(({ id, name }) => ({ id, name, why })));
return { due: due.length, current: current.length, leftOut: named };
\`\`\`
\`soak\` is a time such as \`"10m"\`. An item is done when its device shows the version.

## Recipe: rollout of software, to install or remove a package on many devices
\`c8y_SoftwareUpdate\` touches only what it lists, with \`action\` "install" or "delete". \`c8y_SoftwareList\` would remove all else.
\`\`\`js
await cumulocity.rollout(new Set(deviceIds), async (deviceId) => {
  const body = { deviceId, description: "Install software", c8y_SoftwareUpdate: [{ name, version, url, action: "install" }] };
  await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body });
}, { waves: [5], maxFailures: "2%" });
\`\`\`

## Recipe: rollout of a configuration, then a restart of each device
\`config\` replaces the whole configuration: to change one setting, edit each device's own \`c8y_Configuration.config\`. The
restart goes only to a device that has confirmed its configuration.
\`\`\`js
await cumulocity.rollout(new Set(deviceIds), async (deviceId) => {
  for (const command of [{ c8y_Configuration: { config } }, { c8y_Restart: {} }]) {
    await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId, ...command } });
  }
}, { waves: [1, "10%"], timeout: "15m" });
\`\`\`

## Recipe: bulk creation, to register or import many devices with serial numbers
A row that fails ends only itself. A serial number that exists or is repeated is passed over here, so that it leaves no
second device. \`rows\` may come from \`files.rows\`.
\`\`\`js
const serialOf = (row) => String(row.serial ?? "").trim(), isWhole = (row) => row.name && serialOf(row);
const existing = [], bySerial = Map.groupBy(rows.filter(isWhole), serialOf);
await cumulocity.rollout([...bySerial], async ([serial, [{ name }]]) => {
  const params = { type: "c8y_Serial", externalId: serial };
  const known = await cumulocity.request({ path: "/identity/externalIds/{type}/{externalId}", params })
    .catch((error) => error.status === 404 ? undefined : Promise.reject(error));
  if (known) return existing.push(serial);
  const { id } = await cumulocity.request({ method: "POST", path: "/inventory/managedObjects", body: { name, c8y_IsDevice: {} } });
  await cumulocity.request({ method: "POST", path: "/identity/globalIds/{id}/externalIds", params: { id }, body: params });
}, { maxFailures: "100%" });
const repeated = [...bySerial.keys()].filter((serial) => bySerial.get(serial).length > 1);
return { existing, repeated, withoutNameOrSerial: rows.filter((row) => !isWhole(row)) };
\`\`\`
`;
