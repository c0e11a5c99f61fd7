/** What `mc8yp demo` shows of each simulated platform. */

/** Calls a tool, shows it under a title, and gives the result's first text. Throws when the tool fails, unless it `halts`. */
type Step = (title: string, tool: string, input: Record<string, string>, ends?: "halts") => Promise<string>;
export type Tour = (step: Step) => Promise<void>;

const OVEN = `const q = cumulocity.filter\`name eq \${"Baker's oven"}\`;
const [oven] = await cumulocity.paginate({ path: "/inventory/managedObjects", query: { q } }).toArray();`;

const cumulocity: Tour = async (step) => {
  await step("The agent looks up how to do something", "query", { search: "active alarms" });
  await step("It counts across all pages in the sandbox, and only the answer comes back", "execute", {
    code: `const counts = {};
for await (const alarm of cumulocity.paginate({ path: "/alarm/alarms", query: { status: "ACTIVE" } })) {
  counts[alarm.severity] = (counts[alarm.severity] ?? 0) + 1;
}
return counts;`,
  });
  const applied = await step("A write is held as a plan until a person approves it", "execute", {
    code: `${OVEN}
const body = { name: "Oven 1", c8y_Notes: "Relined in January" };
await cumulocity.request({ method: "PUT", path: "/inventory/managedObjects/{id}", params: { id: oven.id }, body });`,
  });
  await step("Undo makes the inverse plan", "execute", { code: `await cumulocity.undo("${/run_\w+/.exec(applied)}")` });
  await step("The oven is as it was", "execute", {
    code: `${OVEN}\nreturn { name: oven.name, notes: oven.c8y_Notes };`,
  });
  await step("A rollout tries new firmware on two pumps first. It is bad, so no other gets it", "execute", {
    code: `const q = "type eq 'factory_Pump' and c8y_Availability.status eq 'AVAILABLE'";
const devices = await cumulocity.paginate({ path: "/inventory/managedObjects", query: { q }, limit: 1000 }).toArray();
await cumulocity.rollout(devices, async ({ id: deviceId }) => {
  const c8y_Firmware = { name: "pump-firmware", version: "2.3.0-beta", url: "https://example.com/2.3.0-beta.bin" };
  await cumulocity.request({ method: "POST", path: "/devicecontrol/operations", body: { deviceId, c8y_Firmware } });
}, { waves: [2, "25%"], soak: "10m", haltOnAlarm: "MAJOR" });`,
  }, "halts");
};

const PUMP = `const list = (path, body) => dc3.paginate({ method: "POST", path: "/api/v3" + path, body }).toArray();
const [pump] = await list("/manager/device/list", { deviceName: "Pump-01" });
const [point] = await list("/manager/point/list", { deviceId: pump.id, pointName: "SpeedSetpoint" });
const target = { deviceId: pump.id, pointId: point.id };`;

const dc3: Tour = async (step) => {
  await step("The agent looks up how to do something", "query", { search: "latest point values of a device" });
  await step("It joins a workshop's devices with their states, and only the answer comes back", "execute", {
    code: `const list = (path, body) => dc3.paginate({ method: "POST", path: "/api/v3" + path, body }).toArray();
const [workshop] = await list("/manager/group/list", { groupName: "Assembly" });
const devices = await list("/manager/device/list", { groupId: workshop.id });
const status = {};
for (let current = 1;; current++) {
  const body = { page: { current, size: 100 } };
  const page = await dc3.request({ method: "POST", path: "/api/v3/data/device/status/list", body });
  if (Object.keys(page).length === 0) break;
  Object.assign(status, page);
}
return { online: devices.filter(({ id }) => status[id] === "online").map((device) => device.deviceName) };`,
  });
  await step("Writing a point is held until a person approves it, and its outcome is reported", "execute", {
    code: `${PUMP}
await dc3.request({ method: "POST", path: "/api/v3/data/point_command/write", body: { ...target, value: "1200" } });`,
  });
  await step("The point's history shows the new value", "execute", {
    code: `${PUMP}
const history = await list("/data/point_value/list", { ...target, rangeHours: 1 });
return history.slice(0, 3).map(({ createTime, numValue }) => ({ createTime, [point.unit]: numValue }));`,
  });
};

export const TOURS: Record<string, Tour | undefined> = { cumulocity, dc3 };
