import { leaveOut, type PlanDetail } from "../../../plans/mod.ts";

/** How the person is looking at a plan. It is all in the address, so a reload or a second tab changes nothing. */
export class View {
  readonly search: string;
  readonly page: number;
  /** The number of the finding whose steps are listed. */
  readonly finding: number;
  readonly choices: string[];
  /** By these choices, or by the approver. */
  readonly out: ReturnType<typeof leaveOut>;

  /** `mayChoose` is set while steps can be left out. */
  constructor(
    readonly address: string,
    readonly query: URLSearchParams,
    plan: PlanDetail,
    readonly mayChoose: boolean,
  ) {
    const numberIn = (name: string): number => Number(/^\d{1,9}$/.exec(query.get(name) ?? "")?.[0] ?? 0);
    this.search = query.get("q")?.trim() ?? "";
    this.page = numberIn("page") || 1;
    this.finding = numberIn("finding");
    this.choices = mayChoose ? query.getAll("out") : [];
    const numbers = new Set(plan.decisions.find(({ decision }) => decision === "approve")?.steps);
    this.out = numbers.size
      ? { left: [], numbers, kept: plan.steps.filter(({ number }) => !numbers.has(number)) }
      : leaveOut(plan.steps, this.choices);
  }

  /** The list of steps, under other filters. */
  steps(filters: { q?: string; finding?: number; page?: number } = {}): string {
    return this.#link(filters, this.choices, "steps");
  }

  toPage(page: number): string {
    return this.steps({ q: this.search, finding: this.finding, page });
  }

  /** The same view with these choices made, or taken back where they all have been. */
  toggle(choices: string[], anchor: string): string {
    const next = choices.every((choice) => this.choices.includes(choice))
      ? this.choices.filter((choice) => !choices.includes(choice))
      : [...this.choices, ...choices];
    return this.#link({ q: this.search, finding: this.finding, page: this.page > 1 ? this.page : 0 }, next, anchor);
  }

  #link(filters: Record<string, string | number | undefined>, choices: string[], anchor: string): string {
    const given = Object.entries(filters).flatMap(([name, value]) => value ? [[name, String(value)]] : []);
    const query = new URLSearchParams([...given, ...choices.map((choice) => ["out", choice])]);
    // Any query opens the list of steps.
    return `${this.address}?${query.size ? query : "page=1"}#${anchor}`;
  }
}
