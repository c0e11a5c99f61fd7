import { segmentsOf } from "../../core/mod.ts";
import type { Catalog } from "../../catalog/mod.ts";
import type { AgentGuide } from "../platform.ts";
import { styleOf } from "./paging.ts";
import { DATA } from "./paths.ts";

const execute = "`dc3.request({method, path, query, body})` gives the answer's data, without any envelope. " +
  "Lists are POSTs with filters in the body and come 20 at a time, so read them with paginate: " +
  '`await dc3.paginate({method: "POST", path: "/api/v3/manager/device/list", body: {deviceName}, limit: 100}).toArray()`. ' +
  "Ids have 64 bits: keep them as strings, never as numbers.";

const guide = (statusPage: string): string =>
  `## IoT DC3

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
for (let index = 0;; index++) {
  const body = { ${statusPage} };
  const page = await dc3.request({ method: "POST", path: "/api/v3/data/device/status/list", body });
  if (Object.keys(page).length === 0) break;
  Object.assign(status, page);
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
Writing a point acts on real equipment and cannot be undone. The value is text, and it is the raw one: the point then
reads value × \`multiple\` + \`baseValue\`. Once the write is sent, this server waits for the command's outcome and reports it.
\`\`\`js
return await dc3.request({ method: "POST", path: "/api/v3/data/point_command/write", body: { deviceId, pointId, value: "62" } });
\`\`\`
\`/point_command/read\` also sends a command to the device, so it counts as a write.
To update an object, send its \`id\` and the fields to change to \`update\`: this server adds the others. Some releases answer \`add\`
without the new id: find the object by name afterwards.
`;

export function agentGuide(catalog: Catalog): AgentGuide {
  const states = catalog.match("POST", segmentsOf(`${DATA}/device/status/list`));
  const statusPage = states && styleOf(states) === "offset"
    ? "offset: index * 100, limit: 100"
    : "page: { current: index + 1, size: 100 }";
  return { execute, search: "latest point values of a device", guide: guide(statusPage) };
}
