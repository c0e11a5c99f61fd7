import { splitPath } from "./request.ts";

interface Node<T> {
  literals: Map<string, Node<T>>;
  /** Segments such as `{id}.json` and `{id}`, the more specific first. */
  patterns: { source: string; expression?: RegExp; node: Node<T> }[];
  value?: T;
}

const emptyNode = <T>(): Node<T> => ({ literals: new Map(), patterns: [] });

/** Finds what was filed under a path template such as `/alarm/alarms/{id}`. A literal segment beats a placeholder. */
export class PathTable<T> {
  readonly #root = emptyNode<T>();
  readonly #ignoreCase: boolean;

  constructor({ ignoreCase = false } = {}) {
    this.#ignoreCase = ignoreCase;
  }

  /** Keeps the first value when two templates differ only in their placeholders' names. */
  add(method: string, template: string, value: T): void {
    let node = this.#root;
    for (const segment of [method, ...splitPath(template)]) node = this.#child(node, segment);
    node.value ??= value;
  }

  /** `segments` are decoded. */
  find(method: string, segments: readonly string[]): T | undefined {
    const start = this.#root.literals.get(this.#fold(method));
    return start && descend(start, segments, 0, this.#ignoreCase);
  }

  #fold(segment: string): string {
    return this.#ignoreCase ? segment.toLowerCase() : segment;
  }

  #child(parent: Node<T>, segment: string): Node<T> {
    const parts = this.#fold(segment).split(/\{[^}]*\}/);
    if (parts.length === 1) {
      if (!parent.literals.has(parts[0]!)) parent.literals.set(parts[0]!, emptyNode());
      return parent.literals.get(parts[0]!)!;
    }
    const source = `^${parts.map(RegExp.escape).join(".+")}$`;
    let pattern = parent.patterns.find((candidate) => candidate.source === source);
    if (!pattern) {
      // A placeholder alone takes any segment.
      pattern = { source, expression: source === "^.+$" ? undefined : new RegExp(source, "s"), node: emptyNode() };
      parent.patterns.push(pattern);
      parent.patterns.sort((a, b) => b.source.length - a.source.length);
    }
    return pattern.node;
  }
}

function descend<T>(node: Node<T>, segments: readonly string[], index: number, ignoreCase: boolean): T | undefined {
  const segment = ignoreCase ? segments[index]?.toLowerCase() : segments[index];
  if (segment === undefined) return node.value;
  const literal = node.literals.get(segment);
  let found = literal && descend(literal, segments, index + 1, ignoreCase);
  for (const pattern of node.patterns) {
    if (found === undefined && (pattern.expression?.test(segment) ?? segment !== "")) {
      found = descend(pattern.node, segments, index + 1, ignoreCase);
    }
  }
  return found;
}
