import { existsSync } from "node:fs";
import { join } from "node:path";
import { OPENAPI_DIR } from "./needs.ts";

/** The folder with DC3's own documents, which only an operator can supply. */
export const DC3_DIR = join(OPENAPI_DIR ?? "", "dc3");
export const dc3sOwnDocuments = {
  missing: OPENAPI_DIR && existsSync(DC3_DIR) ? undefined : "MC8YP_OPENAPI_DIR has no dc3 folder",
};
