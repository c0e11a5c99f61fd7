import type { Guest } from "./runtime.ts";

/** The globals that the server answers. */
export function installHelpers(guest: Guest): void {
  for (const name of ["search", "describe", "docs", "result", "refreshServices"]) {
    guest.define({ [name]: (input: unknown) => guest.ask(name, input) });
  }
  guest.define({ chart: (input: unknown) => guest.ask("chart", JSON.parse(guest.toJson(input, 2 ** 25) ?? "null")) });
}
