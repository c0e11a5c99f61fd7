export const SERVICE_NAME = "mc8yp-server";

/** Its holders may run scripts as the service user. The platform shows only roles that end in READ, ADMIN or CREATE. */
export const SERVICE_ROLE = "ROLE_MC8YP_SERVICE_USER_READ";

/** The application's settings with their defaults. The platform takes no empty value, so "none" is an empty list. */
export const DEFAULT_SETTINGS = {
  "restrict": "none",
  "allow": "none",
  "disable-openapi": "none",
  "no-mcp": "none",
  "read-only": "false",
  "allow-writes": "false",
  "pre-approve": "none",
  "allow-secrets": "none",
  "run-as": "caller",
  "approver-role": "none",
  "two-person": "false",
};

const READ_AREAS = [
  "INVENTORY",
  "IDENTITY",
  "ALARM",
  "EVENT",
  "MEASUREMENT",
  "DEVICE_CONTROL",
  "APPLICATION_MANAGEMENT",
];

/** The content of `cumulocity.json`. */
export function manifestFor(version: string): object {
  const httpGet = { path: "/health", port: 80 };
  return {
    apiVersion: "2",
    name: SERVICE_NAME,
    contextPath: SERVICE_NAME,
    version,
    provider: { name: "mc8yp" },
    isolation: "MULTI_TENANT",
    // Without a database, pending plans are in one process's memory.
    scale: "NONE",
    replicas: 1,
    resources: { cpu: "1", memory: "1G" },
    requiredRoles: [...READ_AREAS.map((area) => `ROLE_${area}_READ`), "ROLE_AUDIT_ADMIN"],
    roles: [SERVICE_ROLE],
    livenessProbe: { httpGet, initialDelaySeconds: 20, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 3 },
    readinessProbe: { httpGet, initialDelaySeconds: 2, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 3 },
    settingsCategory: "mc8yp",
    settings: Object.entries(DEFAULT_SETTINGS).map(([key, defaultValue]) => {
      // Inherited, the owner's "allow-writes" would turn writes on in every tenant that subscribes.
      return { key, defaultValue, editable: true, overwriteOnUpdate: false, inheritFromOwner: false };
    }),
    exposeMcpServers: [{
      name: "mc8yp",
      description: "Explores Cumulocity's REST API and calls it from sandboxed scripts, with the caller's own rights",
      url: `/service/${SERVICE_NAME}/mcp`,
      type: "http",
      sendAuthentication: true,
    }],
  };
}
