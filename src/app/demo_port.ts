import { join } from "node:path";

/**
 * Starts a simulated platform on the port that it had last time, if that is free. A login belongs to its platform's
 * address, so on another port every one would end.
 */
export async function onLastPort<Started extends { credential: { url: string } }>(
  home: string,
  start: (port?: number) => Promise<Started>,
): Promise<Started> {
  const file = join(home, "demo-port");
  const last = Number(await Deno.readTextFile(file).catch(() => ""));
  // Another demo may be running, and keeps its port for next time.
  if (last) return start(last).catch(() => start());
  const started = await start();
  await Deno.mkdir(home, { recursive: true, mode: 0o700 });
  await Deno.writeTextFile(file, new URL(started.credential.url).port);
  return started;
}
