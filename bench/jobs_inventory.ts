import { daysAgo, type Job, lookUp, tally } from "./jobs_fleet.ts";

const OBJECTS = 'path: "/inventory/managedObjects"';
const names = (objects: { name?: string }[]) => objects.map(({ name }) => name).sort();

export const INVENTORY_JOBS: Job[] = [
  {
    task: "Devices silent for over a day",
    searches: ["devices that have not reported for a day"],
    script: `const stale = [];
      for await (const device of cumulocity.paginate({ ${OBJECTS}, query: { fragmentType: "c8y_IsDevice" } })) {
        if (new Date(device.c8y_Availability?.lastMessage) < new Date("${daysAgo(1)}")) stale.push(device.name);
      }
      return stale.sort();`,
    truth: ({ sensors, nameOf }) =>
      [...new Set(sensors.filter(({ toMs }) => toMs < Date.parse(daysAgo(1))).map(({ source }) => nameOf(source)))]
        .sort(),
  },
  {
    task: "Number of devices offline",
    searches: ["how many devices are offline"],
    script: `const query = { q: "c8y_Availability.status eq 'UNAVAILABLE'", pageSize: 1, withTotalElements: true };
      return (await cumulocity.request({ ${OBJECTS}, query })).statistics.totalElements;`,
    truth: ({ devices }) => devices.filter((device) => device.c8y_Availability?.status === "UNAVAILABLE").length,
  },
  {
    task: "Firmware census",
    searches: ["firmware versions of all devices"],
    script: `const census = {};
      for await (const { c8y_Firmware } of cumulocity.paginate({ ${OBJECTS}, query: { q: "has(c8y_Firmware)" } })) {
        census[c8y_Firmware.version] = (census[c8y_Firmware.version] ?? 0) + 1;
      }
      return census;`,
    truth: ({ devices }) => tally(devices, (device) => device.c8y_Firmware?.version),
  },
  {
    task: "Pumps that are not on firmware 2.1.0",
    searches: ["find devices with outdated firmware"],
    script: `const q = cumulocity.filter\`name eq \${"Pump*"} and not (c8y_Firmware.version eq \${"2.1.0"})\`;
      return (await cumulocity.paginate({ ${OBJECTS}, query: { q } }).toArray()).map((pump) => pump.name).sort();`,
    truth: ({ devices }) =>
      names(devices.filter(({ type, c8y_Firmware }) => type === "factory_Pump" && c8y_Firmware?.version !== "2.1.0")),
  },
  {
    task: "The device with serial number CO-100004",
    searches: ["device by serial number"],
    script: `const { managedObject: { id } } = await cumulocity.request({
        path: "/identity/externalIds/{type}/{externalId}", params: { type: "c8y_Serial", externalId: "CO-100004" } });
      return (await cumulocity.request({ path: "/inventory/managedObjects/{id}", params: { id } })).name;`,
    truth: ({ externalIds, nameOf }) =>
      nameOf(externalIds.find(({ externalId }) => externalId === "CO-100004")!.managedObjectId),
  },
  {
    task: "Devices at the Lyon plant, by type",
    searches: ["devices in a group"],
    script: `${lookUp("Lyon plant", "query")}
      const types = {};
      for await (const { type } of cumulocity.paginate({ ${OBJECTS}, query: { q: \`isinhierarchyof(\${id})\` } })) {
        types[type] = (types[type] ?? 0) + 1;
      }
      return types;`,
    truth: ({ devicesIn, named }) => tally(devicesIn(named("Lyon plant").id), ({ type }) => type),
  },
  {
    task: "The groups that Baker's oven is in",
    searches: ["which group does a device belong to"],
    script: `${lookUp("Baker's oven")}
      const { assetParents } = await cumulocity.request({
        path: "/inventory/managedObjects/{id}", params: { id }, query: { withParents: true } });
      return assetParents.references.map(({ managedObject }) => managedObject.name).sort();`,
    truth: ({ managedObjects, below, named }) =>
      names([...managedObjects.values()].filter(({ id }) => below(id).includes(named("Baker's oven").id))),
  },
  {
    task: "Machines behind Gateway 001",
    searches: ["child devices of a gateway"],
    script: `${lookUp("Gateway 001")}
      const children = await cumulocity.paginate({
        path: "/inventory/managedObjects/{id}/childDevices", params: { id } }).toArray();
      return children.map(({ managedObject }) => managedObject.name).sort();`,
    truth: ({ hierarchy, named, nameOf }) =>
      hierarchy.childrenOf(named("Gateway 001").id, "childDevices").map(nameOf).sort(),
  },
  {
    task: "Number of devices, for a user with one site",
    searches: ["count my devices"],
    account: "siteUser",
    script:
      `return (await cumulocity.paginate({ ${OBJECTS}, query: { fragmentType: "c8y_IsDevice" } }).toArray()).length;`,
    truth: ({ devicesIn, siteUsersSite }) => devicesIn(siteUsersSite).length,
  },
  {
    task: "Production lines of the Porto plant in DTM",
    searches: ["sub-assets of an asset"],
    script: `${lookUp("Porto plant", "query")}
      const lines = await cumulocity.paginate({
        path: "/service/dtm/assets/{assetId}/subAssets", params: { assetId: id } }).toArray();
      return lines.map((line) => line.name).sort();`,
    truth: ({ hierarchy, named, nameOf }) =>
      hierarchy.childrenOf(named("Porto plant").id, "childAssets").map(nameOf).sort(),
  },
  {
    task: "Who the administrators are",
    searches: ["list users"],
    script: `const { name: tenantId } = await cumulocity.request({ path: "/tenant/currentTenant" });
      const users = await cumulocity.paginate({ path: "/user/{tenantId}/users", params: { tenantId } }).toArray();
      return users.filter(({ groups }) => groups.references.some(({ group }) => group.name === "admins"))
        .map((user) => user.userName).sort();`,
    truth: ({ users, groups }) =>
      [...users.values()].filter((user) => user.groups.includes(groups.find(({ name }) => name === "admins")!.id))
        .map(({ userName }) => userName).sort(),
  },
  {
    task: "How many days data is kept",
    searches: ["how long is data kept"],
    script: `const rules = await cumulocity.paginate({ path: "/retention/retentions" }).toArray();
      return rules.map(({ dataType, maximumAge }) => ({ dataType, maximumAge }));`,
    truth: ({ retentionRules }) => retentionRules.map(({ dataType, maximumAge }) => ({ dataType, maximumAge })),
  },
  {
    task: "Rename Conveyor 005",
    searches: ["rename a device"],
    script: `${lookUp("Conveyor 005")}
      await cumulocity.request({
        method: "PUT", path: "/inventory/managedObjects/{id}", params: { id }, body: { name: "Packing belt" } });`,
    truth: ({ devices }) => devices.map(({ name }) => name === "Conveyor 005" ? "Packing belt" : name),
    outcome: ({ devices }) => devices.map(({ name }) => name),
  },
];
