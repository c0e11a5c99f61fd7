/**
 * Serves OpenAPI documents to scripts a piece at a time, so that a run pays only for what it reads.
 * A piece is JSON in which the parts that are large or hold a `$ref` are left as links to further pieces.
 */
import { resolveReference } from "../../catalog/parse/references.ts";
import type { Link, Piece } from "../guest/types.ts";
import { ask } from "./channel.ts";

type Tree = Record<string, unknown>;

const pieces: { node: Tree; root: Tree; depth: number; text?: string }[] = [];
const pieceIds = new Map<Tree, number>();
const holdsReference = new Map<Tree, boolean>();
const documents = new Map<string, number>();

/** Operations and components are this deep; above them everything is a link. */
const LAZY_DEPTH = 4;

const isTree = (value: unknown): value is Tree => typeof value === "object" && value !== null;

/** The root piece of a document. `version` changes whenever the document does. */
export function documentPiece(version: string): number {
  if (!documents.has(version)) {
    const root = JSON.parse(ask("document", version).content);
    documents.set(version, idOf(root, root, 0));
  }
  return documents.get(version)!;
}

export function pieceText(id: number): string {
  const piece = pieces[id]!;
  if (piece.text) return piece.text;
  const value = (Array.isArray(piece.node) ? [...piece.node] : { ...piece.node }) as Tree;
  const links: Link[] = [];
  for (const [key, child] of Object.entries(piece.node)) {
    if (!isTree(child) || (piece.depth >= LAZY_DEPTH - 1 && isPlain(key, child))) continue;
    value[key] = null;
    const reference = typeof child.$ref === "string" ? child.$ref : undefined;
    const target = reference ? resolveReference(piece.root, child) : child;
    links.push([key, idOf(target, piece.root, target === child ? piece.depth + 1 : LAZY_DEPTH), reference]);
  }
  return piece.text = JSON.stringify({ value, links } satisfies Piece);
}

function idOf(node: Tree, root: Tree, depth: number): number {
  if (!pieceIds.has(node)) pieceIds.set(node, pieces.push({ node, root, depth }) - 1);
  return pieceIds.get(node)!;
}

function isPlain(key: string, node: Tree): boolean {
  return !key.startsWith("x-") && key !== "responses" && !hasReference(node);
}

function hasReference(node: Tree): boolean {
  let found = holdsReference.get(node);
  if (found === undefined) {
    found = typeof node.$ref === "string" || Object.values(node).some((child) => isTree(child) && hasReference(child));
    holdsReference.set(node, found);
  }
  return found;
}
