import { type ApiDocument, basePathOf, createCatalog, parseDocument } from "../../catalog/mod.ts";
import { candidatesFor, operationsAt, worstOf } from "../shared/classification.ts";
import { type DocumentFile, familyNames, noticeOn } from "../shared/document_files.ts";
import type { Platform } from "../platform.ts";
import { checkExtensions, isExcluded, restrictionsOf } from "./extensions.ts";

/**
 * A platform with the operator's documents beside its own, each under its base path. Their extensions can only make
 * the platform's judgement of a call stricter.
 */
export async function withAddedDocuments(
  files: readonly DocumentFile[],
  create: (added: () => Promise<ApiDocument[]>) => Platform,
): Promise<Platform> {
  const platform = create(() => Promise.resolve([...added.documents]));
  const families = familyNames(files, Object.keys(platform.specGlobals));
  const documents = await Promise.all(files.map(async ({ source, bytes }, index) => {
    const origin = { source, family: families[index]! };
    const plain = await parseDocument(bytes, origin);
    checkExtensions(plain, source);
    return parseDocument(bytes, { ...origin, prefix: basePathOf(plain.spec) });
  }));
  const added = createCatalog(documents, { client: platform.client, isHidden: isExcluded });
  return {
    ...platform,
    async catalog() {
      const { catalog, notice } = await platform.catalog();
      return { catalog, notice: [notice, noticeOn(files, documents)].filter(Boolean).join("\n") || undefined };
    },
    classify: (request, reading, catalog) =>
      worstOf([
        platform.classify(request, reading, catalog),
        ...candidatesFor(request, reading, added).map(restrictionsOf),
      ]),
    familiesOf: (reading, catalog) => [
      ...platform.familiesOf(reading, catalog),
      ...operationsAt(reading, added).map(({ document }) => document.family),
    ],
  };
}
