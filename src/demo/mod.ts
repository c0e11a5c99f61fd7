export { type Interceptor, type ReceivedRequest, type Simulator, type SimulatorOptions } from "./server.ts";
export { type Account, type Accounts } from "./cumulocity/accounts.ts";
export { type ApplicationOptions } from "./cumulocity/installed.ts";
export { type Manifest, type PlatformOptions, type SimulatedPlatform, startPlatform } from "./cumulocity/platform.ts";
export { type TenantState } from "./cumulocity/state.ts";
export { type SimulatedTenant, startTenant, type TenantOptions } from "./cumulocity/tenant.ts";
