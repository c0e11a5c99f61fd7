export { Folder } from "./folder.ts";
export { checkedName, isNumberedName } from "./names.ts";
export { isCsvName, isTableName, originalOf } from "./originals.ts";
export { describePin, fileOpener, pinFile, removeUnlessNeeded } from "./pin.ts";
export {
  type Chunks,
  FileConflict,
  type FileInfo,
  type FileSpace,
  type FoundFile,
  NoSuchFile,
  sizeText,
} from "./space.ts";
export { FILE_LIFETIME_DAYS, StoredFiles } from "./stored.ts";
export { MAX_COLUMNS, type SavedCell } from "./tables/grid.ts";
export { forSpreadsheets } from "./tables/guards.ts";
export { readTable } from "./tables/read.ts";
export { tableBytes } from "./tables/write.ts";
export { decode, wholeOf } from "./text.ts";
