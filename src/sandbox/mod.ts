export type { ResponseReply } from "./guest/client.ts";
export type { TurnReply } from "./guest/paging.ts";
export type { Launch } from "./host/launch.ts";
export { SandboxPool } from "./host/pool.ts";
export type { Setup, Stub } from "./protocol.ts";
export { type Ending, runScript, type Served } from "./host/run_script.ts";
