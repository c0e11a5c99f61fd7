import { type ApiCall, type ApiRequest, type ApiResponse, counted, Failure, grouped, oneLine } from "../core/mod.ts";
import { type Admission, canonicalPath, type Gate, isServicePath, readingsOf } from "../gate/mod.ts";
import { Draft } from "../plans/mod.ts";
import type { Notices } from "./notices.ts";

export interface RequestsOptions {
  dryRun: boolean;
  notices: Notices;
  /** Adds the tenant's own services to the gate's catalog, if they can be had. */
  loadServices(): Promise<unknown>;
  /** Ends the run. */
  abort(failure: Failure): void;
}

/** The requests of one run: counts them, sends those that may run, and holds the rest for a plan. */
export class Requests {
  readonly draft: Draft;
  count = 0;
  hasReadAfterHolding = false;
  #unasked = 0;
  #services?: Promise<unknown>;
  #isFlagged = false;
  /** A filter that a read lost, and so gave more than the script meant to act on. */
  #lostFilter?: string;

  constructor(readonly gate: Gate, readonly options: RequestsOptions) {
    this.draft = new Draft(gate);
  }

  /** Judges a call. Writes are judged in the order in which they came. */
  admit(call: unknown): Promise<Admission> {
    const { limits, signal } = this.gate.context;
    if (++this.count > limits.requests) {
      const most = grouped(limits.requests);
      this.options.abort(
        new Failure("LIMIT", `The script was ended: a run may make ${most} requests (--max-requests)`),
      );
    }
    const isForService = this.#mayBeService(call);
    if (isForService) this.#services ??= this.options.loadServices();
    // A write must not overtake one that waits for the tenant's services. A core read need not wait.
    const mayOvertake = !isForService && /^GET$/i.test(String((call as ApiCall | null)?.method ?? "GET"));
    return Promise.resolve(mayOvertake ? undefined : this.#services).then(() => {
      signal.throwIfAborted();
      const admission = this.gate.admit(call);
      this.draft.checkStandIns(admission);
      for (const notice of admission.notices) this.options.notices.add(`${describe(admission.request)}: ${notice}`);
      this.#lostFilter ??= admission.filters.blank[0];
      return admission;
    });
  }

  /** The platform's answer, or a stand-in for it. */
  pass(admission: Admission, unwanted?: AbortSignal): ApiResponse | Promise<ApiResponse> {
    const { request, verdict } = admission;
    const { notices, dryRun } = this.options;
    if (verdict.risk === "low") {
      this.hasReadAfterHolding ||= this.draft.held.length > 0;
      if (!this.#isFlagged && this.draft.index.affects(request)) {
        this.#isFlagged = true;
        notices.add(
          `${describe(request)}, and perhaps later reads, show the old state: the held writes have not changed it yet`,
        );
      }
      return this.gate.send(admission, { signal: unwanted });
    }
    if (dryRun || verdict.action === "hold" || this.draft.held.length > 0) return this.draft.hold(admission);
    if (this.#lostFilter) {
      notices.add(`The writes are held, since they follow a read that lost its filter "${oneLine(this.#lostFilter)}"`);
      return this.draft.hold(admission);
    }
    const { unaskedWrites } = this.gate.context.limits;
    if (!verdict.enabled || ++this.#unasked <= unaskedWrites) return this.gate.send(admission);
    notices.add(
      `A run sends ${counted(unaskedWrites, "medium-risk write")} unasked (--max-unasked-writes); the rest are held`,
    );
    return this.draft.hold(admission);
  }

  #mayBeService(call: unknown): boolean {
    const { platform, catalog } = this.gate.context;
    const { path, params } = (call ?? {}) as ApiCall;
    try {
      return Boolean(platform.discover) && readingsOf(canonicalPath(path.trim().split("?")[0]!, params))
        .some((reading) => isServicePath({ platform, catalog }, reading));
    } catch {
      // The gate will say what is wrong with it.
      return false;
    }
  }
}

export const describe = ({ method, path }: ApiRequest): string => `${method} ${oneLine(path)}`;
