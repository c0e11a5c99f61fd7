import { basename } from "node:path";
import { Failure } from "../../core/mod.ts";
import { type ApiDocument, basePathOf, parseDocument } from "../../catalog/mod.ts";
import { checkExtensions } from "../openapi/extensions.ts";
import type { DocumentFile } from "../shared/document_files.ts";
import { objectAt } from "../shared/values.ts";
import { API, SERVICES } from "./paths.ts";

function serviceIn(text: string): string | undefined {
  const words = text.toLowerCase().split(/[^a-z]+/);
  const named = SERVICES.filter((service) => words.includes(service));
  return named.length === 1 ? named[0] : undefined;
}

async function readDocument({ source, bytes }: DocumentFile): Promise<ApiDocument> {
  const plain = await parseDocument(bytes, { source, family: "" });
  checkExtensions(plain, source);
  const { spec } = plain;
  const [firstPath = ""] = Object.keys(objectAt(spec, "paths"));
  const servedUnder = firstPath.startsWith(`${API}/`) ? firstPath.split("/")[3]! : basePathOf(spec);
  // The document's own word comes first: a file's name can hold "data" by chance.
  const family = serviceIn(servedUnder) ?? serviceIn(basename(source));
  if (!family) {
    throw new Failure(
      "INVALID",
      `Cannot use the OpenAPI document ${source}: neither its first server's path nor its file name says which ` +
        `DC3 service it describes (${SERVICES.join(", ")})`,
    );
  }
  return parseDocument(bytes, { source, family, prefix: `${API}/${family}` });
}

/** Each service's document, with its paths as the gateway serves them. Throws `INVALID`. */
export async function readDocuments(files: readonly DocumentFile[]): Promise<ApiDocument[]> {
  const documents = await Promise.all(files.map(readDocument));
  documents.forEach(({ family }, index) => {
    const first = documents.findIndex((other) => other.family === family);
    if (first === index) return;
    const both = `${files[first]!.source} and ${files[index]!.source}`;
    throw new Failure("INVALID", `Cannot use both ${both}: each describes DC3's ${family} service`);
  });
  return documents;
}
