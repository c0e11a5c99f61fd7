/** Stands for the MCP SDK's runtime shims in the bundle: its own small validator, as Ajv would slow every start. */
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
export { default as process } from "node:process";
