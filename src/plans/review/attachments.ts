/** The files that a plan sends, for the person who judges it. What they hold never goes to an agent, a log or the audit. */
import { hash } from "node:crypto";
import { binariesIn, type Binary, byteCount, Failure, oneLine } from "../../core/mod.ts";
import { fileOpener, type FoundFile, sizeText, wholeOf } from "../../files/mod.ts";
import { selectStepPart, type Store } from "../../store/mod.ts";
import type { Attachment, PlanDetail, StepSecret } from "../plan.ts";

/** A larger text is not shown, but downloaded. */
export const MAX_TEXT_BYTES = 4 * 2 ** 20;
/** Compressed data has over twice this share of control characters. One odd byte must not hide a script. */
const MAX_CONTROL_SHARE = 0.05;

/** A file with the first step that sends it. */
export type Attached = Attachment & { step: number };

/** A file's text, or why it is not shown. */
export type Reading = { text: string; encoding: string } | { why: string };

const digestOf = (binary: Binary): string =>
  "file" in binary ? binary.file.sha256 : hash("sha256", Uint8Array.fromBase64(binary.base64));

export const attachmentOf = (binary: Binary & { filename?: string }): Attachment => ({
  name: oneLine("file" in binary ? binary.file.name : binary.filename ?? "body", Infinity),
  bytes: byteCount(binary),
  sha256: digestOf(binary),
});

/** Each content once, however many steps send it. */
export function attachmentsOf(steps: Pick<PlanDetail["steps"][number], "number" | "attachments">[]): Attached[] {
  const all = new Map<string, Attached>();
  for (const { number: step, attachments = [] } of steps) {
    for (const each of attachments) all.getOrInsert(each.sha256, { ...each, step });
  }
  return [...all.values()];
}

/** `wanted` is a file's name or the start of its SHA-256. Throws `INVALID`. */
export function findAttachment({ id, steps }: PlanDetail, wanted: string): Attached {
  const digest = wanted.trim().toLowerCase();
  // Another file can have this one's digest for its name.
  const exact = attachmentsOf(steps).find(({ sha256 }) => sha256 === digest);
  if (exact) return exact;
  const [found, another] = attachmentsOf(steps.map(({ number, attachments }) => ({
    number,
    attachments: attachments?.filter(({ name, sha256 }) => name === wanted || sha256.startsWith(digest)),
  })));
  if (found && !another) return found;
  const given = `"${oneLine(wanted, 80)}"`;
  throw new Failure(
    "INVALID",
    found ? `${id} sends several files that fit ${given}: give its SHA-256` : `${id} sends no file ${given}`,
  );
}

/** Gives exactly the bytes that the step would send. Throws `INVALID`. */
export async function openAttachment(
  store: Store,
  planId: string,
  { step, name, bytes, sha256 }: Attached,
): Promise<Pick<FoundFile, "name" | "bytes" | "read">> {
  const secret = await selectStepPart<StepSecret>(store, planId, step, "secret");
  const binary = binariesIn(secret?.request.body).find((each) => digestOf(each) === sha256);
  if (!binary) throw new Failure("INVALID", "What a plan's files hold is kept only until the plan ends");
  if ("file" in binary) {
    return { name, bytes, read: await fileOpener(store)(binary.file, new AbortController().signal) };
  }
  return { name, bytes, read: () => ReadableStream.from([Uint8Array.fromBase64(binary.base64)]).values() };
}

function decoded(bytes: Uint8Array): { text: string; encoding: string } {
  const marked = { fffe: "utf-16le", feff: "utf-16be" }[bytes.subarray(0, 2).toHex()] ?? "utf-8";
  try {
    return { text: new TextDecoder(marked, { fatal: true }).decode(bytes), encoding: marked };
  } catch {
    // It has a character for every byte, so none is dropped.
    return { text: new TextDecoder("windows-1252").decode(bytes), encoding: "windows-1252" };
  }
}

export async function readAttachment(store: Store, planId: string, attached: Attached): Promise<Reading> {
  if (attached.bytes > MAX_TEXT_BYTES) return { why: `It has more than ${sizeText(MAX_TEXT_BYTES)}` };
  try {
    const reading = decoded(await wholeOf(await openAttachment(store, planId, attached), MAX_TEXT_BYTES));
    const controls = reading.text.length - reading.text.replace(/[^\P{Cc}\t\r\n]+/gu, "").length;
    return controls > Math.max(1, reading.text.length * MAX_CONTROL_SHARE) ? { why: "It is not text" } : reading;
  } catch (error) {
    if (error instanceof Failure && error.code === "INVALID") return { why: error.message };
    throw error;
  }
}

/** Such as `"pump.conf", 2 KB, SHA-256 9f86…`. */
export const describeAttachment = ({ name, bytes, sha256 }: Attachment): string =>
  `"${name}", ${sizeText(bytes)}, SHA-256 ${sha256}`;
