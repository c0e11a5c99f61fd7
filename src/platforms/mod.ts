export type * from "./platform.ts";
export { type DocumentFile, readDocumentFiles } from "./_document_files.ts";
