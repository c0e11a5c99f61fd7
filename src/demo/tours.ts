/** What `mc8yp demo` shows of each simulated platform. */

/** Calls a tool, shows it under a title, and gives the result's first text. Throws when the tool fails. */
type Step = (title: string, tool: string, input: Record<string, string>) => Promise<string>;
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
};

export const TOURS: Record<string, Tour | undefined> = { cumulocity };
