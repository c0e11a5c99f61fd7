import type { AgentGuide } from "../platform.ts";

const execute = "`dc3.request({method, path, query, body})` gives the answer's data, without any envelope. " +
  "Lists are POSTs with filters in the body and come 20 at a time, so read them with paginate: " +
  '`await dc3.paginate({method: "POST", path: "/api/v3/manager/device/list", body: {deviceName}, limit: 100}).toArray()`. ' +
  "Ids have 64 bits: keep them as strings, never as numbers.";

const guide = `## IoT DC3

Paths begin with \`/api/v3/\` and a service: \`manager\` (devices, points, groups), \`data\` (values, commands, alerts),
\`auth\` or \`agentic\`. A device has a driver and a profile, and its points belong to the profile.
Ids have 64 bits. Keep them as strings, even where a type says number: a JavaScript number rounds them.

### The online devices of a workshop
A workshop is a group. Name filters may match more than the exact name.
\`\`\`js
const list = (path, body) => dc3.paginate({ method: "POST", path, body }).toArray();
const group = (await list("/api/v3/manager/group/list", { groupName })).find((each) => each.groupName === groupName);
const devices = await list("/api/v3/manager/device/list", { groupId: group.id });
const status = {};
for (const driver_id of new Set(devices.map((device) => device.driverId))) {
  Object.assign(status, await dc3.request({ path: "/api/v3/data/device/status/list_by_driver_id", query: { driver_id } }));
}
return devices.filter((device) => /^online$/i.test(status[device.id])).map((device) => device.deviceName);
\`\`\`

### Values and history
\`GET /api/v3/manager/point/list_by_device_id\` gives each point's name, unit and \`rwFlag\`. A time without an offset is in
Asia/Shanghai (+08:00).
\`\`\`js
const values = (path, body) => dc3.paginate({ method: "POST", path, body }).toArray();
const latest = await values("/api/v3/data/point_value/latest", { deviceId });
const history = await values("/api/v3/data/point_value/list", { deviceId, pointId, rangeHours: 24 });
return { now: latest.map((row) => [row.pointId, row.calValue]), highest: Math.max(...history.map((row) => row.numValue)) };
\`\`\`

### Changing things
Writing a point acts on real equipment and cannot be undone. The value is text. Once the write is sent, this server waits
for the command's outcome and reports it with the write.
\`\`\`js
return await dc3.request({ method: "POST", path: "/api/v3/data/point_command/write", body: { deviceId, pointId, value: "62" } });
\`\`\`
\`/point_command/read\` also sends a command to the device, so it counts as a write.
To update an object, read it with \`get_by_id\` and send all of it, changed, to \`update\`. Some releases answer \`add\`
without the new id: find the object by name afterwards.
`;

export const AGENT_GUIDE: AgentGuide = { execute, search: "latest point values of a device", guide };
