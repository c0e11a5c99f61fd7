const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

// Named one by one, because prose also holds placeholders such as <TENANT_DOMAIN>.
const INLINE_TAG =
  /<\/?(?:a|b|i|u|em|strong|code|kbd|span|small|su[bp]|img|font|t(?:head|body|d|h)|col|colgroup)(?:\s[^<>]*)?\/?>/g;
const BLOCK_TAG =
  /<\/?(?:br|hr|p|div|section|h[1-6]|[uo]l|li|table|tr|pre|blockquote|details|summary)(?:\s[^<>]*)?\/?>/g;

/** Markdown or HTML without its tags, link targets and bold marks. Lines and code stay. */
export function plainText(markup: string): string {
  return markup
    .replace(/\r\n?/g, "\n")
    .replace(/<!--[^]*?(?:-->|$)|<(style|script)\b[^]*?(?:<\/\1>|$)/g, "")
    .replace(/<\/t[dh]>\s*(?=<t[dh])/g, " | ")
    .replace(INLINE_TAG, "")
    .replace(BLOCK_TAG, "\n")
    .replace(/!?\[([^[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))*\)/g, "$1")
    .replace(/\*\*([^*\s/][^*\n]*)\*\*/g, "$1")
    .replace(/&#9432; ?/g, "")
    .replace(/&#(\d{1,5});/g, (_whole, code) => String.fromCodePoint(Number(code)))
    .replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_whole, name) => ENTITIES[name]!)
    .replace(/(?<=\S)[ \t]{2,}/g, " ")
    .replace(/-{4,}/g, "---")
    .replace(/\n\s*\n/g, "\n\n")
    .trim();
}

/** One line of at most `maxChars`, ending with a whole sentence where one fits. */
export function gist(markup: string, maxChars: number): string {
  if (maxChars === 0) return "";
  const line = plainText(markup.slice(0, 4 * maxChars + 500)).replace(/^(?:#+|>) */gm, "").replace(/\s+/g, " ");
  if (line.length <= maxChars) return line;
  const beginning = line.slice(0, maxChars);
  return /^.{20,}[.!?](?= )/.exec(beginning)?.[0] ?? `${beginning.replace(/ \S*$/, "")}…`;
}

const TOKEN = /[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\d{1,2}|[!-/:-@[-`{-~]{1,2}|\n *|\S/gu;

/** An estimate, on the high side, that needs no tokenizer. */
export function estimateTokens(text: string): number {
  return text.match(TOKEN)?.length ?? 0;
}

/** The longest beginning of the text that stays within the estimate. */
export function cutToTokens(text: string, maxTokens: number): string {
  const firstExtra = text.matchAll(TOKEN).drop(maxTokens).next().value;
  return firstExtra ? `${text.slice(0, firstExtra.index)}…` : text;
}
