export { callText } from "./describe/call_text.ts";
export { createCatalog } from "./catalog.ts";
export { basePathOf, parseDocument, parseTree } from "./parse/parse_document.ts";
export { plainText } from "./plain_text.ts";
export { isNeeded } from "./parse/check_references.ts";
export { requestContent, responseContent } from "./parse/operations.ts";
export { keysOf, referenceTo, resolveReference, targetOfReference } from "./parse/references.ts";
export type {
  ApiDocument,
  Catalog,
  CatalogHints,
  McpServer,
  Operation,
  OperationAccess,
  Parameter,
  Resource,
} from "./types.ts";
