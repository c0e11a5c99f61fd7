import type { Platform } from "../../platforms/mod.ts";
import type { Capability } from "./capability.ts";
import { chart } from "./chart.ts";
import { documents } from "./documents.ts";
import { files } from "./files.ts";
import { filter } from "./filter.ts";
import { overview } from "./overview.ts";
import { history } from "./history.ts";
import { paginate } from "./paginate.ts";
import { request } from "./request.ts";
import { result } from "./result.ts";
import { rollout } from "./rollout.ts";
import { undo } from "./undo.ts";

/** All that scripts can ask for, in the order of the script reference. */
const CAPABILITIES: readonly Capability[] = [
  documents,
  result,
  history,
  chart,
  files,
  overview,
  request,
  paginate,
  filter,
  rollout,
  undo,
].flat();

export const capabilitiesFor = (platform: Platform): Capability[] =>
  CAPABILITIES.filter(({ isFor }) => isFor?.(platform) ?? true);
