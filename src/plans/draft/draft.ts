import { Buffer } from "node:buffer";
import {
  type ApiRequest,
  type ApiResponse,
  binariesIn,
  CREDENTIAL_MASK,
  Failure,
  keysOfStandIn,
  oneLine,
  replaceStandIns,
  standInInText,
  standInMaker,
  standInsIn,
  stepOfStandIn,
  textStandInFor,
} from "../../core/mod.ts";
import { type Admission, type Gate, valueCount } from "../../gate/mod.ts";
import { type Rollout, type RolloutOptions, waveSizes } from "../rollout/options.ts";
import type { HeldWrite } from "../review/review.ts";
import { WriteIndex } from "../review/write_index.ts";
import { StandInNumbers } from "./stand_in_numbers.ts";

/** What a JSON value counts for beside its text, since the review holds it parsed. */
const CHARS_PER_VALUE = 50;

const describe = ({ method, path }: ApiRequest): string => `${method} ${oneLine(path)}`;

/** What a script, or an item of its rollout, has done since its last held write. */
interface Since {
  waitMs: number;
  lastRead?: ApiRequest;
  /** One that came after a wait. */
  read?: ApiRequest;
  oldRead?: ApiRequest;
  commandRead?: ApiRequest;
}

/** The writes that a run has held so far, and the conditions of its script that a plan must not drop in silence. */
export class Draft {
  readonly held: HeldWrite[] = [];
  readonly rollouts: Rollout[] = [];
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
  /** Without the writes of the open rollout. */
  readonly #earlier: WriteIndex;
  /** Each with the number of writes that were held by then. */
  readonly #standInReads: [standIn: string, held: number][] = [];
  #standInFor?: (step: number) => string;
  #chars = 0;
  #since: Since = { waitMs: 0 };
  /** The rollout that is being rehearsed. `items` are those that have written, and `late` those that waited first. */
  #open?: { options: RolloutOptions; first: number; items: Map<number, Since>; late: Set<number> };

  constructor(gate: Gate) {
    this.#gate = gate;
    this.#writes = new WriteIndex(gate.context.platform);
    this.#commands = new WriteIndex(gate.context.platform);
    this.#earlier = new WriteIndex(gate.context.platform);
  }

  get isRehearsingRollout(): boolean {
    return this.#open !== undefined;
  }

  /** Whether the script has a condition that the plan does not keep. */
  get dropsCondition(): boolean {
    return ["read", "check", "wait", "stand-in"].some((topic) => this.warnings.has(topic));
  }

  beginRollout(options: RolloutOptions): void {
    if (this.#open) this.#refuse("a rollout began inside another, or beside it. Await one before the next");
    this.#open = { options, first: this.held.length + 1, items: new Map(), late: new Set() };
  }

  /** Returns the sizes of its waves. Items that wrote nothing are in none, so that a first wave tries something. */
  endRollout(isWhole: boolean): number[] {
    if (!this.#open) this.#refuse("no rollout had begun");
    const { options, first, items, late } = this.#open;
    this.#open = undefined;
    if (!isWhole) {
      this.refusal ??= new Failure("INVALID", "No plan was made: the work of a rollout's item threw an error");
    }
    if (!isWhole || items.size === 0) return [];
    for (const [item, since] of items) this.#takeEndOfItem(since, late.has(item));
    for (const { admission } of this.held.slice(first - 1)) this.#earlier.add(admission);
    const sizes = waveSizes(options, items.size);
    this.rollouts.push({
      ...options,
      first,
      last: this.held.length,
      sizes,
      waitMs: this.#takeConditions(this.#since, first),
    });
    this.#since = { waitMs: 0 };
    return sizes;
  }

  noteWait(waitMs: number, item?: number): void {
    const since = item ? this.#open?.items.get(item) : this.held.length && !this.#open && this.#since;
    if (since) since.waitMs += waitMs;
    else if (item && waitMs) this.#open?.late.add(item);
  }

  /** Returns whether the read shows a state that the held writes would have changed. */
  noteRead(read: ApiRequest, item?: number): boolean {
    if (this.held.length === 0) return false;
    this.hasReadAfterHolding = true;
    const isOld = this.#writes.affects(read);
    const own = item ? this.#open?.items.get(item) : undefined;
    // Before an item's first write, what it reads counts as read before the rollout.
    const since = own ?? this.#since;
    since.lastRead = read;
    if (since.waitMs) since.read = read;
    if (isOld && (own || !this.#open || this.#earlier.affects(read))) {
      since.oldRead = read;
      if (this.#commands.affects(read)) since.commandRead = read;
    }
    return isOld;
  }

  noteStandInRead(value: string): void {
    const standIn = textStandInFor(this.numbers.inText(value));
    if (this.#standIns.has(standIn)) this.#standInReads.push([standIn, this.held.length]);
  }

  /** Warns of a stand-in that was read more often than the writes and the script's value have it. */
  checkStandInReads(valueJson: string | undefined, logs: string[]): void {
    const logged = new Set(standInsIn(logs).map(textStandInFor));
    const reads = this.#standInReads.filter(([standIn, held]) => held < this.held.length || !logged.has(standIn));
    if (reads.length === 0) return;
    const passed = standInsIn([this.held.map(({ admission }) => admission.request), valueJson]);
    const uses = Map.groupBy(passed, textStandInFor);
    const [standIn, held = 0] = reads.find(([standIn]) => !uses.get(standIn)?.pop()) ?? [];
    if (!standIn) return;
    const field = oneLine(keysOfStandIn(standIn)?.join(".") || "id", 80);
    const read = `the script read "${field}" in the answer to step ${stepOfStandIn(standIn)}, which is not known yet`;
    this.warnings.set(
      "stand-in",
      held < this.held.length
        ? `Before step ${held + 1} ${read}. If it decided or computed with that, what follows rests on a made-up value.`
        : `After the last step ${read}. If it decided by that made-up value, the plan may lack steps.`,
    );
  }

  /** Adds the write, and returns the answer that the script gets in its place. */
  hold(admission: Admission, more: Pick<HeldWrite, "basis" | "undoes" | "item">): ApiResponse {
    const { request, operation } = admission;
    const { platform, limits } = this.#gate.context;
    const values = request.body?.kind === "json" ? valueCount(request.body.text) : 0;
    if ((this.#chars += JSON.stringify(request).length + values * CHARS_PER_VALUE) > limits.responseBytes / 2) {
      const megabytes = limits.responseBytes / 2 / 2 ** 20;
      throw new Failure("LIMIT", `A plan may hold at most ${megabytes} MB of requests (half of --max-response-mb)`);
    }
    const waitMs = this.#takeConditionsOf(request, more.item);
    const standIn = (this.#standInFor ??= standInMaker())(this.held.length + 1);
    const { status, body, unknown } = platform.writes.standIn(request, standIn, operation);
    this.held.push({ admission, standIn, waitMs, ...more });
    for (const each of [standIn, ...standInsIn(body)]) this.#standIns.add(textStandInFor(each));
    this.#writes.add(admission);
    if (!this.#open) this.#earlier.add(admission);
    if (platform.writes.isCommand?.(request)) this.#commands.add(admission);
    this.#gate.note(admission, "held");
    return {
      status,
      unknown,
      headers: new Headers(body === undefined ? {} : { "content-type": "application/json" }),
      body: new TextEncoder().encode(this.numbers.give(JSON.stringify(body) ?? "")),
    };
  }

  /** Only a later write of the same run can use a stand-in id. Throws `INVALID`. */
  checkStandIns({ request, verdict }: Admission): void {
    for (const binary of binariesIn(request.body)) {
      if (!("base64" in binary)) continue;
      this.checkFile(binary.filename ?? "body", Buffer.from(binary.base64, "base64").toString("latin1"));
    }
    const start = this.held[0]?.standIn.replace(/\d+$/, "");
    if (start && replaceStandIns(JSON.stringify(request), () => "").toLowerCase().includes(start)) {
      const reason = "it holds a text that was worked out from a held answer, whose real values are not known yet";
      throw new Failure("INVALID", `Nothing was sent: ${reason}. Pass such a value on as it is`);
    }
    const id = standInsIn(request).find((id) => verdict.risk === "low" || !this.#standIns.has(textStandInFor(id)));
    if (!id) return;
    throw new Failure(
      "INVALID",
      `Nothing was sent: "${id}" stands in for the id of something that a held write has not created yet. ` +
        "apply waits for devices and reports what they say, and a rollout goes on only if they succeed; or read it in a new run, with the real id that apply reports",
    );
  }

  /** A file goes byte for byte, so no real value could take a stand-in's or a mask's place in it. Throws `INVALID`. */
  checkFile(name: string, text: string): void {
    if (text.includes(CREDENTIAL_MASK)) {
      const reason = `it would store the text "${CREDENTIAL_MASK}", which stands for a secret in an answer`;
      throw new Failure("INVALID", `The file "${oneLine(name)}" cannot be sent: ${reason}`);
    }
    const standIn = standInInText(this.numbers.inText(text));
    if (!standIn) return;
    throw new Failure(
      "INVALID",
      `The file "${oneLine(name)}" cannot be sent: it holds "${standIn}", which stands in for a value that a held ` +
        "write had not given yet. Make the file in a new run, with the real value that apply reports",
    );
  }

  #refuse(reason: string): never {
    throw this.refusal = new Failure("INVALID", `No plan was made: ${reason}`);
  }

  #takeConditionsOf(request: ApiRequest, item: number | undefined): number | undefined {
    const [open, step] = [this.#open, this.held.length + 1];
    if (!open !== !item) {
      this.#refuse(
        `${describe(request)} came ${
          open ? "from outside a rollout's work" : "after its rollout"
        }. Is an await missing?`,
      );
    }
    if (
      open &&
      standInsIn(request).some((id) =>
        stepOfStandIn(id) >= open.first && this.held[stepOfStandIn(id) - 1]?.item !== item
      )
    ) {
      this.#refuse(
        "an item uses an id that another item creates, and items go in any order. Create it before the rollout",
      );
    }
    const since = open ? open.items.get(item!) : this.#since;
    if (open) open.items.set(item!, { waitMs: 0 });
    else this.#since = { waitMs: 0 };
    return since && this.#takeConditions(since, step, Boolean(open));
  }

  /** What an item does after its last write, or waits before its first, could only hold other items back. */
  #takeEndOfItem({ waitMs, lastRead, commandRead }: Since, isLate: boolean): void {
    if (commandRead && waitMs) {
      this.#refuse(
        `an item waits and reads ${describe(commandRead)}. Its commands are held, so that read cannot show how they ` +
          "went. Leave that out: an item ends only when its device has confirmed",
      );
    }
    if (lastRead) {
      this.warnings.getOrInsert(
        "check",
        `After an item's last write the script read ${describe(lastRead)}, when nothing had been sent. ` +
          "If that was a check of the result, the rollout does not make it.",
      );
    }
    if (waitMs || isLate) {
      this.warnings.set(
        "wait",
        "An item waits before its first write or after its last. The rollout does not keep that wait: it has perMinute and soak.",
      );
    }
  }

  /** Keeps, refuses or shows what the script did between its last write and this one. Returns the wait to keep. */
  #takeConditions({ waitMs, read, oldRead, commandRead }: Since, step: number, isInItem = false): number | undefined {
    if (commandRead && waitMs) {
      const { client } = this.#gate.context.platform;
      const advice = isInItem
        ? "Leave that out: an item's next write goes only when the device has confirmed the one before"
        : `Use ${client}.rollout(items, async (item) => { … }, { waves: [5] }), which waits for the devices and halts when one fails`;
      this.#refuse(
        `the script waits, reads ${describe(commandRead)} and then writes more. Its commands are held, so that read ` +
          `cannot show how they went, and the plan would send the rest whatever happened. ${advice}`,
      );
    }
    const doubtful = oldRead ?? read;
    if (doubtful && !this.warnings.has("read")) {
      this.warnings.set(
        "read",
        `Before step ${step} the script read ${describe(doubtful)}, when the steps before it had not been sent. ` +
          "If it chose what follows by that answer, the plan does not ask again.",
      );
    }
    return Math.round(waitMs) || undefined;
  }
}
