export { createServer } from "./server.ts";
export { serveOverStdio } from "./stdio.ts";
export type { Session } from "./tool.ts";
