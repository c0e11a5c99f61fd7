/** `deno task package`: one zip for each core snapshot, to upload to Cumulocity as a microservice. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Command, Option } from "commander";
import { strToU8, zipSync } from "fflate";
import { VERSION } from "../src/core/version.ts";
import { manifestFor, SERVICE_NAME } from "../src/platforms/cumulocity/microservice/manifest.ts";
import { classicArchive } from "./image_archive.ts";
import { prepareRelease, releaseName, specOption } from "./release.ts";
import { finishRelease, OUT, run, scratchFolder, task } from "./tools.ts";

const ENGINES = {
  docker: {
    build: ["build"],
    save: (tag: string) => ["save", "--output", "image.tar", tag],
  },
  buildah: {
    build: ["bud", "--format", "docker"],
    save: (tag: string) => ["push", tag, "docker-archive:image.tar"],
  },
};

type Engine = keyof typeof ENGINES;

async function findEngine(): Promise<Engine> {
  for (const engine of Object.keys(ENGINES) as Engine[]) {
    // Unlike `--version`, this fails where Docker's client has no engine behind it.
    if (await run(engine, ["info"]).then(() => true, () => false)) return engine;
  }
  throw new Error("Cannot build the image: neither `docker info` nor `buildah info` works. Start or install one");
}

async function writeZip(spec: string, engine: Engine, buildArgs: string[]): Promise<void> {
  using stage = scratchFolder();
  const { build, save } = ENGINES[engine];
  // Cumulocity refuses a different image under a version that it has, so each snapshot has a version of its own.
  const version = spec === "release" ? VERSION : `${VERSION}-core${spec}`;
  const tag = `${SERVICE_NAME}:${version}`;
  const values = [...buildArgs, `SPEC=${spec}`].flatMap((value) => ["--build-arg", value]);
  await run(engine, [...build, "--platform", "linux/amd64", ...values, "--tag", tag, "."], { stderr: "inherit" });
  await run(engine, save(tag), { cwd: stage.path });
  const name = `${releaseName(spec)}.zip`;
  const files = {
    "cumulocity.json": strToU8(JSON.stringify(manifestFor(version), null, 2)),
    "image.tar": await classicArchive(await readFile(join(stage.path, "image.tar")), tag),
  };
  await writeFile(join(OUT, name), zipSync(files, { level: 4 }));
  await finishRelease(name);
}

const options = new Command("deno task package").addOption(specOption())
  .addOption(new Option("--engine <name>", "default: the first that works").choices(Object.keys(ENGINES)))
  .option("--build-arg <NAME=VALUE...>", "for the Dockerfile, such as BASE_IMAGE or DENO_IMAGE", [])
  .parse().opts<{ spec: string[]; engine?: Engine; buildArg: string[] }>();

await task(async () => {
  await prepareRelease(options.spec);
  const engine = options.engine ?? await findEngine();
  for (const spec of options.spec) await writeZip(spec, engine, options.buildArg);
});
