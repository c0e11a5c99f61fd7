/** The Worker's end of the pipes. It blocks, which spares a hop through the child's main thread on every message. */
import { encodeFrame, FrameReader } from "../frames.ts";
import type { SandboxMessage, ServerMessage } from "../protocol.ts";

export interface Received<Message = ServerMessage> {
  message: Message;
  /** The payload: text, or bytes as base64. */
  content: string;
}
type Reply = Received<Extract<ServerMessage, { type: "reply" }>>;

const reader = new FrameReader();
const buffer = new Uint8Array(2 ** 16);
const inbox: Received[] = [];
const decoders = new Map<string, TextDecoder>();
const decoderFor = (charset = "utf-8"): TextDecoder =>
  decoders.getOrInsertComputed(charset, () => new TextDecoder(charset));

export function post(message: SandboxMessage, payload?: Uint8Array): void {
  for (const chunk of encodeFrame(message, payload)) {
    for (let written = 0; written < chunk.length;) written += Deno.stdout.writeSync(chunk.subarray(written));
  }
}

/** The first message that `wanted` accepts; others keep their place. Throws once the server has gone. */
export function receive(wanted: (message: ServerMessage) => boolean = () => true): Received {
  for (;;) {
    const index = inbox.findIndex(({ message }) => wanted(message));
    if (index >= 0) return inbox.splice(index, 1)[0]!;
    const count = Deno.stdin.readSync(buffer);
    if (count === null) throw new Error("The server has closed the sandbox's input");
    for (const frame of reader.push(buffer.subarray(0, count))) {
      const message = frame.message as ServerMessage;
      const decoding = message.type === "reply" ? message.decoding : undefined;
      const content = decoding === "bytes"
        ? frame.payload.toBase64()
        : decoderFor(decoding?.charset).decode(frame.payload);
      inbox.push({ message, content });
    }
  }
}

export const isForScript = ({ type }: ServerMessage): boolean => type === "reply" || type === "wake";

export function hasMessageForScript(): boolean {
  return inbox.some(({ message }) => isForScript(message));
}

/** Asks the server and waits. Calls that a script awaits have positive ids, so there is no mixing them up. */
export function ask(name: string, input: unknown): Reply {
  post({ type: "ask", call: { id: 0, name, input } });
  return receive((message) => message.type === "reply" && message.id === 0) as Reply;
}
