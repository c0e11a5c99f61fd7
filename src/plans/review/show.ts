import { bodyText, fieldName, leafChanges, redactBody } from "../../audit/mod.ts";
import { type ApiRequest, binariesIn, oneLine, targetOf } from "../../core/mod.ts";
import { describePin } from "../../files/mod.ts";
import type { Gate } from "../../gate/mod.ts";
import type { ShownStep } from "../plan.ts";
import { attachmentOf, describeAttachment } from "./attachments.ts";
import { circumstancesOf } from "./circumstances.ts";
import type { Reviewed } from "./review.ts";

const whole = (text?: string): string | undefined => text && oneLine(text, Infinity);

/** The platform's own headers, such as a processing mode, change what a write does, and so are in the summary. */
function headersOf({ headers, body }: ApiRequest): Pick<ShownStep, "headers" | "mediaTypes"> {
  const { accept, "content-type": type, ...own } = headers;
  const parts = (body?.kind === "form" ? body.parts : []).map(({ name, type }) => [`content-type of ${name}`, type]);
  const types = [["content-type", type], ...parts, ["accept", accept]];
  const line = (pairs: unknown[][]) => whole(pairs.map((pair) => pair.join(": ")).join(", ")) || undefined;
  return {
    headers: line(Object.entries(own)),
    mediaTypes: line(types.filter(([, type]) => type && type !== "application/json")),
  };
}

function filesOf({ body }: ApiRequest): Pick<ShownStep, "files" | "attachments"> {
  const binaries = binariesIn(body);
  const attachments = binaries.map(attachmentOf);
  const files = binaries.flatMap((binary, index) => [
    `the file ${describeAttachment(attachments[index]!)}`,
    ..."file" in binary ? describePin(binary.file) : [],
  ]);
  return files.length ? { files, attachments } : {};
}

/**
 * Nothing that the script supplied is hidden or cut short: the end of a long command is as much a part of it as its
 * start. Values that come from the platform are masked where they look secret, and so are those that an undo puts back.
 */
export async function showSteps(gate: Gate, reviewed: Reviewed[]): Promise<ShownStep[]> {
  const { platform, journal } = gate.context;
  const circumstances = await circumstancesOf(gate, reviewed);
  return reviewed.map(({ admission: { request: asked, verdict }, request, impact, undoes, waitMs, item }, index) => {
    const { name = impact.deviceName, ...around } = circumstances[index]!;
    const { kind, deviceId, detail, changes, reach, mayReachMore, reversibility, note, sends } = impact;
    const shown = changes?.flatMap(({ field, before, after }) => {
      const isKnown = before !== undefined || sends || reversibility === "reversible";
      if (!isKnown && after === null) return { field: oneLine(field) };
      return leafChanges(field, fieldName(request, field), before, after ?? undefined, Boolean(undoes));
    });
    const isPinned = targetOf(request) !== targetOf(asked);
    return {
      method: request.method,
      target: targetOf(request),
      ...headersOf(request),
      body: asked.body && whole(undoes ? redactBody(asked) : bodyText(asked.body)),
      ...filesOf(request),
      risk: verdict.risk,
      kind: oneLine(kind),
      deviceId: whole(deviceId),
      deviceName: whole(name && journal.hideCredential(name)),
      detail: whole(detail),
      changes: shown,
      reach,
      ...around,
      waitMs,
      item,
      isCommand: platform.queue && platform.writes.isCommand?.(request) || undefined,
      mayReachMore,
      reversibility,
      note: whole(
        [note, isPinned && "Its filter has been narrowed, so that later records stay"].filter(Boolean).join(". "),
      ) || undefined,
    };
  });
}
