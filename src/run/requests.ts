import { type ApiRequest, type ApiResponse, counted, Failure, grouped, oneLine, standInsIn } from "../core/mod.ts";
import { type Admission, Gate } from "../gate/mod.ts";
import type { Result } from "../output/mod.ts";
import { createPlan, Draft, type Undone } from "../plans/mod.ts";
import { type CallContext, ENDED, gateContextOf, limitTime } from "./call.ts";

export const describe = ({ method, path }: ApiRequest): string => `${method} ${oneLine(path)}`;

/** The requests of one run: counts them, and sends or holds each as the gate says. */
export class Requests {
  readonly draft: Draft;
  count = 0;
  hasReadAfterHolding = false;
  #isFlagged = false;

  constructor(readonly call: CallContext, readonly gate: Gate) {
    this.draft = new Draft(gate);
  }

  async admit(request: unknown, options?: { readFor: string }): Promise<Admission> {
    const { requests } = this.call.deps.limits;
    if (++this.count > requests) {
      const message = `The script was ended: a run may make ${grouped(requests)} requests (--max-requests)`;
      this.call.abort(new Failure("LIMIT", message));
    }
    const admission = await this.gate.admit(request, options);
    this.draft.checkStandIns(admission);
    for (const notice of admission.notices) this.call.notices.add(notice);
    return admission;
  }

  /** The platform's answer, or a stand-in for it. `signal` gives up a read. */
  pass(
    admission: Admission,
    options: { signal?: AbortSignal; undoes?: Undone } = {},
  ): ApiResponse | Promise<ApiResponse> {
    const { request, verdict } = admission;
    if (verdict.action === "hold") return this.draft.hold(admission, options.undoes);
    this.hasReadAfterHolding ||= this.draft.held.length > 0;
    if (!this.#isFlagged && this.draft.index.affects(request)) {
      this.#isFlagged = true;
      this.call.notices.add(
        `${describe(request)}, and perhaps later reads, show the old state: the held writes have not changed it yet`,
      );
    }
    return this.gate.send(admission, options);
  }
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
  const { held } = requests.draft;
  call.showProgress(() => requests.count ? `Running: ${counted(requests.count, "request")}` : "Running");
  let result: Given;
  try {
    using _limit = limitTime(call, "The run was ended: it");
    result = await work(requests);
    call.signal.throwIfAborted();
  } catch (error) {
    if (held.length) {
      call.notices.add(`Its ${counted(held.length, "held write")} were dropped: a run that fails leaves no plan`);
    }
    throw error;
  } finally {
    stop();
    await requests.gate.settled();
  }
  if (held.length === 0) return result;
  call.showProgress(() => "Working out what the plan would change");
  using _limit = limitTime(call, "No plan was made, since working out what it would change");
  const plan = await createPlan(call.deps, new Gate(gateContextOf(call)), held, call.connection.isTerminal ?? false);
  const value = result.kind === "value" ? result.value : undefined;
  const holdsOnceApplied = !requests.hasReadAfterHolding && !standInsIn(value?.json).length;
  return { kind: "held", plan, value, holdsOnceApplied };
}
