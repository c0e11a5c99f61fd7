/** The activity page over a million records, and other people's calls while those are trimmed. */
import { setTimeout as delay } from "node:timers/promises";
import { sql } from "kysely";
import { settleOutcomes } from "../src/audit/mod.ts";
import { ownerColumns, setRetention, Store } from "../src/store/mod.ts";
import { DAY_MS, deviceName, fillAudit } from "./activity_records.ts";
import { type BenchTenant, BUNDLE, expect, median, ms, printTable, type Program, support } from "./rig.ts";
import { tenantProcess, timed } from "./rig.ts";

const ROUNDS = 5;
const ARGS = ["--allow-writes", "--approver-role", "admins", "--max-unasked-per-hour", "1000000"];

type Figures = Map<string, string>;

/** Each page's address, and what it must show. */
function pagesOf(fleetRun: string): [name: string, address: string, shows: RegExp][] {
  const day = new Date(Date.now() - 40 * DAY_MS).toISOString().slice(0, 10);
  return [
    ["The newest runs", "", /Older/],
    ["A page 80 days back", `?before=${Date.now() - 80 * DAY_MS}-run_0`, /Older/],
    ["One day", `?from=${day}&to=${day}`, RegExp(day)],
    ["One person", "?user=Person7", /person7 in/],
    ["A part of a client's name", "?client=claude", /in claude-code/],
    ["A device by name", `?device=${deviceName(77)}`, /× 10,000/],
    ["Only changes", "?show=change", /sent unasked/],
    ["A rare outcome", "?outcome=rejected", /Restart device × 3/],
    ["Changes to a device that half of all calls read", "?device=90&show=change", /No run matches/],
    ["A person and a client that never met", "?user=admin&client=cron", /No run matches/],
    ["A run of 10,000 writes, last page", `/${fleetRun}?page=100`, RegExp(deviceName(10_000))],
    ["A CSV of one device", `/export.csv?user=admin&device=${deviceName(77)}`, /interval,60,30/],
    ["A CSV of all changes", "/export.csv?show=change", /interval,60,30/],
  ];
}

/** Calls one after another until `work` ends, and gives how long each took. */
async function meanwhile(work: Promise<unknown>, call: () => Promise<Response>): Promise<number[]> {
  let isOver = false;
  work.finally(() => isOver = true).catch(() => {});
  const times = [];
  for (; !isOver; await delay(20)) {
    times.push(
      await timed(async () => {
        const response = await call();
        const text = await response.text();
        expect(response.status === 200, text);
      }),
    );
  }
  await work;
  return times.sort((a, b) => a - b);
}

async function timePages(server: Program, tenant: BenchTenant, fleetRun: string, figures: Figures): Promise<void> {
  const person = await (await support("oauth")).signedIn(server.url, tenant.accounts.admin);
  const headers = { cookie: person.cookie() };
  async function openAll(): Promise<void> {
    for (const [name, address, shows] of pagesOf(fleetRun)) {
      const times = [];
      for (let round = 0; round < (address.includes("csv") ? 1 : ROUNDS); round++) {
        let text = "";
        times.push(
          await timed(async () => text = await (await fetch(`${server.url}/activity${address}`, { headers })).text()),
        );
        expect(shows.test(text), `${name}: ${text.slice(-900)}`);
      }
      figures.set(name, ms(median(times)));
    }
  }
  const waits = await meanwhile(openAll(), () => fetch(`${server.url}/health`));
  figures.set("The longest that anyone else waited meanwhile", ms(waits.at(-1)!));
}

/** A read and a write through each server, while `work` lasts. Any that is refused stops the benchmark. */
async function traffic(
  servers: Program[],
  { headers, deviceIds }: BenchTenant,
  work: Promise<unknown>,
): Promise<string> {
  const put = { method: "PUT", headers: { ...headers, "content-type": "application/json" } };
  const times = await Promise.all(servers.flatMap(({ url }, index) => {
    const address = `${url}/api/inventory/managedObjects/${deviceIds[index]}`;
    return [
      meanwhile(work, () => fetch(address, { headers })),
      meanwhile(work, () => fetch(address, { ...put, body: JSON.stringify({ note: crypto.randomUUID() }) })),
    ];
  }));
  const all = times.flat().sort((a, b) => a - b);
  return [median(all), all[Math.floor(0.99 * all.length)]!, all.at(-1)!].map(ms).join(", ");
}

async function measure(tenant: BenchTenant, count: number, figures: Figures, databaseUrl?: string): Promise<void> {
  const { scratch, startServer, cli } = await support("program");
  using folder = scratch();
  const env = { ...BUNDLE.options.env, MC8YP_DATABASE_URL: databaseUrl };
  const options = { ...BUNDLE.options, tenant, home: folder.path, args: ARGS, env };
  await using store = new Store({ home: folder.path, databaseUrl });
  const fleetRun = await fillAudit(store, tenant, count);
  await settleOutcomes(store);
  // PostgreSQL does this by itself as records come in.
  if (databaseUrl) await store.use(({ db }) => sql`analyze`.execute(db));

  await using other: Program = await startServer(options);
  await timePages(other, tenant, fleetRun, figures);
  const audit = async (): Promise<void> => {
    const { stdout } = await cli(["audit", "--device", "977", "--changes"], options);
    expect(stdout.includes(fleetRun), stdout);
  };
  figures.set("`mc8yp audit --device ID --changes`, with its start", ms(await timed(audit)));

  // A server first trims two seconds after its start, so only the one that starts now does.
  await traffic([other], tenant, delay(2000));
  figures.set(
    "Reads and writes, with no trimming: median, 99%, longest",
    await traffic([other], tenant, delay(20_000)),
  );
  await setRetention(store, 1, { mayShorten: true });
  await using trimmer: Program = await startServer(options);
  await traffic([trimmer], tenant, delay(1000));
  async function trimmed(): Promise<void> {
    const { tenant: own } = ownerColumns({ ...tenant, user: "" });
    for (const table of ["calls", "call_devices", "writes", "steps"] as const) {
      const old = sql`select at from ${sql.table(table)} where at < ${Date.now() - DAY_MS}
        ${table === "calls" ? sql`and tenant = ${own}` : sql``} order by at desc limit 1`;
      while ((await store.use(({ db }) => old.execute(db))).rows.length) await delay(1000);
    }
  }
  const start = performance.now();
  figures.set("The same through two servers while one trims", await traffic([other, trimmer], tenant, trimmed()));
  figures.set("Trimming all of it", `${Math.round((performance.now() - start) / 1000)} s`);
}

/** PostgreSQL is the server at `MC8YP_TEST_POSTGRES_URL`. */
export async function reportActivity(count: number, engine: "SQLite" | "PostgreSQL"): Promise<void> {
  await using tenant = await tenantProcess({ devices: 10 });
  await using database = engine === "SQLite" ? undefined : await (await support("postgres")).freshDatabase();
  const figures: Figures = new Map();
  try {
    await measure(tenant, count, figures, database?.url);
  } finally {
    printTable(`Activity: ${count.toLocaleString("en")} records`, [["Work", engine], ...figures]);
  }
}
