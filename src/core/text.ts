/** Outside text as one harmless line: no control character can redraw a terminal, forge a line or reorder words. */
export function oneLine(text: string, maxChars = 200): string {
  const cut = text.length > maxChars ? `${text.slice(0, maxChars).toWellFormed()}…` : text;
  return cut.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    return character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** Such as `1 write` or `2,000 writes`. */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Not `toLocaleString`, whose first call loads locale data for tens of milliseconds. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Such as `run_5f0c…`: unguessable, and safe in a URL or a command. */
export function newId(prefix: string): string {
  return `${prefix}_${crypto.getRandomValues(new Uint8Array(8)).toHex()}`;
}

/** Decodes what is validly percent-encoded and leaves the rest. */
export function decodeLoosely(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) => {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Uint8Array.fromHex(run.replaceAll("%", "")));
  });
}

/** `page[size]`, `page_size` and `PageSize` are one name. */
export const bareName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");
