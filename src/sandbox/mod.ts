export type { ResponseReply } from "./guest/client.ts";
export type { TurnReply } from "./guest/paging.ts";
export type { Launch } from "./launch.ts";
export { SandboxPool } from "./pool.ts";
export type { Setup } from "./protocol.ts";
export { type Ending, runScript, type Served } from "./session.ts";
