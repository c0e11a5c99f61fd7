import { alarmRoutes } from "./alarms.ts";
import { applicationRoutes } from "./applications.ts";
import { auditRoutes } from "./audit.ts";
import { binaryRoutes } from "./binaries.ts";
import { bulkOperationRoutes } from "./bulk_operations.ts";
import type { Route } from "../call.ts";
import { childRoutes } from "./children.ts";
import { currentRoutes } from "./current.ts";
import { dtmRoutes } from "./dtm.ts";
import { eventRoutes } from "./events.ts";
import { groupRoutes } from "./users/groups.ts";
import { identityRoutes } from "./identity.ts";
import { inventoryRoutes } from "./inventory.ts";
import { inventoryRoleRoutes } from "./users/inventory_roles.ts";
import { measurementRoutes } from "./measurements.ts";
import { operationRoutes } from "./operations.ts";
import { optionRoutes } from "./options.ts";
import { registrationRoutes } from "./registration.ts";
import { retentionRoutes } from "./retention.ts";
import { userRoutes } from "./users/users.ts";

export const routes: Route[] = [
  ...alarmRoutes,
  ...applicationRoutes,
  ...auditRoutes,
  ...binaryRoutes,
  ...bulkOperationRoutes,
  ...childRoutes,
  ...currentRoutes,
  ...dtmRoutes,
  ...eventRoutes,
  ...groupRoutes,
  ...identityRoutes,
  ...inventoryRoutes,
  ...inventoryRoleRoutes,
  ...measurementRoutes,
  ...operationRoutes,
  ...optionRoutes,
  ...registrationRoutes,
  ...retentionRoutes,
  ...userRoutes,
];
