import { host } from "./host.ts";
import { bytesOf } from "./values.ts";

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text: unknown = ""): Uint8Array {
    return Uint8Array.fromBase64(host("encode", String(text)));
  }
}

export class TextDecoder {
  readonly #options: string;

  constructor(readonly encoding = "utf-8", options: TextDecoderOptions = {}) {
    this.#options = JSON.stringify({ ...options, label: encoding });
  }

  decode(input: unknown = new Uint8Array(), options: TextDecodeOptions = {}): string {
    const bytes = bytesOf(input);
    if (!bytes) throw new TypeError("TextDecoder.decode takes a Uint8Array or an ArrayBuffer");
    if (options.stream) throw new TypeError("TextDecoder cannot stream here: decode all the bytes at once");
    return host("decode", bytes.toBase64(), this.#options);
  }
}

export const atob = (text: unknown): string => host("atob", String(text));
export const btoa = (text: unknown): string => host("btoa", String(text));
