import { daysAgo, type Fleet, type Job, lookUp, NOW, tally } from "./jobs_fleet.ts";

const range = (days: number) => `dateFrom: "${daysAgo(days)}", dateTo: "${NOW}"`;
const SERIES = 'path: "/measurement/measurements/series"';
const alarmStatuses = ({ alarms }: Fleet) => alarms.map(({ status }) => status);

export const HISTORY_JOBS: Job[] = [
  {
    task: "Open alarms per site",
    searches: ["list top-level groups", "count open alarms of a site"],
    script: `const sites = await cumulocity.paginate({ path: "/inventory/managedObjects",
        query: { fragmentType: "c8y_IsDeviceGroup", onlyRoots: true } }).toArray();
      return Object.fromEntries(await Promise.all(sites.map(async ({ id, name }) => [name, await cumulocity.request({
        path: "/alarm/alarms/count", query: { source: id, withSourceAssets: true, withSourceDevices: true, resolved: false } })])));`,
    truth: ({ sites, below, openAlarms }) =>
      Object.fromEntries(sites.map(({ id, name }) => {
        const members = new Set(below(id));
        return [name, openAlarms.filter(({ source }) => members.has(source.id)).length];
      })),
  },
  {
    task: "Number of active critical and major alarms",
    searches: ["count critical alarms"],
    script: `const count = (severity) =>
        cumulocity.request({ path: "/alarm/alarms/count", query: { status: "ACTIVE", severity } });
      return await count("CRITICAL") + await count("MAJOR");`,
    truth: ({ alarms }) =>
      alarms.filter(({ status, severity }) => status === "ACTIVE" && /CRITICAL|MAJOR/.test(severity)).length,
  },
  {
    task: "The five devices with the most alarms",
    searches: ["devices with the most alarms"],
    script: `const alarms = await cumulocity.paginate({ path: "/alarm/alarms" }).toArray();
      return [...Map.groupBy(alarms, (alarm) => alarm.source.name)].map(([name, all]) => ({ name, alarms: all.length }))
        .sort((a, b) => b.alarms - a.alarms || a.name.localeCompare(b.name)).slice(0, 5);`,
    truth: ({ alarms, nameOf }) =>
      Object.entries(tally(alarms, ({ source }) => nameOf(source.id)))
        .sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b)).slice(0, 5)
        .map(([name, alarms]) => ({ name, alarms })),
  },
  {
    task: "A week's peak temperature of Baker's oven",
    searches: ["peak temperature of a device last week"],
    script: `${lookUp("Baker's oven")}
      const { values } = await cumulocity.request({ ${SERIES},
        query: { source: id, series: ["c8y_Temperature.T"], ${range(7)}, aggregationType: "DAILY" } });
      return Math.max(...Object.values(values).map(([day]) => day.max));`,
    truth: ({ readings }) => Math.max(...readings("Baker's oven", "c8y_Temperature", "T", 7).map(({ value }) => value)),
  },
  {
    task: "Daily mean of c8y_Pressure.P on Pump 002",
    searches: ["average pressure per day"],
    script: `${lookUp("Pump 002")}
      const { values } = await cumulocity.request({ ${SERIES}, query: {
        source: id, series: ["c8y_Pressure.P"], ${range(3)}, aggregationInterval: "1d", aggregationFunction: "avg" } });
      return Object.fromEntries(Object.entries(values).map(([time, [day]]) => [time.slice(0, 10), day.avg.toFixed(2)]));`,
    truth: ({ readings }) =>
      Object.fromEntries(
        [...Map.groupBy(readings("Pump 002", "c8y_Pressure", "P", 3), ({ time }) => time.slice(0, 10))]
          .map(([day, all]) => [day, (all.reduce((sum, { value }) => sum + value, 0) / all.length).toFixed(2)]),
      ),
  },
  {
    task: "Latest temperature of Compressor 004",
    searches: ["latest reading of a sensor"],
    script: `${lookUp("Compressor 004")}
      const [latest] = await cumulocity.paginate({ path: "/measurement/measurements", limit: 1,
        query: { source: id, valueFragmentType: "c8y_Temperature", ${range(1)}, revert: true } }).toArray();
      return { time: latest.time, value: latest.c8y_Temperature.T.value };`,
    truth: ({ readings }) => readings("Compressor 004", "c8y_Temperature", "T", 1).at(-1),
  },
  {
    task: "What Pump 002 measures",
    searches: ["what does a device measure"],
    script: `${lookUp("Pump 002")}
      const answer = await cumulocity.request({ path: "/inventory/managedObjects/{id}/supportedSeries", params: { id } });
      return answer.c8y_SupportedSeries.sort();`,
    truth: ({ sensors, named }) =>
      sensors.filter(({ source }) => source === named("Pump 002").id)
        .map(({ signal }) => `${signal.fragment}.${signal.series}`).sort(),
  },
  {
    task: "Six hours of Pump 002's temperature as CSV",
    searches: ["export measurements as csv"],
    script: `${lookUp("Pump 002")}
      const rows = await cumulocity.paginate({ path: "/measurement/measurements",
        query: { source: id, valueFragmentType: "c8y_Temperature", ${range(0.25)}, revert: false } }).toArray();
      return ["time,value", ...rows.map((row) => row.time + "," + row.c8y_Temperature.T.value)].join("\\n");`,
    truth: ({ readings }) =>
      readings("Pump 002", "c8y_Temperature", "T", 0.25)
        .reduce((csv, { time, value }) => `${csv}\n${time},${value}`, "time,value"),
  },
  {
    task: "Chart of a week's hourly peak temperature",
    searches: ["plot temperature over time"],
    script: `${lookUp("Baker's oven")}
      const { values, series: [{ unit }] } = await cumulocity.request({ ${SERIES},
        query: { source: id, series: ["c8y_Temperature.T"], ${range(7)}, aggregationType: "HOURLY" } });
      const points = Object.entries(values).map(([time, [hour]]) => [time, hour.max]);
      await chart({ title: "Baker's oven", series: [{ name: "Peak", unit, points }] });
      return points.length;`,
    truth: ({ readings }) => {
      const hours = tally(readings("Baker's oven", "c8y_Temperature", "T", 7), ({ time }) => time.slice(0, 13));
      return { value: Object.keys(hours).length, images: 1 };
    },
    outcome: (_, { value, images }) => ({ value, images }),
  },
  {
    task: "Last week's events at the Hamburg plant, by type",
    searches: ["events of a group last week"],
    script: `${lookUp("Hamburg plant", "query")}
      const query = { source: id, withSourceAssets: true, withSourceDevices: true, ${range(7)} };
      const types = {};
      for await (const { type } of cumulocity.paginate({ path: "/event/events", query })) {
        types[type] = (types[type] ?? 0) + 1;
      }
      return types;`,
    truth({ events, below, named }) {
      const members = new Set(below(named("Hamburg plant").id));
      return tally(events.filter(({ source, time }) => members.has(source.id) && time >= daysAgo(7)), (it) => it.type);
    },
  },
  {
    task: "Failed operations and their reasons",
    searches: ["failed operations"],
    script: `const failed = await cumulocity.paginate({
        path: "/devicecontrol/operations", query: { status: "FAILED" } }).toArray();
      return failed.map(({ deviceId, failureReason }) => ({ deviceId, failureReason }));`,
    truth: ({ operations }) =>
      operations.filter(({ status }) => status === "FAILED")
        .map(({ deviceId, failureReason }) => ({ deviceId, failureReason })),
  },
  {
    task: "Devices with a work order in the tenant's own service",
    searches: ["maintenance work orders"],
    script: `const { workOrders } = await cumulocity.request({ path: "/service/maintenance/workOrders" });
      return workOrders.map((order) => order.deviceId);`,
    // The service opens an order for each of the first five maintenance alarms.
    truth: ({ alarms }) =>
      alarms.filter(({ type }) => type === "c8y_MaintenanceAlarm").slice(0, 5).map(({ source }) => source.id),
  },
  {
    task: "Acknowledge the active alarms of the Lyon plant",
    searches: ["acknowledge all alarms of a group"],
    script: `${lookUp("Lyon plant", "query")}
      await cumulocity.request({ method: "PUT", path: "/alarm/alarms",
        query: { source: id, withSourceAssets: true, withSourceDevices: true, status: "ACTIVE" }, body: { status: "ACKNOWLEDGED" } });`,
    truth({ alarms, below, named }) {
      const members = new Set(below(named("Lyon plant").id));
      return alarms.map(({ source, status }) =>
        status === "ACTIVE" && members.has(source.id) ? "ACKNOWLEDGED" : status
      );
    },
    outcome: alarmStatuses,
  },
  {
    task: "Restart Gateway 006",
    searches: ["reboot a gateway"],
    script: `${lookUp("Gateway 006")}
      await cumulocity.request({ method: "POST", path: "/devicecontrol/operations",
        body: { deviceId: id, description: "Restart", c8y_Restart: {} } });`,
    truth: ({ operations, named }) => [...operations.map(({ deviceId }) => deviceId), named("Gateway 006").id],
    outcome: ({ operations }) => operations.filter((it) => "c8y_Restart" in it).map(({ deviceId }) => deviceId),
  },
];
