export { callText } from "./describe/call_text.ts";
export { createCatalog } from "./catalog.ts";
export { basePathOf, parseDocument } from "./parse/parse_document.ts";
export { plainText } from "./plain_text.ts";
export { resolveReference } from "./parse/references.ts";
export type { ApiDocument, Catalog, CatalogHints, Operation, OperationAccess, Parameter, Resource } from "./types.ts";
