/** `deno task bench [PART…]`, or `deno task bench --against URL`. Prints Markdown; the method is in docs/performance.md. */
import { cpus } from "node:os";
import { Argument, Command } from "commander";
import { normalizeUrl } from "../src/core/mod.ts";
import { commonCases, HEADING, reportLatency } from "./latency.ts";
import { reportLoad, throughput } from "./load.ts";
import { reportIdle, reportStart } from "./start.ts";
import { reportTeam } from "./team.ts";
import { httpPeer } from "./peer.ts";
import { BUNDLE, bundleAt, fillCaches, printTable, ROOT, tenantProcess } from "./rig.ts";
import { reportScale } from "./scale.ts";
import { reportSoak } from "./soak.ts";

const PARTS: Record<string, () => Promise<void>> = {
  latency: () => reportLatency(ways),
  start: () => reportStart(ways),
  idle: () => reportIdle(ways),
  load: () => reportLoad(ways, Number(flags.seconds)),
  team: () => reportTeam(ways, Number(flags.seconds)),
  scale: reportScale,
  jobs: async () => (await import("./jobs.ts")).reportJobs(),
  rollout: async () => (await import("./rollout.ts")).reportRollouts(),
  files: async () => (await import("./files.ts")).reportFiles(),
  activity: async () => (await import("./activity.ts")).reportActivity(Number(flags.records), "SQLite"),
  "activity-postgres": async () => (await import("./activity.ts")).reportActivity(Number(flags.records), "PostgreSQL"),
  search: async () => (await import("./search/accuracy.ts")).reportSearch(),
  "soak-rollouts": async () => (await import("./soak_rollouts.ts")).reportRolloutSoak(),
  soak: () => reportSoak(Number(flags.calls)),
};

const LONG = ["soak", "soak-rollouts", "activity", "activity-postgres"];

async function reportOther(address: string, port: number): Promise<void> {
  const url = normalizeUrl(address).replace(/(\/mcp)?$/, "/mcp");
  await using tenant = await tenantProcess({ devices: 2000, replay: true, port });
  const { user, password } = tenant.accounts.admin;
  console.log(
    `The server at ${url} must use the tenant ${tenant.url} (${tenant.tenantId}/${user}, password ${password}).`,
  );
  const [cases = []] = await commonCases([await httpPeer(url, tenant.headers, "legacy")], tenant, 100);
  printTable("Scripts", [[...HEADING, "16 clients"], [
    url,
    ...cases,
    `${(await throughput(url, tenant)).toFixed(1)} calls/s`,
  ]]);
}

const program = new Command("deno task bench")
  .addArgument(
    new Argument("[parts...]", "what to measure (default: all but soak and activity)").choices(Object.keys(PARTS)),
  )
  .option("--against <url>", "run the common cases on another running server")
  .option("--tenant-port <port>", "where the tenant for that server listens", "4100")
  .option("--beside <files...>", "other builds that take turns with this one, each as the path of its mc8yp.js")
  .option("--seconds <count>", "how long each load is measured", "4")
  .option("--calls <count>", "the length of the soak", "100000")
  .option("--records <count>", "the size of the audit for activity", "1000000")
  .parse();
const flags = program.opts();
const ways = [
  BUNDLE,
  bundleAt("Checkout", `${ROOT}/main.ts`),
  ...(flags.beside as string[] ?? []).map((main) => bundleAt(main, main)),
];

console.log(`${cpus().length} cores (${cpus()[0]?.model}), Deno ${Deno.version.deno}, ${Deno.build.os}`);
if (flags.against) await reportOther(flags.against, Number(flags.tenantPort));
else {
  if (!Deno.env.has("MC8YP_TEST_MAIN")) {
    const built = await new Deno.Command(Deno.execPath(), { args: ["task", "--quiet", "build"] }).spawn().status;
    if (!built.success) Deno.exit(1);
    Deno.env.set("MC8YP_TEST_MAIN", `${ROOT}/dist/mc8yp.js`);
  }
  await fillCaches(ways);
  for (const name of program.args.length ? program.args : Object.keys(PARTS).filter((name) => !LONG.includes(name))) {
    await PARTS[name]!();
  }
}
