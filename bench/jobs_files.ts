/** Jobs that take or give a file. What they save is read without the product's own reader. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { daysAgo, type Fleet, type Job, lookUp, NOW, tally } from "./jobs_fleet.ts";

const OBJECTS = 'path: "/inventory/managedObjects"';
const FIRMWARE = Uint8Array.from({ length: 9e6 }, (_, index) => index * index % 251);

function textCellsOf(path: string): string[][] {
  const xml = strFromU8(unzipSync(readFileSync(path))["xl/worksheets/sheet1.xml"]!);
  return xml.split("<row ").slice(1).map((row) => [...row.matchAll(/<t[^>]*>([^<]*)/g)].map(([, text]) => text!));
}

/** Twice as many as the fleet has, so 2,000 in the benchmark. */
const newDevices = ({ devices }: Fleet): [serial: string, name: string][] =>
  devices.flatMap((_, index) => [2 * index, 2 * index + 1]).map((n) => [String(n).padStart(8, "0"), `Zähler ${n}`]);

const livePumps = ({ devices }: Fleet) =>
  devices.filter(({ type, c8y_Availability }) => type === "factory_Pump" && c8y_Availability?.status === "AVAILABLE");

/** A gateway that answers, and that had an alarm in the last four weeks. */
const troubled = ({ devices, alarms }: Fleet) =>
  devices.find(({ id, c8y_SupportedLogs, c8y_Availability }) =>
    c8y_SupportedLogs && c8y_Availability?.status === "AVAILABLE" && alarms.some(({ source }) => source.id === id)
  )!;

export const FILE_JOBS: Job[] = [
  {
    task: "The inventory as XLSX, with each c8y_Hardware serial number and c8y_Firmware version",
    searches: ["list all devices"],
    script:
      `const devices = await cumulocity.paginate({ ${OBJECTS}, query: { fragmentType: "c8y_IsDevice" } }).toArray();
      await files.save("inventory.xlsx", devices.map(({ id, name, c8y_Hardware, c8y_Firmware }) =>
        ({ id, name, serial: c8y_Hardware.serialNumber, firmware: c8y_Firmware.version })));`,
    truth: ({ devices }) => [
      ["id", "name", "serial", "firmware"],
      ...devices.map(({ id, name, c8y_Hardware, c8y_Firmware }) => [
        id,
        name!.replaceAll("&", "&amp;"),
        (c8y_Hardware as { serialNumber: string }).serialNumber,
        c8y_Firmware!.version,
      ]),
    ],
    outcome: ({ folder }) => textCellsOf(join(folder, "inventory.xlsx")),
  },
  {
    task: "A day of raw measurements of the first 20 devices as CSV",
    searches: ["raw measurements of a device", "list all devices"],
    script: `async function* rows() {
        for (const { id: source, name } of await cumulocity.paginate({ ${OBJECTS},
          query: { fragmentType: "c8y_IsDevice" }, limit: 20 }).toArray()) {
          const query = { source, dateFrom: "${daysAgo(1)}", dateTo: "${NOW}" };
          for await (const { time, ...rest } of cumulocity.paginate({ path: "/measurement/measurements", query })) {
            for (const [fragment, all] of Object.entries(rest)) for (const [series, it] of Object.entries(all)) {
              if (it.value !== undefined) yield { name, time, series: fragment + "." + series, value: it.value };
            }
          }
        }
      }
      await files.save("day.csv", rows());`,
    truth: ({ devices, sensors, readings }) =>
      devices.slice(0, 20).flatMap(({ id, name }) =>
        sensors.filter(({ source }) => source === id).flatMap(({ signal: { fragment, series } }) =>
          readings(name!, fragment, series, 1).map(({ time, value }) =>
            `${name} ${time} ${fragment}.${series} ${value}`
          )
        )
      ).sort(),
    outcome: ({ folder }) =>
      (parse(readFileSync(join(folder, "day.csv")), { bom: true, from: 2 })).map((cells) => cells.join(" ")).sort(),
  },
  {
    task: "The errors in a gateway's log",
    searches: ["find a device by name"],
    recipe: "log",
    script: (fleet) =>
      `${lookUp(troubled(fleet).name!)}
      const c8y_LogfileRequest = { logFile: "agent", dateFrom: "${
        daysAgo(28)
      }", dateTo: "${NOW}", searchText: "", maximumLines: 5000 };
      await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId: id, c8y_LogfileRequest } });`,
    afterPlan: (plan) =>
      `const path = new URL(result("${plan}")[0].result.c8y_LogfileRequest.file).pathname;
      const { name } = await cumulocity.request({ path, saveAs: "agent.log" });
      return files.text(name).split("\\n").filter((line) => line.includes(" ERROR ")).sort();`,
    truth: (fleet) =>
      fleet.alarms.filter(({ source }) => source.id === troubled(fleet).id)
        .map(({ time, text }) => `${time} ERROR ${text}`).sort(),
  },
  {
    task: "pump-2.4.0.bin into the firmware repository, and onto every pump whose c8y_Availability is good",
    given: ({ folder }) => writeFileSync(join(folder, "pump-2.4.0.bin"), FIRMWARE),
    searches: [],
    recipe: "upload firmware",
    script: `const list = (query) => cumulocity.paginate({ ${OBJECTS}, query: { query } }).toArray();
      const [entry] = await list("type eq 'c8y_Firmware' and name eq 'pump-firmware'");
      const pumps = await list("type eq 'factory_Pump' and c8y_Availability.status eq 'AVAILABLE'");
      const post = (path, body) => cumulocity.request({ method: "POST", path, body });
      const { id } = await post("/inventory/binaries", { file: files.ref("pump-2.4.0.bin") });
      const image = { version: "2.4.0", url: new URL(entry.self).origin + "/inventory/binaries/" + id };
      await post("/inventory/managedObjects/" + entry.id + "/childAdditions", { type: "c8y_FirmwareBinary", c8y_Firmware: image });
      await cumulocity.rollout(pumps, (pump) =>
        post("/devicecontrol/operations", { deviceId: pump.id, c8y_Firmware: { name: entry.name, ...image } }), { waves: [2, "25%"] });`,
    afterPlan: (plan) => `return [...new Set(result("${plan}").map(({ status }) => status))]`,
    truth: (fleet) => ({
      value: ["done"],
      updated: livePumps(fleet).map(({ id }) => id),
      urls: 1,
      isListed: true,
      isIntact: true,
    }),
    outcome({ devices, files, named, hierarchy, managedObjects }, { value }) {
      const updated = devices.filter(({ c8y_Firmware }) => c8y_Firmware?.version === "2.4.0");
      const urls = new Set(updated.map(({ c8y_Firmware }) => c8y_Firmware!.url));
      const bytes = files.get(String([...urls][0]).split("/").at(-1)!)?.bytes;
      const versions = hierarchy.childrenOf(named("pump-firmware").id, "childAdditions");
      return {
        value,
        updated: updated.map(({ id }) => id),
        urls: urls.size,
        isListed: versions.some((id) => urls.has(managedObjects.get(id)!.c8y_Firmware?.url)),
        isIntact: bytes?.length === FIRMWARE.length && bytes.every((byte, index) => byte === FIRMWARE[index]),
      };
    },
  },
  {
    task: "Register the devices of a sheet that has one duplicate, by rollout",
    given(fleet) {
      const rows = newDevices(fleet).map((cells) => cells.join(";"));
      const lines = ["\uFEFFNew meters;", ";", "Serial;Name", ...rows.toSpliced(50, 0, ";", rows[7]!)];
      writeFileSync(join(fleet.folder, "new meters.csv"), lines.join("\r\n"));
    },
    searches: ["create a device", "give a device an external id"],
    script: `const bySerial = Map.groupBy(files.rows("new meters.csv"), (row) => row.Serial);
      await cumulocity.rollout([...bySerial.values()], async ([{ Serial, Name }]) => {
        const { id } = await cumulocity.request({ method: "POST", ${OBJECTS}, body: { name: Name, type: "meter", c8y_IsDevice: {} } });
        await cumulocity.request({ method: "POST", path: "/identity/globalIds/{id}/externalIds", params: { id },
          body: { type: "c8y_Serial", externalId: Serial } });
      }, { waves: [5] });
      return "repeated: " + [...bySerial].filter(([, rows]) => rows.length > 1).map(([serial]) => serial);`,
    truth: (fleet) => ({ repeated: "00000007", meters: newDevices(fleet).map((cells) => cells.join()).sort() }),
    outcome({ devices, externalIds }, { all }) {
      const serials = Map.groupBy(externalIds, ({ managedObjectId }) => managedObjectId);
      const meters = devices.filter(({ type }) => type === "meter")
        .map(({ id, name }) => `${serials.get(id)?.map(({ externalId }) => externalId)},${name}`);
      return { repeated: /repeated: (\S*)/.exec(all)?.[1], meters: meters.sort() };
    },
  },
  {
    task: "Last week's changes, with their approvers",
    searches: [],
    script: `const changes = {};
      for (const { writes } of history({ since: "7d", writes: true })) for (const { method, target, approver } of writes) {
        const key = method + " " + target.split("/")[1] + ", approved by " + approver;
        changes[key] = (changes[key] ?? 0) + 1;
      }
      return changes;`,
    truth: ({ writes }) =>
      tally(
        writes,
        ({ method, path, user }) => `${method} ${path.split("/")[1]}, approved by ${user} in test-client 1.0`,
      ),
  },
];
