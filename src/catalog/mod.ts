export { callText } from "./call_text.ts";
export { createCatalog } from "./catalog.ts";
export { basePathOf, parseDocument } from "./parse_document.ts";
export { plainText } from "./plain_text.ts";
export { resolveReference } from "./references.ts";
export type { ApiDocument, Catalog, Lore, Operation, Parameter, Standing } from "./types.ts";
