export type { CallOptions } from "./call.ts";
export { chooseCaller, type Connection, onlyCaller, ownerTest } from "./connection.ts";
export { guideFor, scriptReference } from "./guide.ts";
export { formatOf } from "./reply.ts";
export { Runner } from "./runner.ts";
export { accessTo } from "./spec_tools.ts";
export { keptValue } from "./values.ts";
