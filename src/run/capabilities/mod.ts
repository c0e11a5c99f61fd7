import type { Capability } from "./capability.ts";
import { chart } from "./chart.ts";
import { documents } from "./documents.ts";
import { files } from "./files.ts";
import { filter } from "./filter.ts";
import { paginate } from "./paginate.ts";
import { request } from "./request.ts";
import { result } from "./result.ts";
import { undo } from "./undo.ts";

/** All that scripts can ask for, in the order of the script reference. */
export const CAPABILITIES: readonly Capability[] = [
  documents,
  result,
  chart,
  files,
  request,
  paginate,
  filter,
  undo,
].flat();
