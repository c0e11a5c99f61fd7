/** The reasons for holding a write that lie in its run, and not in the policy. */
import { counted, oneLine } from "../../core/mod.ts";
import type { Verdict } from "./verdict.ts";

/** What a run has been up to when it asks for a write. */
interface RunState {
  dryRun: boolean;
  hasHeld: boolean;
  /** A filter that a read lost, and so gave more than the script meant to act on. */
  lostFilter?: string;
  /** Enabled medium-risk writes so far. */
  unasked: number;
}

interface Hold {
  /** Completes "it is held when". */
  when(allowance: number): string;
  /** Whether it can concern a write that the policy would send. */
  concerns?(verdict: Verdict): boolean;
  applies(run: RunState, allowance: number): boolean;
  /** What the agent is told, where it could not know. */
  notice?(run: RunState, allowance: number): string;
}

const HOLDS: Hold[] = [
  { when: () => "the run is a dry run", applies: (run) => run.dryRun },
  { when: () => "an earlier write of the run is held", applies: (run) => run.hasHeld },
  {
    when: () => "it follows a read that lost an empty or undefined filter",
    applies: (run) => run.lostFilter !== undefined,
    notice: (run) => `The writes are held, since they follow a read that lost its filter "${oneLine(run.lostFilter!)}"`,
  },
  {
    when: (allowance) => `the run has sent ${counted(allowance, "medium-risk write")} unasked (--max-unasked-writes)`,
    concerns: (verdict) => verdict.enabled === true,
    applies: (run, allowance) => run.unasked >= allowance,
    notice: (_run, allowance) =>
      `A run sends ${counted(allowance, "medium-risk write")} unasked (--max-unasked-writes); the rest are held`,
  },
];

const holdsFor = (verdict: Verdict): Hold[] =>
  verdict.action === "send" && verdict.risk !== "low" ? HOLDS.filter((hold) => hold.concerns?.(verdict) ?? true) : [];

/** When a run would hold a write that the policy lets through. */
export function possibleHolds(verdict: Verdict, allowance: number): string[] {
  return holdsFor(verdict).map((hold) => hold.when(allowance));
}

export class RunHolds {
  readonly #run: RunState;

  constructor(dryRun: boolean, readonly allowance: number) {
    this.#run = { dryRun, hasHeld: false, unasked: 0 };
  }

  /** The verdict on the run's next request, given the policy's. `lostFilter` is one that this request lost. */
  judge(given: Verdict, lostFilter?: string): { verdict: Verdict; notice?: string } {
    const run = this.#run;
    const hold = holdsFor(given).find(({ applies }) => applies(run, this.allowance));
    const verdict: Verdict = hold ? { action: "hold", risk: given.risk, rule: hold.when(this.allowance) } : given;
    run.lostFilter ??= lostFilter;
    run.hasHeld ||= verdict.action === "hold";
    if (verdict.enabled) run.unasked++;
    return { verdict, notice: hold?.notice?.(run, this.allowance) };
  }
}
