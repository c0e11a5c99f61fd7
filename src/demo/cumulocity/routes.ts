import { alarmRoutes } from "./alarms.ts";
import { auditRoutes } from "./audit.ts";
import type { Route } from "./call.ts";
import { childRoutes } from "./children.ts";
import { currentRoutes } from "./current.ts";
import { eventRoutes } from "./events.ts";
import { identityRoutes } from "./identity.ts";
import { inventoryRoutes } from "./inventory.ts";
import { measurementRoutes } from "./measurements.ts";
import { operationRoutes } from "./operations.ts";

export const routes: Route[] = [
  ...alarmRoutes,
  ...auditRoutes,
  ...childRoutes,
  ...currentRoutes,
  ...eventRoutes,
  ...identityRoutes,
  ...inventoryRoutes,
  ...measurementRoutes,
  ...operationRoutes,
];
