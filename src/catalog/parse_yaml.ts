import { isAlias, isCollection, isNode, isPair, isScalar, LineCounter, parseDocument } from "yaml";

const MAX_GROWTH_CHARS = 16_000_000;
const NODE_CHARS = 8;

/** Throws a `SyntaxError` that names the line. */
export function parseYaml(text: string): unknown {
  const lineCounter = new LineCounter();
  const faultAt = (offset: number, reason: string) => {
    const { line, col } = lineCounter.linePos(offset);
    return new SyntaxError(`invalid YAML at line ${line}, column ${col}: ${reason}`);
  };
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: "error", lineCounter });
  const [error] = document.errors;
  if (error) {
    throw faultAt(error.pos[0], error.code === "MULTIPLE_DOCS" ? "a second document begins here" : error.message);
  }
  checkAliases(document.contents, faultAt);
  // The library's own limit counts uses, and so refuses a harmless anchor that a hundred operations share.
  return document.toJS({ maxAliasCount: -1 });
}

/** Weighs what the aliases would expand to, without expanding them. */
function checkAliases(root: unknown, faultAt: (offset: number, reason: string) => Error): void {
  const anchors = new Map<string, { chars?: number }>();
  let growthChars = 0;
  const weigh = (node: unknown): number => {
    if (isPair(node)) return weigh(node.key) + weigh(node.value);
    if (!isNode(node)) return 0;
    if (isAlias(node)) {
      const fault = (reason: string) => faultAt(node.range?.[0] ?? 0, `the alias *${node.source} ${reason}`);
      const anchor = anchors.get(node.source);
      if (!anchor) throw fault("has no anchor before it");
      if (anchor.chars === undefined) throw fault("is inside its own anchor; use $ref for a circular schema");
      growthChars += anchor.chars;
      if (growthChars > MAX_GROWTH_CHARS) throw fault(`makes the document grow by over ${MAX_GROWTH_CHARS / 1e6} MB`);
      return anchor.chars;
    }
    const anchor: { chars?: number } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    let chars = NODE_CHARS + (isScalar(node) ? String(node.value).length : 0);
    if (isCollection(node)) { for (const item of node.items) chars += weigh(item); }
    return anchor.chars = chars;
  };
  weigh(root);
}
