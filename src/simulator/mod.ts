export { type Interceptor, type ReceivedRequest, type Simulator, type SimulatorOptions } from "./server.ts";
export { DEMO_TENANT } from "./cumulocity/demo.ts";
export { type Account, type Accounts } from "./cumulocity/fleet/accounts.ts";
export { type ApplicationOptions } from "./cumulocity/fleet/installed.ts";
export { type Manifest, type PlatformOptions, type SimulatedPlatform, startPlatform } from "./cumulocity/platform.ts";
export { type TenantState } from "./cumulocity/state.ts";
export { type SimulatedTenant, startTenant, type TenantOptions } from "./cumulocity/tenant.ts";
export { dc3Documents } from "./dc3/documents.ts";
export { type Dc3Options, type SimulatedDc3, startDc3 } from "./dc3/gateway.ts";
