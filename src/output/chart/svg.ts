const FONT_PX = 13;
export const INK = "#2b3138";

type Attributes = Record<string, string | number>;

/** An element whose attributes and content are our own. Outside text goes through `text`. */
export function element(name: string, attributes: Attributes, content = ""): string {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`
  );
  return `<${name}${pairs.join("")}>${content}</${name}>`;
}

/** One line of text, whose middle is at height `y`. */
export function text(words: string, x: number, y: number, anchor: "start" | "middle" | "end", size = FONT_PX): string {
  if (!words) return "";
  // XML cannot hold control characters, and direction marks would reorder what follows them.
  const escaped = words.toWellFormed().replace(/[\p{Cc}\p{Bidi_Control}\ufffe\uffff]/gu, " ")
    .replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return element("text", { x, y: y + size * 0.36, "text-anchor": anchor, "font-size": size, fill: INK }, escaped);
}

export function rule(x1: number, y1: number, x2: number, y2: number, stroke: string): string {
  return element("line", { x1, y1, x2, y2, stroke, "shape-rendering": "crispEdges" });
}

/** A slightly generous estimate for DejaVu Sans. */
export function widthOf(words: string, size = FONT_PX): number {
  let ems = 0;
  for (const sign of words) {
    if (/[ijlftrI .,:;'()/|-]/.test(sign)) ems += 0.38;
    else if (/[mwMW%@]|[^\0-\u052f]/u.test(sign)) ems += 1;
    else ems += /[\p{Lu}&<>#+=]/u.test(sign) ? 0.76 : 0.64;
  }
  return ems * size;
}

export function widest(texts: readonly string[]): number {
  return Math.max(0, ...texts.map((words) => widthOf(words)));
}

/** Drops the middle of a text that is too wide, since device names often differ only at their end. */
export function shorten(words: string, maxPx: number, size = FONT_PX): string {
  const signs = [...words];
  let short = words;
  for (let half = signs.length >> 1; half > 0 && widthOf(short, size) > maxPx; half--) {
    short = `${signs.slice(0, half).join("")}…${signs.slice(-half).join("")}`;
  }
  return short;
}
