import { splitPath } from "../../core/mod.ts";
import { type ApiDocument, basePathOf, parseDocument } from "../../catalog/mod.ts";
import { type DocumentFile, familyNames } from "../shared/document_files.ts";
import { objectAt } from "../shared/values.ts";
import { checkExtensions } from "./extensions.ts";

const joined = (segments: string[]): string => segments.map((segment) => `/${segment}`).join("");

function sharedStart([first = [], ...others]: string[][]): string[] {
  const end = first.findIndex((segment, index) => others.some((other) => other[index] !== segment));
  return end < 0 ? first : first.slice(0, end);
}

/** How many segments the end of `head` and the start of `tail` have in common. */
function overlap(head: string[], tail: string[]): number {
  let count = Math.min(head.length, tail.length);
  while (count > 0 && joined(head.slice(-count)) !== joined(tail.slice(0, count))) count--;
  return count;
}

const pathsOf = ({ spec }: ApiDocument): string[][] => Object.keys(objectAt(spec, "paths")).map(splitPath);

export interface Api {
  documents: ApiDocument[];
  /** The address to which the documents' paths are added, given a normalised one from the operator. */
  baseUrlFor(url: string): string;
}

/**
 * Paths stay as their documents have them, since people write rules from those. Only where the documents' base paths
 * differ does each path get the part that sets its document apart.
 */
export async function readApi(files: readonly DocumentFile[]): Promise<Api> {
  const families = familyNames(files);
  const parse = (index: number, prefix = "") =>
    parseDocument(files[index]!.bytes, { source: files[index]!.source, family: families[index]!, prefix });
  const plain = await Promise.all(files.map((_, index) => parse(index)));
  plain.forEach((document, index) => checkExtensions(document, files[index]!.source));

  const bases = plain.map(({ spec }) => splitPath(basePathOf(spec)));
  const base = sharedStart(bases);
  const documents = await Promise.all(plain.map((document, index) => {
    const own = bases[index]!.slice(base.length);
    return own.length > 0 ? parse(index, joined(own)) : document;
  }));
  const inEveryPath = sharedStart(documents.flatMap(pathsOf));

  return {
    documents,
    baseUrlFor(url) {
      const { origin, pathname } = new URL(url);
      const given = splitPath(pathname);
      const repeated = overlap(given, base);
      // A path that has nothing of the documents' base path takes its place.
      const whole = given.length > 0 && repeated === 0 ? given : [...given, ...base.slice(repeated)];
      return origin + joined(whole.slice(0, whole.length - overlap(whole, inEveryPath)));
    },
  };
}
