const USERS = "/user/{tenantId}/users";
const GROUPS = "/user/{tenantId}/groups";
const TENANT = "/tenant/tenants/{tenantId}";
const LOGIN = "/tenant/loginOptions/{typeOrId}";
const APPLICATION = "/application/applications/{id}";

/** What people do with users, tenants, applications and certificates. */
export const ADMIN_JOBS: Record<string, string> = {
  "POST /application/applications": "new application; register application; hosted application",
  "GET /application/applications": "applications; installed applications; deployed services",
  [`GET ${APPLICATION}`]: "application details; application manifest; application by id",
  [`PUT ${APPLICATION}`]: "rename application; application context path; application availability; application key; " +
    "activate application version; share application",
  [`DELETE ${APPLICATION}`]: "uninstall application",
  [`POST ${APPLICATION}/binaries`]: "upload application; application zip; new application build; application image",
  [`GET ${APPLICATION}/binaries`]: "application archives; uploaded application files",
  [`GET ${APPLICATION}/versions`]: "application versions; package versions",
  [`POST ${APPLICATION}/versions`]: "publish application version; upload package version",
  [`DELETE ${APPLICATION}/versions`]: "old application version",
  [`PUT ${APPLICATION}/versions/{version}`]: "tag application version; mark version latest",
  [`GET ${APPLICATION}/binaries/{binaryId}`]: "download application archive",
  [`DELETE ${APPLICATION}/binaries/{binaryId}`]: "application archive; application file",
  [`GET ${APPLICATION}/bootstrapUser`]: "application credentials; application service user; run application locally",
  [`POST ${APPLICATION}/clone`]: "copy application",
  "GET /application/applicationsByName/{name}": "application by name; application named; application called",
  "GET /application/applicationsByTenant/{tenantId}": "applications available to tenant",
  "GET /application/applicationsByOwner/{tenantId}": "applications tenant owns",
  "GET /application/applicationsByUser/{username}": "applications user can access; user applications",
  "GET /application/currentApplication/settings": "own application options",
  "GET /application/currentApplication/subscriptions": "application service users; " +
    "tenants subscribed to current application",

  "POST /audit/auditRecords": "write audit entry",
  "GET /audit/auditRecords": "audit; audit device; audit update; audit alarm; audit rule; user changes; " +
    "user activity; change history; login attempts; failed logins; login history; security log; user last login; " +
    "permission changes; changed by; audit severity; audit status; audit user; audit user roles; audit group; " +
    "audit operation; audit tenant; audit application; logins; audit configuration; configuration changes",
  "GET /audit/auditRecords/{id}": "audit entry by id; audit details",

  "GET /features": "feature toggles; enabled features",
  "GET /features/{featureKey}": "feature enabled; feature status",
  "GET /features/{featureKey}/by-tenant": "tenants with feature enabled",
  "PUT /features/{featureKey}/by-tenant": "enable feature; disable feature; turn feature on off",
  "DELETE /features/{featureKey}/by-tenant": "reset feature to default",
  "PUT /features/{featureKey}/by-tenant/{tenantId}": "enable feature for subtenant; disable feature for subtenant",
  "DELETE /features/{featureKey}/by-tenant/{tenantId}": "reset subtenant feature to default",

  "GET /user/currentUser": "current user; current roles; current profile; whoami; current allowed; test credentials",
  "PUT /user/currentUser": "current profile; current email; current phone; current name; current language",
  "PUT /user/currentUser/password": "change current password; new password",
  "POST /user/currentUser/totpSecret": "tfa qr code; enroll current tfa; tfa secret",
  "POST /user/currentUser/totpSecret/activity": "enable current tfa; disable current tfa; turn current tfa on off",
  "GET /user/currentUser/totpSecret/activity": "current tfa enabled",
  "POST /user/currentUser/totpSecret/verify": "check tfa code; confirm tfa code",
  "GET /user/devicePermissions/{id}": "device permissions of user",
  "PUT /user/devicePermissions/{id}": "grant device permissions",
  "POST /user/inventoryroles": "new inventory role; role for device groups",
  "GET /user/inventoryroles": "inventory roles",
  "GET /user/inventoryroles/{id}": "inventory role permissions",
  "PUT /user/inventoryroles/{id}": "inventory role permissions; rename inventory role",
  "DELETE /user/inventoryroles/{id}": "inventory role",
  "GET /user/roles": "roles; available permissions",
  "GET /user/roles/{name}": "role by name",
  [`POST ${USERS}`]: "new user; invite user; login for user",
  [`GET ${USERS}`]: "users; users who can login; user emails; disabled users; inactive users; access to tenant; " +
    "users by status; users without tfa; search users; users who can login to tenant",
  [`GET ${USERS}/{userId}`]: "user details; user roles; user email; user last password change; user status; " +
    "user enabled; user locked",
  [`PUT ${USERS}/{userId}`]: "disable user; enable user; lock user; unlock; deactivate user; block user; " +
    "suspend user; reset user password; user email; forgot password; user left company; user password; user phone; " +
    "rename user; user owner; reactivate user; user name; user details",
  [`DELETE ${USERS}/{userId}`]: "user; user left company; user login",
  [`GET ${USERS}/{userId}/tfa`]: "user tfa enabled",
  "GET /user/{tenantId}/userByName/{username}": "user by name",
  [`POST ${GROUPS}`]: "new user group; new global role; new role",
  [`GET ${GROUPS}`]: "user groups; global roles",
  [`GET ${GROUPS}/{groupId}`]: "user group details",
  [`PUT ${GROUPS}/{groupId}`]: "rename user group; user group description; user group applications; " +
    "rename global role; global role",
  [`DELETE ${GROUPS}/{groupId}`]: "user group; global role",
  [`POST ${GROUPS}/{groupId}/roles`]: "grant role to user group; allow role; permission to global role",
  [`GET ${GROUPS}/{groupId}/roles`]: "permissions of global role; role allowed; what role may do",
  [`DELETE ${GROUPS}/{groupId}/roles/{roleId}`]: "unassign role from user group",
  [`POST ${GROUPS}/{groupId}/users`]: "user to group; assign global role to user; administrator; admin; " +
    "give user role",
  [`GET ${GROUPS}/{groupId}/users`]: "user group members; administrators; admins; who is in user group",
  [`DELETE ${GROUPS}/{groupId}/users/{userId}`]: "user from group; unassign global role; administrator; demote user",
  "GET /user/{tenantId}/groupByName/{groupName}": "user group by name",
  [`GET ${USERS}/{userId}/groups`]: "groups of user; user membership; user is member; user belongs; " +
    "user global roles; user roles",
  [`POST ${USERS}/{userId}/roles`]: "grant role to user; give user role",
  [`DELETE ${USERS}/{userId}/roles/{roleId}`]: "role from user",
  [`POST ${USERS}/{userId}/roles/inventory`]: "give user access to device group; restrict user to group; " +
    "user sees only group",
  [`GET ${USERS}/{userId}/roles/inventory`]: "user access to device groups; groups user can access",
  [`PUT ${USERS}/{userId}/roles/inventory/{id}`]: "change user access to group",
  [`DELETE ${USERS}/{userId}/roles/inventory/{id}`]: "unassign user access to group; unassign inventory role",
  "POST /user/logout": "logout; end session",
  "POST /user/logout/{tenantId}/allUsers": "logout everyone; log everybody out; force logout users; " +
    "end all user sessions; logout users from sessions",

  "POST /retention/retentions": "data retention days; expire data automatically; retention policy; " +
    "auto delete old data; keep data; keep alarms events measurements",
  "GET /retention/retentions": "retention; how long data is stored; days until data is removed; retention policy; " +
    "when old data is purged; data deleted after days; alarms events measurements removed after days",
  "GET /retention/retentions/{id}": "retention rule details",
  "PUT /retention/retentions/{id}": "data retention period; retention days; retention policy; keep data longer; " +
    "keep data shorter; keep alarms events measurements",
  "DELETE /retention/retentions/{id}": "retention policy; stop deleting data",

  "POST /tenant/tenants": "new tenant; new subtenant",
  "GET /tenant/tenants": "tenants; subtenants",
  [`GET ${TENANT}`]: "tenant details; subtenant status",
  [`PUT ${TENANT}`]: "suspend tenant; activate subtenant; tenant contact; rename tenant; disable subtenant; " +
    "enable subtenant; tenant limits; block tenant; lock tenant",
  [`DELETE ${TENANT}`]: "subtenant; close tenant",
  [`POST ${TENANT}/applications`]: "subscribe tenant to application; enable application",
  [`GET ${TENANT}/applications`]: "tenant applications; subtenant subscriptions",
  [`DELETE ${TENANT}/applications/{applicationId}`]: "unsubscribe tenant from application; " +
    "unassign application from subtenant; disable application",
  [`GET ${TENANT}/applications/restricted-roles`]: "roles forbidden to applications",
  [`POST ${TENANT}/applications/restricted-roles/{roleId}`]: "forbid role to applications",
  [`POST ${TENANT}/trusted-certificates`]: "upload certificate; trust certificate authority; trust store; " +
    "root certificate",
  [`GET ${TENANT}/trusted-certificates`]: "certificates; certificate expiry; expiring certificates; trust store; " +
    "trusted certificate authorities",
  [`POST ${TENANT}/trusted-certificates/bulk`]: "upload many certificates",
  [`GET ${TENANT}/trusted-certificates/{fingerprint}`]: "certificate details; certificate by fingerprint",
  [`PUT ${TENANT}/trusted-certificates/{fingerprint}`]: "disable certificate; enable certificate; " +
    "certificate auto registration; rename certificate",
  [`DELETE ${TENANT}/trusted-certificates/{fingerprint}`]: "certificate",
  [`GET ${TENANT}/tfa`]: "tenant tfa required; tfa strategy",
  [`PUT ${TENANT}/tfa`]: "enforce tfa; require tfa",
  [`POST ${TENANT}/trusted-certificates-pop/{fingerprint}/pop`]: "prove certificate ownership; prove private key; " +
    "signed verification code",
  [`POST ${TENANT}/trusted-certificates-pop/{fingerprint}/verification-code`]: "new verification code",

  "GET /tenant/currentTenant": "current tenant; tenant id; tenant name; tenant domain; tenant",

  "POST /tenant/trusted-certificates/verify-cert-chain": "validate certificate; certificate chain valid",
  "PUT /tenant/trusted-certificates/settings/crl": "revoke certificate; revocation; compromised certificate; " +
    "revoke device certificate",
  "GET /tenant/trusted-certificates/settings/crl": "revocation list; revoked certificates",

  "GET /tenant/statistics": "usage statistics; api requests; daily usage; data transfer",
  "GET /tenant/statistics/summary": "usage statistics; monthly usage; total usage; data transfer; storage used; " +
    "subtenant usage",
  "GET /tenant/statistics/allTenantsSummary": "usage of subtenants",
  "POST /tenant/statistics/files": "generate usage report; export usage statistics",
  "GET /tenant/statistics/files": "usage reports",
  "GET /tenant/statistics/files/{id}": "download usage report",
  "GET /tenant/statistics/files/latest/{month}": "download latest usage report",
  "GET /tenant/statistics/device/{tenantId}/monthly/{date}": "device usage per month; device data volume; " +
    "busiest devices; device messages; device with most measurements; measurements sent per device",
  "GET /tenant/statistics/device/{tenantId}/daily/{date}": "device usage per day; device data volume per day; " +
    "busiest devices; measurements sent per device",

  "POST /tenant/loginOptions": "new sso; configure sso; authentication method",
  "GET /tenant/loginOptions": "login methods; authentication options; sso; ways to login",
  [`GET ${LOGIN}`]: "sso configuration; authentication configuration",
  [`PUT ${LOGIN}`]: "sso configuration; session timeout; token lifetime; password policy; " +
    "disable basic authentication",
  [`DELETE ${LOGIN}`]: "sso configuration; authentication method",
  [`POST ${LOGIN}/accessMappings`]: "map sso claim to user group; sso role mapping",
  [`GET ${LOGIN}/accessMappings`]: "sso role mappings",
  [`PUT ${LOGIN}/accessMappings/{id}`]: "sso role mapping",
  [`DELETE ${LOGIN}/accessMappings/{id}`]: "sso role mapping",
  [`POST ${LOGIN}/inventoryAccessMappings`]: "map sso claim to inventory role",
  [`GET ${LOGIN}/inventoryAccessMappings`]: "sso inventory role mappings",
  [`PUT ${LOGIN}/inventoryAccessMappings/{id}`]: "sso inventory role mapping",
  [`DELETE ${LOGIN}/inventoryAccessMappings/{id}`]: "sso inventory role mapping",
  [`PUT ${LOGIN}/restrict`]: "restrict login option to management tenant",

  "POST /tenant/oauth": "browser login; session cookie",
  "POST /tenant/oauth/token": "login token; bearer token",

  "POST /tenant/options": "new tenant option; store secret; store tenant configuration",
  "GET /tenant/options": "tenant options; tenant configuration",
  "GET /tenant/options/{category}": "tenant options in category",
  "PUT /tenant/options/{category}": "many tenant options",
  "GET /tenant/options/{category}/{key}": "tenant option value; option by key",
  "PUT /tenant/options/{category}/{key}": "change tenant option; tenant configuration; cors",
  "DELETE /tenant/options/{category}/{key}": "tenant option",
  "PUT /tenant/options/{category}/{key}/editable": "lock option; option editable by subtenants",

  "GET /tenant/system/options": "platform version; system limits",
  "GET /tenant/system/options/{category}/{key}": "platform version; system option value",

  "POST /certificate-authority": "new certificate authority",
  "POST /certificate-authority/renew": "renew certificate authority; extend expiring certificate authority",

  "POST /.well-known/est/simpleenroll": "sign certificate request; issue device certificate; est enroll",
  "POST /.well-known/est/simplereenroll": "renew device certificate; est reenroll",
};
