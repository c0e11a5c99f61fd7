const LAUNCHER_VARIABLE = "MC8YP_LAUNCHER_PID";

/** Ends this program as SIGTERM does once the npm launcher has gone: one that is killed cannot pass that on. */
export function followLauncher(): void {
  const launcherPid = Number(Deno.env.get(LAUNCHER_VARIABLE));
  if (!launcherPid) return;
  // It is not the parent of the programs that this one starts.
  Deno.env.delete(LAUNCHER_VARIABLE);
  // On Windows the parent's id never changes, and Node's job object ends the child instead.
  const timer = setInterval(() => {
    if (Deno.ppid === launcherPid) return;
    clearInterval(timer);
    Deno.kill(Deno.pid, "SIGTERM");
  }, 500);
  Deno.unrefTimer(timer);
}
