import assert from "node:assert/strict";
import { JOBS, openWorkplace } from "../bench/jobs.ts";

/** What an agent cannot guess: paths, fragments, and the query language's functions. */
const PLATFORM_NAMES = /(?<=path: ")[^"]+|c8y_\w+|isinhierarchyof/g;

Deno.test("operators' jobs get the fleet's true answers, from what the tools teach", async (t) => {
  await using workplace = await openWorkplace(60);
  for (const job of JOBS) {
    await t.step(job.task, async () => {
      const { taught, script } = await workplace.solve(job);
      const untaught = (script.match(PLATFORM_NAMES) ?? []).filter((name) => !`${job.task} ${taught}`.includes(name));
      assert.deepEqual(untaught, []);
    });
  }
  await t.step("a wrong answer fails the job", async () => {
    await assert.rejects(workplace.solve({ ...JOBS[0], script: 'return ["Pump 002"]' }), /gave a wrong answer/);
  });
});
