import MiniSearch from "minisearch";
import { cutToTokens, estimateTokens, plainText } from "../plain_text.ts";
import { listOf, objectOf, textOf } from "../parse/references.ts";
import type { ApiDocument, CatalogHints, Operation } from "../types.ts";
import { termsOf } from "./words.ts";

interface Passage {
  /** The headings above it, outermost first. */
  title: string;
  text: string;
  weight: number;
}

const MAX_TOKENS = 1400;
const PASSAGE_CHARS = 1500;
/** Passages that score below this share of the best are noise. */
const MIN_SHARE = 0.4;

/** Returns a function that gives the passages which best match some words, as bounded plain text. */
export function indexProse(
  documents: readonly ApiDocument[],
  operations: readonly Operation[],
  hints: CatalogHints,
): (words: string, guide: string) => string {
  const passages = [
    ...documents.flatMap(documentPassages),
    ...operations.flatMap((it) => operationPassages(it, hints)),
  ];
  const index = new MiniSearch({ fields: ["title", "text"], tokenize: termsOf, processTerm: (term) => term });
  const entries = (from: number) => passages.slice(from).map((passage, offset) => ({ ...passage, id: from + offset }));
  index.addAll(entries(0));
  const guideStart = passages.length;
  let indexedGuide = "";

  return (words, guide) => {
    // The guide states a connection's policy, so one caller's must never answer another.
    if (guide !== indexedGuide) {
      index.removeAll(entries(guideStart));
      passages.splice(guideStart, Infinity, ...passagesOf("Guide", guide, 1.5));
      index.addAll(entries(guideStart));
      indexedGuide = guide;
    }
    const hits = index.search(words.slice(0, 500), {
      boost: { title: 3 },
      boostDocument: (id) => passages[id]!.weight,
      prefix: (term) => term.length > 4,
    });
    const best = hits.filter(({ score }) => score >= hits[0]!.score * MIN_SHARE).map(({ id }) => id as number);
    return best.length > 0
      ? compose(passages, best)
      : 'No passage matches. Try other words, search(words) for operations, or docs("guide").';
  };
}

/** The best passages that fit, those of one section together and in their own order. */
function compose(passages: Passage[], ranked: number[]): string {
  const chosen: number[] = [];
  let tokens = 0;
  for (const id of ranked.slice(0, 20)) {
    const cost = estimateTokens(`## ${passages[id]!.title}\n${passages[id]!.text}\n`);
    if (chosen.length > 0 && tokens + cost > MAX_TOKENS) continue;
    chosen.push(id);
    tokens += cost;
  }
  const sections = [...Map.groupBy(chosen, (id) => passages[id]!.title)].map(([title, ids]) =>
    [`## ${title}`, ...ids.sort((a, b) => a - b).map((id) => passages[id]!.text)].join("\n")
  );
  return cutToTokens(sections.join("\n\n"), MAX_TOKENS);
}

function documentPassages({ spec, family }: ApiDocument): Passage[] {
  const topics = [{ name: family, description: objectOf(spec.info).description }, ...listOf(spec.tags).map(objectOf)];
  return topics.flatMap(({ name, description }) => passagesOf(textOf(name), plainText(textOf(description)), 1));
}

function operationPassages(operation: Operation, hints: CatalogHints): Passage[] {
  const text = [plainText(textOf(operation.raw.description)), ...hints.traps?.(operation) ?? []].join("\n");
  // A line or two says no more than `describe` does.
  return text.length < 250 ? [] : passagesOf(operation.key, text, 0.6);
}

/** Splits Markdown at its headings, and long sections between lines outside code. */
function passagesOf(topic: string, markdown: string, weight: number): Passage[] {
  const passages: Passage[] = [];
  let headings: string[] = [];
  let text = "";
  let inCode = false;
  const close = () => {
    if (text.trim()) {
      passages.push({ title: [topic, ...headings.filter(Boolean).slice(-2)].join(" > "), text: text.trim(), weight });
    }
    text = "";
  };
  for (const line of markdown.split("\n")) {
    const heading = inCode ? null : /^(#{1,6}) +(.*)/.exec(line);
    if (heading || text.length > PASSAGE_CHARS * (inCode ? 2 : 1)) close();
    if (heading) {
      headings = headings.slice(0, heading[1]!.length - 1);
      headings[heading[1]!.length - 1] = heading[2]!;
    } else if (line.trim()) text += `${line}\n`;
    if (line.trimStart().startsWith("```")) inCode = !inCode;
  }
  close();
  return passages;
}
