/** What an API itself shows in a secret's place. Many store it like any other text when it is sent back. */

const MASK = /^([*•]{3,}|[<[] ?(hidden|redacted|masked|filtered) ?[>\]])$/i;
const ADDRESS_PASSWORD = /^[\w+.-]+:\/\/[^\s/:@]*:([^\s/@]+)@\S*$/;

export const isOwnMask = (text: string): boolean => MASK.test(text);

/** Whole values, also of JSON that is kept as a text, and an address's password. Stars in prose are none. */
export function ownMasksIn(value: unknown): string[] {
  if (typeof value !== "string") return Object.values(value ?? {}).flatMap(ownMasksIn);
  const text = ADDRESS_PASSWORD.exec(value)?.[1] ?? value;
  if (isOwnMask(text)) return [text];
  try {
    return /^\s*[{[]/.test(value) ? ownMasksIn(JSON.parse(value)) : [];
  } catch {
    return [];
  }
}
