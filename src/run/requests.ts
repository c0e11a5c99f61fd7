import {
  type ApiRequest,
  type ApiResponse,
  counted,
  Failure,
  grouped,
  type JsonObject,
  oneLine,
  pinsIn,
  standInsIn,
} from "../core/mod.ts";
import { type Admission, Gate, isReadOnly, overBudget, ReadValues } from "../gate/mod.ts";
import { MAX_LISTED_WRITES, type Result } from "../output/mod.ts";
import { createPlan, Draft, type RolloutOptions, startUnasked, type Undone } from "../plans/mod.ts";
import { applyPlan } from "./apply.ts";
import { type CallContext, ENDED, gateContextOf, limitTime } from "./call.ts";
import { loanOf } from "./connection.ts";

const FASTER = "A read before each write is slow. Use rollout(items, async (item) => { … }), which takes the items " +
  "side by side, or write from the objects of one paginate: each step is checked against the platform when it is sent";

/** What each item of a rollout adds to the requests that its run may make. */
export const REQUESTS_PER_ITEM = 5;

export const describe = ({ method, path }: ApiRequest): string => `${method} ${oneLine(path)}`;

/** The requests of one run: counts them, and sends or holds each as the gate says. */
export class Requests {
  readonly draft: Draft;
  /** What `files.ref` has given this run, as JSON. No other file can be sent. */
  readonly pins = new Set<string>();
  count = 0;
  readonly #readValues?: ReadValues;
  #isFlagged = false;
  #items = 0;

  constructor(readonly call: CallContext, readonly gate: Gate) {
    const { platform, limits, policy } = gate.context;
    this.draft = new Draft(gate);
    this.#readValues = isReadOnly(policy) ? undefined : new ReadValues(platform.writes, limits.responseBytes / 2);
  }

  /** Throws `LIMIT`, before any item is rehearsed. */
  beginRollout(count: number, options: RolloutOptions): void {
    const { requests } = this.call.deps.limits;
    if (this.#items + count > requests) {
      const most = `a run's rollouts may have ${grouped(requests)} items (--max-requests)`;
      throw new Failure("LIMIT", `No rollout was planned: ${most}, and these have ${grouped(this.#items + count)}`);
    }
    this.draft.beginRollout(options);
    this.#items += count;
  }

  /** Whether every write is held, as it is in a rollout and after one, whatever the rules would let through. */
  get #isPlanning(): boolean {
    return this.draft.isRehearsingRollout || this.draft.held.length > 0;
  }

  /** With `isQuiet`, the agent is given no notices about it. */
  async admit(
    request: unknown,
    { readFor, isQuiet }: { readFor?: string; isQuiet?: boolean } = {},
  ): Promise<Admission> {
    const requests = this.call.deps.limits.requests + REQUESTS_PER_ITEM * this.#items;
    if (++this.count > requests) {
      const message = `The script was ended: a run may make ${grouped(requests)} requests (--max-requests)`;
      this.call.abort(new Failure("LIMIT", message));
    }
    const admission = await this.gate.admit(this.draft.numbers.inCall(request), {
      readFor,
      isForPlan: this.#isPlanning,
    });
    if (pinsIn(admission.request.body).some((pin) => !this.pins.has(JSON.stringify(pin)))) {
      throw new Failure("INVALID", "Nothing was sent: a file must be given as files.ref(name) gave it in this run");
    }
    this.draft.checkStandIns(admission);
    for (const notice of isQuiet ? [] : admission.notices) this.call.notices.add(notice);
    return admission;
  }

  /** The platform's answer, or a stand-in for it. `signal` gives up a read. `basis` is in place of what was read. */
  pass(
    admission: Admission,
    options: {
      signal?: AbortSignal;
      basis?: JsonObject;
      undoes?: Undone;
      item?: number;
      divert?: Admission["divert"];
    } = {},
  ): ApiResponse | Promise<ApiResponse> {
    const { request, verdict } = admission;
    if (verdict.risk !== "low") {
      const basis = options.basis ?? this.#readValues?.basisOf(request);
      return verdict.action === "hold" || this.#isPlanning || options.item
        ? this.draft.hold(admission, { basis, undoes: options.undoes, item: options.item })
        : this.gate.send(admission, { basis });
    }
    if (this.draft.noteRead(request, options.item) && !this.#isFlagged) {
      this.#isFlagged = true;
      this.call.notices.add(
        `${describe(request)}, and perhaps later reads, show the old state: the held writes have not changed it yet`,
      );
    }
    return this.gate.send(admission, { signal: options.signal, divert: options.divert }).then((response) => {
      this.#readValues?.note(request, response);
      const masked = response.masked && oneLine(response.masked.join(", "));
      if (masked) {
        this.call.notices.add(`Secrets in ${masked} are masked: only --allow-secrets for the call shows them`);
      }
      return response;
    });
  }
}

/** For the report, which lists only the first writes. One that cannot be had in a moment is left out. */
async function nameDevices(call: CallContext): Promise<void> {
  const listed = call.journal.writes.slice(0, MAX_LISTED_WRITES).filter(({ deviceId, deviceName }) =>
    deviceId && !deviceName
  );
  if (listed.length === 0) return;
  const gate = new Gate({ ...gateContextOf(call), readTimeoutMs: 1000 });
  const names = await call.deps.platform.writes.names(listed.map(({ deviceId }) => deviceId!), gate.read).catch(() =>
    undefined
  );
  for (const record of listed) record.deviceName = names?.get(record.deviceId!);
}

/** Only a rollout holds writes that would have been sent. A condition that it cannot keep is for a person to see. */
async function mayStartUnasked(
  { draft: { held, dropsCondition }, gate: { context }, call }: Requests,
): Promise<boolean> {
  const verdicts = held.map(({ admission }) => admission.verdict);
  if (verdicts.some(({ action }) => action !== "send") || dropsCondition) return false;
  const count = verdicts.filter(({ enabled }) => enabled).length;
  const isWithin = count === 0 || await context.spendUnasked!(count);
  if (!isWithin) call.notices.add(overBudget(context.limits));
  return isWithin;
}

/** Does `work`, lets its writes settle, and turns those that were held into a plan. */
export async function withRequests<Given extends Result>(
  call: CallContext,
  dryRun: boolean | undefined,
  work: (requests: Requests) => Promise<Given>,
): Promise<Given | Extract<Result, { kind: "held" }>> {
  const ended = new AbortController();
  const stop = (): void => ended.abort(call.signal.reason ?? ENDED);
  call.signal.throwIfAborted();
  call.signal.addEventListener("abort", stop);
  const requests = new Requests(call, new Gate({ ...gateContextOf(call), signal: ended.signal, dryRun }));
  const { draft, draft: { held } } = requests;
  call.showProgress(() => requests.count ? `Running: ${counted(requests.count, "request")}` : "Running");
  let result: Given;
  try {
    using _limit = limitTime(call, "The run was ended: it");
    result = await work(requests);
    call.signal.throwIfAborted();
    if (draft.isRehearsingRollout) draft.endRollout(false);
    if (draft.refusal) throw draft.refusal;
  } catch (error) {
    if (held.length) {
      call.notices.add(`${counted(held.length, "held write")} dropped: a run that fails leaves no plan`);
    }
    if (held.length && draft.hasReadAfterHolding && call.signal.reason?.code === "LIMIT") call.notices.add(FASTER);
    throw error;
  } finally {
    stop();
    await requests.gate.settled();
    await nameDevices(call);
  }
  if (held.length === 0) return result;
  const value = result.kind === "value" ? result.value : undefined;
  draft.checkStandInReads(value?.json, call.logs);
  call.showProgress(() => "Working out what the plan would change");
  using limit = limitTime(call, "No plan was made, since the run and working out what it would change");
  const { connection, caller } = call;
  const { isTerminal: fromTerminal = false, linkTo } = connection;
  const options = { fromTerminal, linkTo, loan: loanOf(connection, caller!) };
  let plan = await createPlan(call.deps, new Gate(gateContextOf(call)), draft, options);
  limit[Symbol.dispose]();
  if (await mayStartUnasked(requests) && await startUnasked(call.deps.store, plan)) {
    ({ plan } = await applyPlan(call, { ...plan, status: "approved" }));
  } else for (const sink of call.deps.sinks) sink.onPlan?.(plan.id, "pending");
  const holdsOnceApplied = !draft.hasReadAfterHolding && !standInsIn(value?.json).length;
  return { kind: "held", plan, value, holdsOnceApplied };
}
