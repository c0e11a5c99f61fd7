import { counted, Failure, isObject, oneLine } from "../core/mod.ts";
import { type Admission, judge, prepare } from "../gate/mod.ts";
import { planUndo } from "../plans/mod.ts";
import type { ResponseReply, Served } from "../sandbox/mod.ts";
import { Pages } from "./pagination.ts";
import { formatOf, payloadOf, textPayload, visibleHeaders } from "./reply.ts";
import type { Requests } from "./requests.ts";

export type Handlers = Record<string, (input: unknown) => Served | Promise<Served>>;

const MAX_LISTED = 20;
const fieldsOf = (input: unknown): Record<string, unknown> => isObject(input) ? input : {};

/** Takes back a run through the same rules as any other writes. */
export async function undoRun(
  requests: Requests,
  runId: unknown,
): Promise<{ inverseWrites: number; cannotUndo: string[] }> {
  const { calls, cannotUndo } = await planUndo(requests.gate, runId);
  if (cannotUndo.length) {
    const lines = cannotUndo.slice(0, MAX_LISTED).map((line) => `\n  ${oneLine(line, 300)}`).join("");
    const rest = cannotUndo.length > MAX_LISTED ? `\n  and ${cannotUndo.length - MAX_LISTED} more` : "";
    requests.options.notices.add(`${counted(cannotUndo.length, "write")} cannot be undone:${lines}${rest}`);
  }
  for (const call of calls) {
    const admission = await requests.admit(call);
    const answer = requests.pass(admission);
    const held = requests.draft.held.at(-1);
    if (held?.admission === admission) held.undoes = { runId: String(runId), call: JSON.stringify(call) };
    await answer;
  }
  return { inverseWrites: calls.length, cannotUndo };
}

/** Serves the platform's client in scripts. */
export function clientHandlers(requests: Requests): Handlers {
  const { context } = requests.gate;
  const { platform, journal } = context;
  const { notices } = requests.options;
  const pages = new Pages(requests);
  const awaitingOutline = new Map<unknown, { admission: Admission; headers: Headers }>();
  let lastOutline = 0;

  function passOn(remark: { topic: string; text?: string } | undefined): void {
    if (remark?.text) notices.add(remark.text, remark.topic);
    else if (remark) notices.withdraw(remark.topic);
  }

  return {
    async request(input) {
      const { call, withHeaders } = fieldsOf(input);
      const admission = await requests.admit(call);
      const response = await requests.pass(admission);
      const value: ResponseReply = { status: response.status, format: formatOf(response) };
      if (value.format === "text" && platform.answersJson?.(admission.request)) value.format = "json";
      if (withHeaders) value.headers = visibleHeaders(response, (text) => journal.hideSecrets(text));
      if (value.format === "json" && admission.verdict.risk === "low") {
        awaitingOutline.set(value.outline = ++lastOutline, { admission, headers: response.headers });
      } else if (admission.verdict.risk === "low") passOn(platform.remarkOnExport?.(admission.request, response));
      return { value, ...await payloadOf(response, value.format) };
    },
    outline(input) {
      const { id, outline } = fieldsOf(input);
      const { admission: { request, operation }, headers } = awaitingOutline.get(id)!;
      awaitingOutline.delete(id);
      passOn(platform.remarkOn({ request, headers, outline }, operation));
      return {};
    },
    async page(input) {
      const { id, response } = await pages.page(input);
      if (formatOf(response) !== "json") {
        throw new Failure("PLATFORM", "paginate needs JSON pages: use request for other formats");
      }
      return { value: id, ...textPayload(response) };
    },
    turnPage: (input) => ({ value: pages.turn(input) }),
    closePages: (input) => ({ value: pages.close(input) }),
    isWrite: (call) => ({ value: judge(context, prepare(platform, context.catalog, call).request).risk !== "low" }),
    quote: (values) => ({ value: (values as unknown[]).map((value) => platform.quote!(value)) }),
    undo: async (runId) => ({ value: await undoRun(requests, runId) }),
  };
}
