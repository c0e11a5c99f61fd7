import type { AgentGuide } from "../../platform.ts";
import { RECIPES } from "./recipes.ts";

const execute = "`cumulocity.request({method, path, params, query, body})` gives the parsed answer. " +
  "Lists come 5 at a time, so read them with paginate (`limit` is optional): " +
  '`await cumulocity.paginate({path: "/inventory/managedObjects", query: {q: cumulocity.filter`name eq ${name}`}, limit: 100}).toArray()`. ' +
  "Alarms, events and measurements filter by `source`, operations by `deviceId`. `cumulocity.overview()` shows what the tenant has.";

const guide = `## Cumulocity

Devices, groups and assets are all managed objects, made of fragments such as \`c8y_Hardware\`. Ids are strings.
Alarms, events and measurements name their device as \`source\`; operations name it as \`deviceId\`.

### Finding devices
\`q\` searches devices and \`query\` all objects. Either one switches off \`type\`, \`fragmentType\`, \`ids\` and \`owner\`.
A device behind a gateway often lacks \`c8y_IsDevice\`, and then only \`query\` finds it. Names are not unique: where several
objects match and one was meant, ask which.
The language has \`eq gt ge lt le\`, \`and\`, \`or\`, \`not (...)\`, \`has(fragment)\`, \`bygroupid(id)\` for a group's direct
members and \`isinhierarchyof(id)\` for all below it. A \`*\` in text is a wildcard, in \`cumulocity.filter\` too.
\`\`\`js
const q = cumulocity.filter\`$filter=name eq \${"*pump*"} and creationTime.date lt \${new Date()} $orderby=name\`;
const devices = await cumulocity.paginate({ path: "/inventory/managedObjects", query: { q } }).toArray();
return devices.map((device) => [device.id, device.name, device.c8y_Availability?.status]);
\`\`\`
By serial number: \`GET /identity/externalIds/{type}/{externalId}\` with \`params\` gives \`managedObject.id\`.
The items of \`childAssets\` and \`childDevices\` are references: use \`item.managedObject\`.

### Counting
Ask for a total instead of reading everything. Users with only inventory roles get none, and have to paginate.
\`\`\`js
const query = { resolved: false, severity: ["CRITICAL", "MAJOR"], pageSize: 1, withTotalElements: true };
return (await cumulocity.request({ path: "/alarm/alarms", query })).statistics.totalElements;
\`\`\`
Alarm lists include cleared alarms unless \`resolved: false\` or \`status\` is given. \`/alarm/alarms/count\` gives a number.

### Measurements
\`dateFrom\` is inclusive and \`dateTo\` exclusive; both take a \`Date\`. A series holds 5000 times at most, so aggregate.
\`GET /inventory/managedObjects/{id}/supportedSeries\` names a device's series.
\`\`\`js
const query = {
  source: deviceId, series: "c8y_Temperature.T", aggregationType: "HOURLY",
  dateFrom: new Date(Date.now() - 7 * 864e5), dateTo: new Date(),
};
const { values } = await cumulocity.request({ path: "/measurement/measurements/series", query });
const peaks = Object.values(values).flatMap(([point]) => point?.max ?? []);
return peaks.length ? Math.max(...peaks) : "No readings";
\`\`\`
For CSV, give what \`paginate\` finds to \`files.save\`: \`headers: { accept: "text/csv" }\` gives one page only.

### Changing things
A PUT replaces each top-level fragment that it sends, and \`null\` removes one: send only those, each of them whole.
\`\`\`js
const query = { source: deviceId, status: "ACTIVE" };
for (const { id } of await cumulocity.paginate({ path: "/alarm/alarms", query }).toArray()) {
  await cumulocity.request({ method: "PUT", path: "/alarm/alarms/{id}", params: { id }, body: { status: "ACKNOWLEDGED" } });
}
const body = { deviceId, description: "Restart", c8y_Restart: {} };
return (await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body })).status;
\`\`\`
An operation acts on real equipment. It is only queued at first: read it later for \`SUCCESSFUL\` or \`FAILED\`.
Updates of single objects can be undone; updates and deletes by filter cannot.
- Put a device in a group: \`POST /inventory/managedObjects/{id}/childAssets\` with \`{ managedObject: { id } }\`.
- Upload a file: \`POST /inventory/binaries\` with \`{ object: { name, type }, file }\`, as \`files.ref(name)\`, text or bytes.
- Attach a file to an event: \`POST /event/events/{id}/binaries\` with the text or bytes as the body.

### Whole jobs
\`docs("recipe downtime")\` gives a tested script, as do "recipe log", "recipe command", "recipe timeline", and with
\`rollout\` "recipe firmware fleet", "recipe upload firmware", "recipe software", "recipe configuration" and "recipe bulk creation".
`;

const paging = "On the platform's own lists, each item that matches throughout comes exactly once, whatever changes " +
  "meanwhile. One that arrives or moves in the order may come last. For an account with only inventory roles that is " +
  "checked by reading again, and a notice says where it could not be.";

export const AGENT_GUIDE: AgentGuide = {
  execute,
  paging,
  search: "active alarms of a device",
  guide,
  recipes: RECIPES,
};
