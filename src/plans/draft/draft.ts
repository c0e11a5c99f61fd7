import {
  type ApiRequest,
  type ApiResponse,
  Failure,
  type JsonObject,
  oneLine,
  standInMaker,
  standInsIn,
  textStandInFor,
} from "../../core/mod.ts";
import { type Admission, type Gate, valueCount } from "../../gate/mod.ts";
import type { HeldWrite } from "../review/review.ts";
import { WriteIndex } from "../review/write_index.ts";
import { StandInNumbers } from "./stand_in_numbers.ts";

/** What a JSON value counts for beside its text, since the review holds it parsed. */
const CHARS_PER_VALUE = 50;

const describe = ({ method, path }: ApiRequest): string => `${method} ${oneLine(path)}`;

/** The writes that a run has held so far, and the conditions of its script that a plan must not drop in silence. */
export class Draft {
  readonly held: HeldWrite[] = [];
  /** For the approver, by topic. */
  readonly warnings = new Map<string, string>();
  readonly numbers = new StandInNumbers();
  hasReadAfterHolding = false;
  /** Set once the script has done what no plan can keep. It then makes none, even if the script catches this. */
  refusal?: Failure;
  readonly #gate: Gate;
  readonly #standIns = new Set<string>();
  readonly #writes: WriteIndex;
  readonly #commands: WriteIndex;
  #standInFor?: (step: number) => string;
  #chars = 0;
  /** Since the last held write. */
  #since: { waitMs: number; read?: ApiRequest; oldRead?: ApiRequest; commandRead?: ApiRequest } = { waitMs: 0 };

  constructor(gate: Gate) {
    this.#gate = gate;
    this.#writes = new WriteIndex(gate.context.platform);
    this.#commands = new WriteIndex(gate.context.platform);
  }

  noteWait(waitMs: number): void {
    if (this.held.length) this.#since.waitMs += waitMs;
  }

  /** Returns whether the read shows a state that the held writes would have changed. */
  noteRead(read: ApiRequest): boolean {
    if (this.held.length === 0) return false;
    this.hasReadAfterHolding = true;
    const since = this.#since;
    if (since.waitMs) since.read = read;
    if (!this.#writes.affects(read)) return false;
    since.oldRead = read;
    if (this.#commands.affects(read)) since.commandRead = read;
    return true;
  }

  /** Adds the write, and returns the answer that the script gets in its place. */
  hold(admission: Admission, more: { basis?: JsonObject; undoes?: HeldWrite["undoes"] }): ApiResponse {
    const { request, operation } = admission;
    const { platform, limits } = this.#gate.context;
    const values = request.body?.kind === "json" ? valueCount(request.body.text) : 0;
    if ((this.#chars += JSON.stringify(request).length + values * CHARS_PER_VALUE) > limits.responseBytes / 2) {
      const megabytes = limits.responseBytes / 2 / 2 ** 20;
      throw new Failure("LIMIT", `A plan may hold at most ${megabytes} MB of requests (half of --max-response-mb)`);
    }
    const waitMs = this.#takeConditions() || undefined;
    const standIn = (this.#standInFor ??= standInMaker())(this.held.length + 1);
    const { status, body } = platform.writes.standIn(request, standIn, operation);
    this.held.push({ admission, standIn, waitMs, ...more });
    for (const each of [standIn, ...standInsIn(body)]) this.#standIns.add(textStandInFor(each));
    this.#writes.add(admission);
    if (platform.writes.isCommand?.(request)) this.#commands.add(admission);
    this.#gate.note(admission, "held");
    return {
      status,
      headers: new Headers(body === undefined ? {} : { "content-type": "application/json" }),
      body: new TextEncoder().encode(this.numbers.give(JSON.stringify(body) ?? "")),
    };
  }

  /** Only a later write of the same run can use a stand-in id. Throws `INVALID`. */
  checkStandIns({ request, verdict }: Admission): void {
    const id = standInsIn(request).find((id) => verdict.risk === "low" || !this.#standIns.has(textStandInFor(id)));
    if (!id) return;
    throw new Failure(
      "INVALID",
      `Nothing was sent: "${id}" stands in for the id of something that a held write has not created yet. ` +
        "apply waits for devices and reports what they say; or read it in a new run, with the real id that apply reports",
    );
  }

  /** Keeps, refuses or shows what the script did between its last write and this one. Returns the wait to keep. */
  #takeConditions(): number {
    const { waitMs, read, oldRead, commandRead } = this.#since;
    if (commandRead && waitMs) {
      throw this.refusal = new Failure(
        "INVALID",
        `No plan was made: the script waits, reads ${describe(commandRead)} and then writes more. Its commands are ` +
          "held, so that read cannot show how they went, and the plan would send the rest whatever happened. " +
          "Send the first commands in a script of their own",
      );
    }
    const doubtful = oldRead ?? read;
    if (doubtful && !this.warnings.has("read")) {
      const step = this.held.length + 1;
      this.warnings.set(
        "read",
        `Before step ${step} the script read ${
          describe(doubtful)
        }, when the steps before it had not been sent. If it chose what follows by that answer, the plan does not ask again.`,
      );
    }
    this.#since = { waitMs: 0 };
    return Math.round(waitMs);
  }
}
