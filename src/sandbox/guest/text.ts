import type { Guest } from "./runtime.ts";

export function installText(guest: Guest): void {
  class TextEncoder {
    readonly encoding = "utf-8";

    encode(text: unknown = ""): Uint8Array {
      return Uint8Array.fromBase64(guest.host("encode", String(text)));
    }
  }

  class TextDecoder {
    readonly #options: string;

    constructor(readonly encoding = "utf-8", options: TextDecoderOptions = {}) {
      this.#options = JSON.stringify({ ...options, label: encoding });
    }

    decode(input: unknown = new Uint8Array(), options: TextDecodeOptions = {}): string {
      const bytes = guest.bytesOf(input);
      if (!bytes) throw new TypeError("TextDecoder.decode takes a Uint8Array or an ArrayBuffer");
      if (options.stream) throw new TypeError("TextDecoder cannot stream here: decode all the bytes at once");
      return guest.host("decode", bytes.toBase64(), this.#options);
    }
  }

  guest.define({
    TextEncoder,
    TextDecoder,
    atob: (text: unknown) => guest.host("atob", String(text)),
    btoa: (text: unknown) => guest.host("btoa", String(text)),
  });
}
