/** The reasons for holding a write that lie in its run, and not in the policy. */
import { counted, oneLine } from "../../core/mod.ts";
import type { Limits } from "../limits.ts";
import type { Verdict } from "./verdict.ts";

/** What a run has been up to when it asks for a write. */
interface RunState {
  dryRun: boolean;
  hasHeld: boolean;
  /** A filter that a read lost, and so gave more than the script meant to act on. */
  lostFilter?: string;
  /** Enabled medium-risk writes so far. */
  unasked: number;
  isOverBudget?: boolean;
}

interface Hold {
  /** Completes "it is held when". */
  when(limits: Limits): string;
  /** Whether it can concern a write that the policy would send. */
  concerns?(verdict: Verdict): boolean;
  applies(run: RunState, limits: Limits): boolean;
  /** What the agent is told, where it could not know. */
  notice?(run: RunState, limits: Limits): string;
}

export const overBudget = ({ unaskedPerHour }: Limits): string =>
  `A user sends ${
    counted(unaskedPerHour, "medium-risk write")
  } unasked in an hour (--max-unasked-per-hour); more are held`;

const HOLDS: Hold[] = [
  { when: () => "the run is a dry run", applies: (run) => run.dryRun },
  { when: () => "an earlier write of the run is held", applies: (run) => run.hasHeld },
  {
    when: () => "it follows a read that lost an empty or undefined filter",
    applies: (run) => run.lostFilter !== undefined,
    notice: (run) => `The writes are held, since they follow a read that lost its filter "${oneLine(run.lostFilter!)}"`,
  },
  {
    when: ({ unaskedWrites }) =>
      `the run has sent ${counted(unaskedWrites, "medium-risk write")} unasked (--max-unasked-writes)`,
    concerns: (verdict) => verdict.enabled === true,
    applies: (run, { unaskedWrites }) => run.unasked >= unaskedWrites,
    notice: (_run, { unaskedWrites }) =>
      `A run sends ${counted(unaskedWrites, "medium-risk write")} unasked (--max-unasked-writes); the rest are held`,
  },
  {
    when: ({ unaskedPerHour }) =>
      `its user has sent ${
        counted(unaskedPerHour, "medium-risk write")
      } unasked within an hour (--max-unasked-per-hour)`,
    concerns: (verdict) => verdict.enabled === true,
    applies: (run) => run.isOverBudget === true,
    notice: (_run, limits) => overBudget(limits),
  },
];

const holdsFor = (verdict: Verdict): Hold[] =>
  verdict.action === "send" && verdict.risk !== "low" ? HOLDS.filter((hold) => hold.concerns?.(verdict) ?? true) : [];

/** When a run would hold a write that the policy lets through. */
export function possibleHolds(verdict: Verdict, limits: Limits): string[] {
  return holdsFor(verdict).map((hold) => hold.when(limits));
}

export class RunHolds {
  readonly #run: RunState;

  constructor(dryRun: boolean, readonly limits: Limits) {
    this.#run = { dryRun, hasHeld: false, unasked: 0 };
  }

  /** Takes the next write out of the hour's budget, if it would be sent unasked. */
  async charge(given: Verdict, spend: () => Promise<boolean>): Promise<void> {
    if (!given.enabled || holdsFor(given).some(({ applies }) => applies(this.#run, this.limits))) return;
    this.#run.isOverBudget = !await spend();
  }

  /** The verdict on the run's next request, given the policy's. `lostFilter` is one that this request lost. */
  judge(given: Verdict, lostFilter?: string): { verdict: Verdict; notice?: string } {
    const run = this.#run;
    const hold = holdsFor(given).find(({ applies }) => applies(run, this.limits));
    const verdict: Verdict = hold ? { action: "hold", risk: given.risk, rule: hold.when(this.limits) } : given;
    run.lostFilter ??= lostFilter;
    run.hasHeld ||= verdict.action === "hold";
    if (verdict.enabled) run.unasked++;
    return { verdict, notice: hold?.notice?.(run, this.limits) };
  }
}
