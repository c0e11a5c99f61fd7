export type * from "./platform.ts";
export { type DocumentFile, readDocumentFiles } from "./shared/document_files.ts";
