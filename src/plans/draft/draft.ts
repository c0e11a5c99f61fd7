import { type ApiResponse, Failure, standInMaker, standInsIn } from "../../core/mod.ts";
import { type Admission, type Gate, valueCount } from "../../gate/mod.ts";
import type { Undone } from "../plan.ts";
import { WriteIndex } from "../review/write_index.ts";

/** What a JSON value counts for beside its text, since the review holds it parsed. */
const CHARS_PER_VALUE = 50;

export interface HeldWrite {
  undoes?: Undone;
  admission: Admission;
  standIn: string;
}

/** The writes that a run has held so far. */
export class Draft {
  readonly held: HeldWrite[] = [];
  readonly #gate: Gate;
  readonly #standIns = new Set<string>();
  readonly index: WriteIndex;
  #standInFor?: (step: number) => string;
  #chars = 0;

  constructor(gate: Gate) {
    this.#gate = gate;
    this.index = new WriteIndex(gate.context.platform);
  }

  /** Adds the write, and returns the answer that the script gets in its place. */
  hold(admission: Admission, undoes?: Undone): ApiResponse {
    const { request, operation } = admission;
    const { platform, limits } = this.#gate.context;
    const values = request.body?.kind === "json" ? valueCount(request.body.text) : 0;
    if ((this.#chars += JSON.stringify(request).length + values * CHARS_PER_VALUE) > limits.responseBytes / 2) {
      const megabytes = limits.responseBytes / 2 / 2 ** 20;
      throw new Failure("LIMIT", `A plan may hold at most ${megabytes} MB of requests (half of --max-response-mb)`);
    }
    const standIn = (this.#standInFor ??= standInMaker())(this.held.length + 1);
    const { status, body } = platform.writes.standIn(request, standIn, operation);
    this.held.push({ admission, standIn, undoes });
    this.#standIns.add(standIn);
    this.index.add(admission);
    this.#gate.note(admission, "held");
    return {
      status,
      headers: new Headers(body === undefined ? {} : { "content-type": "application/json" }),
      body: new TextEncoder().encode(JSON.stringify(body)),
    };
  }

  /** Only a later write of the same run can use a stand-in id. Throws `INVALID`. */
  checkStandIns({ request, verdict }: Admission): void {
    const id = standInsIn(request).find((id) => verdict.risk === "low" || !this.#standIns.has(id));
    if (!id) return;
    throw new Failure(
      "INVALID",
      `Nothing was sent: "${id}" stands in for the id of something that a held write has not created yet. ` +
        "Read or poll it in a new run after the plan is applied, with the real id that apply reports",
    );
  }
}
