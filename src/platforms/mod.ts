export type * from "./platform.ts";
export type { DocumentFile } from "./shared/document_files.ts";
