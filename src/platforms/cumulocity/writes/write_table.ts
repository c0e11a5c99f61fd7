/** Every write of the core API and DTM: what people call it, its risk and how to work out what it does. */

import type { ApiRequest, JsonObject, Risk } from "../../../core/mod.ts";
import { addMeasurements, createAsset, createChild, createObject, creation, raiseAlarm, upload } from "./creations.ts";
import { deleteExternalId, deleteMatches, deleteObject, deleteRecord } from "./deletions.ts";
import { type Effect, lasting, onObject } from "./effect.ts";
import { grant } from "./grants.ts";
import { assetLink, childLink, createExternalId } from "./links.ts";
import { changeBulkOperation, sendBulkOperation, sendOperation } from "./operations.ts";
import { isPlainCreation, isPlainUpdate } from "./sensitive_fields.ts";
import { fileDescription } from "../requests/shape.ts";
import { fragmentUpdate, settingsUpdate, shownUpdate, updateAlarms, updateObjects } from "./updates.ts";
import { bodyOf, CHILDREN, DTM, listAt, OBJECTS, Routes, textAt } from "../routes.ts";

export interface Write {
  kind: string;
  risk: Risk | ((request: ApiRequest) => Risk);
  effect?: Effect;
}

const low = (kind: string): Write => ({ kind, risk: "low" });
const medium = (kind: string, effect?: Effect): Write => ({ kind, risk: "medium", effect });
const high = (kind: string, effect?: Effect): Write => ({ kind, risk: "high", effect });

/** Medium while the body shows it to be. A body that is not JSON could say anything to the tenant's parser. */
function mediumIf(isModest: (body: JsonObject) => boolean, kind: string, effect?: Effect): Write {
  const risk = (request: ApiRequest) => {
    const body = bodyOf(request);
    return body && isModest(body) ? "medium" : "high";
  };
  return { kind, risk, effect };
}

/** A short run of one device's readings is no bulk change: it adds to one history and alters nothing. */
const MAX_MEDIUM_MEASUREMENTS = 100;
function isOneUpload(body: JsonObject): boolean {
  const measurements = "measurements" in body ? listAt(body, "measurements") ?? [] : [body];
  const sources = new Set(measurements.map((measurement) => textAt(measurement, "source", "id")));
  return sources.size === 1 && measurements.length <= MAX_MEDIUM_MEASUREMENTS;
}

const isOneChild = (body: JsonObject) => !("references" in body) || listAt(body, "references")?.length === 1;

/** The `object` part becomes the file's managed object. */
const uploadRisk = ({ body }: ApiRequest): Risk =>
  body?.kind !== "form" || isPlainCreation(fileDescription(body.parts)) ? "medium" : "high";

const APPLICATION = "/application/applications/{id}";
const USER = "/user/{tenant}/users/{user}";
const GROUP = "/user/{tenant}/groups/{group}";
const TENANT = "/tenant/tenants/{tenant}";
const MAPPINGS = "/tenant/loginOptions/{option}/accessMappings|inventoryAccessMappings";
const ASSET = `${DTM}/assets/{id}`;
const SERIES = `${ASSET}/linkedSeries/{fragment}/{series}`;
const DEFINITIONS = `${DTM}/definitions/alarms|assets|events|measurements`;
const RETENTION_NOTE = "Data that the rule has deleted by then does not come back";

export const WRITES = new Routes<Write>({
  "POST /alarm/alarms": medium("Raise alarm", raiseAlarm),
  "POST /alarm/alarms/upsert": medium("Raise or update alarm", raiseAlarm),
  "PUT /alarm/alarms/{id}": medium("Update alarm", fragmentUpdate("record")),
  "PUT /alarm/alarms": high("Update all matching alarms", updateAlarms),
  "DELETE /alarm/alarms": high("Delete all matching alarms", deleteMatches("alarms")),

  "POST /event/events": medium("Create event", creation()),
  "PUT /event/events/{id}": medium("Update event", fragmentUpdate("record")),
  "DELETE /event/events/{id}": high("Delete event", deleteRecord),
  "DELETE /event/events": high("Delete all matching events", deleteMatches("events")),
  "POST /event/events/{id}/binaries": medium("Attach file to event", upload),
  "PUT /event/events/{id}/binaries": high("Replace event attachment"),
  "DELETE /event/events/{id}/binaries": high("Delete event attachment"),

  "POST /measurement/measurements": mediumIf(isOneUpload, "Add measurements", addMeasurements),
  "DELETE /measurement/measurements/{id}": high("Delete measurement"),
  "DELETE /measurement/measurements": high("Delete all matching measurements", deleteMatches("measurements")),

  [`POST ${OBJECTS}`]: mediumIf(
    (body) => !("managedObjects" in body) && isPlainCreation(body),
    "Create object",
    createObject,
  ),
  [`PUT ${OBJECTS}/{id}`]: mediumIf(isPlainUpdate, "Update object", fragmentUpdate("object")),
  [`PUT ${OBJECTS}`]: high("Update several objects", updateObjects),
  [`DELETE ${OBJECTS}/{id}`]: high("Delete object", deleteObject),
  [`POST ${CHILDREN}`]: mediumIf(
    (body) => isOneChild(body) && isPlainCreation(body),
    "Assign child",
    createChild(childLink),
  ),
  [`DELETE ${CHILDREN}`]: high("Unassign child", childLink),
  [`DELETE ${CHILDREN}/{child}`]: high("Unassign child", childLink),
  [`PUT ${OBJECTS}/{id}/user`]: high("Enable or disable device login", onObject(2, settingsUpdate())),
  "POST /inventory/binaries": { kind: "Upload file", risk: uploadRisk, effect: upload },
  "PUT /inventory/binaries/{id}": high("Replace file", onObject(2)),
  "DELETE /inventory/binaries/{id}": high("Delete file", onObject(2)),

  "POST /identity/search": low("Look up external ids"),
  "POST /identity/globalIds/{id}/externalIds": medium("Add external id", createExternalId),
  "DELETE /identity/externalIds/{type}/{value}": high("Remove external id", deleteExternalId),

  "POST /devicecontrol/operations": high("Send operation", sendOperation),
  "PUT /devicecontrol/operations/{id}": high("Update operation", shownUpdate("The device may act on it at once")),
  "DELETE /devicecontrol/operations": high("Delete all matching operations", deleteMatches("operations")),
  "POST /devicecontrol/bulkoperations": high("Send bulk operation", sendBulkOperation),
  "PUT /devicecontrol/bulkoperations/{id}": high("Change bulk operation", changeBulkOperation),
  "DELETE /devicecontrol/bulkoperations/{id}": high("Cancel bulk operation"),
  "POST /devicecontrol/newDeviceRequests": high("Register device", creation()),
  "PUT /devicecontrol/newDeviceRequests/{id}": high("Accept or update device registration"),
  "DELETE /devicecontrol/newDeviceRequests/{id}": high("Delete device registration"),
  "POST /devicecontrol/bulkNewDeviceRequests": high(
    "Register devices from a file",
    lasting("A row whose ID is already registered REPLACES that device's password"),
  ),
  "POST /devicecontrol/deviceCredentials|deviceAccessToken": high("Issue device credentials"),

  "POST /audit/auditRecords": high("Add audit record", lasting("Audit records stay for good and can name any user")),

  "POST /notification/realtime": medium("Use the real-time channel"),
  "POST /notification2/subscriptions": mediumIf((body) => body.context === "mo", "Subscribe", creation()),
  "DELETE /notification2/subscriptions/{id}": high("Delete subscription"),
  "DELETE /notification2/subscriptions": high("Delete all matching subscriptions", deleteMatches("subscriptions")),
  "POST /notification2/token": medium("Issue notification token"),
  "POST /notification2/unsubscribe": high("Remove notification consumer"),

  "POST /retention/retentions": high("Create retention rule", creation({ note: RETENTION_NOTE })),
  "PUT /retention/retentions/{id}": high("Update retention rule", settingsUpdate(RETENTION_NOTE)),
  "DELETE /retention/retentions/{id}": high("Delete retention rule", deleteRecord),

  "POST /application/applications": high("Create application", creation()),
  [`PUT ${APPLICATION}`]: high("Update application", settingsUpdate()),
  [`DELETE ${APPLICATION}`]: high("Delete application", deleteRecord),
  [`POST ${APPLICATION}/binaries|versions`]: high("Upload application"),
  [`POST ${APPLICATION}/clone`]: high("Copy application"),
  [`PUT ${APPLICATION}/versions/{version}`]: high("Retag application version"),
  [`DELETE ${APPLICATION}/versions`]: high("Delete application version"),
  [`DELETE ${APPLICATION}/binaries/{binary}`]: high("Delete application file"),
  "PUT /application/currentApplication": high("Update application"),

  "POST /user/{tenant}/users": high("Create user", creation()),
  [`PUT ${USER}`]: high("Update user", settingsUpdate()),
  [`DELETE ${USER}`]: high("Delete user"),
  [`POST ${USER}/roles`]: high("Grant permission to user", grant),
  [`DELETE ${USER}/roles/{role}`]: high("Take permission from user", grant),
  [`POST ${USER}/roles/inventory`]: high("Grant inventory roles", creation()),
  [`PUT ${USER}/roles/inventory/{id}`]: high("Change a user's inventory roles", settingsUpdate()),
  [`DELETE ${USER}/roles/inventory/{id}`]: high("Take inventory roles from user"),
  "POST /user/{tenant}/groups": high("Create global role", creation()),
  [`PUT ${GROUP}`]: high("Update global role", settingsUpdate()),
  [`DELETE ${GROUP}`]: high("Delete global role", deleteRecord),
  [`POST ${GROUP}/roles`]: high("Add permission to global role", grant),
  [`DELETE ${GROUP}/roles/{role}`]: high("Take permission from global role", grant),
  [`POST ${GROUP}/users`]: high("Grant global role", grant),
  [`DELETE ${GROUP}/users/{user}`]: high("Take global role from user", grant),
  "POST /user/inventoryroles": high("Create inventory role", creation()),
  "PUT /user/inventoryroles/{id}": high("Update inventory role", settingsUpdate()),
  "DELETE /user/inventoryroles/{id}": high("Delete inventory role", deleteRecord),
  "PUT /user/devicePermissions/{id}": high("Change device permissions", onObject(2)),
  "PUT /user/currentUser": high("Update own account", settingsUpdate()),
  "PUT /user/currentUser/password": high("Change own password"),
  "POST /user/currentUser/totpSecret": high("Issue two-factor secret"),
  "POST /user/currentUser/totpSecret/activity|verify": high("Change own two-factor login"),
  "POST /user/logout": high("Log out"),
  "POST /user/logout/{tenant}/allUsers": high("Log out every user"),

  "POST /tenant/tenants": high("Create tenant"),
  [`PUT ${TENANT}`]: high("Update tenant", settingsUpdate()),
  [`DELETE ${TENANT}`]: high("Delete tenant", lasting("All of the tenant's data goes with it")),
  [`PUT ${TENANT}/tfa`]: high("Change two-factor settings"),
  [`POST ${TENANT}/applications`]: high("Subscribe to application"),
  [`DELETE ${TENANT}/applications/{id}`]: high("Unsubscribe from application"),
  [`PUT ${TENANT}/applications/restricted-roles`]: high("Change restricted roles"),
  [`POST,DELETE ${TENANT}/applications/restricted-roles/{role}`]: high("Change restricted roles"),
  [`POST ${TENANT}/trusted-certificates`]: high("Trust certificate"),
  [`POST ${TENANT}/trusted-certificates/bulk`]: high("Trust several certificates"),
  [`PUT ${TENANT}/trusted-certificates/{fingerprint}`]: high("Update trusted certificate", settingsUpdate()),
  [`DELETE ${TENANT}/trusted-certificates/{fingerprint}`]: high("Delete trusted certificate", deleteRecord),
  [`POST ${TENANT}/trusted-certificates-pop/{fingerprint}/pop|confirmed|verification-code`]: high(
    "Prove possession of certificate",
  ),
  "POST /tenant/trusted-certificates/verify-cert-chain": low("Verify certificate chain"),
  "PUT /tenant/trusted-certificates/settings/crl": high("Revoke certificates"),
  "POST /certificate-authority": high("Create certificate authority"),
  "POST /certificate-authority/renew": high("Renew certificate authority"),
  "POST /.well-known/est/simpleenroll|simplereenroll": high("Issue device certificate"),
  "POST /tenant/statistics/files": high("Generate statistics file"),
  "POST /tenant/loginOptions": high("Add login option"),
  "PUT /tenant/loginOptions/{option}": high("Update login option"),
  "DELETE /tenant/loginOptions/{option}": high("Delete login option"),
  "PUT /tenant/loginOptions/{option}/restrict": high("Restrict login option"),
  [`POST ${MAPPINGS}`]: high("Add access mapping"),
  [`PUT ${MAPPINGS}/{id}`]: high("Update access mapping"),
  [`DELETE ${MAPPINGS}/{id}`]: high("Delete access mapping"),
  "POST /tenant/oauth": high("Log in"),
  "POST /tenant/oauth/token": high("Log in"),
  "POST /tenant/options": high("Set tenant option", lasting("It overwrites an option with the same key")),
  "PUT /tenant/options/{category}": high("Set tenant options"),
  "PUT /tenant/options/{category}/{key}": high("Set tenant option"),
  "PUT /tenant/options/{category}/{key}/editable": high("Lock or unlock tenant option"),
  "DELETE /tenant/options/{category}/{key}": high("Delete tenant option"),
  "PUT,DELETE /features/{key}/by-tenant": high("Switch feature"),
  "PUT,DELETE /features/{key}/by-tenant/{tenant}": high("Switch feature"),

  // With `X-Upsert-Mode`, creating an asset changes the one that has the same external id.
  [`POST ${DTM}/assets`]: mediumIf(isPlainUpdate, "Create asset", createAsset),
  [`PUT ${ASSET}`]: mediumIf(isPlainUpdate, "Update asset", fragmentUpdate("asset")),
  [`DELETE ${ASSET}`]: high("Delete asset", deleteObject),
  [`POST ${ASSET}/subAssets|devices/{child}`]: medium("Assign to asset", assetLink),
  [`DELETE ${ASSET}/subAssets|devices/{child}`]: high("Unassign from asset", assetLink),
  [`POST ${ASSET}/linkedSeries`]: medium("Link series to asset", onObject(3)),
  [`DELETE ${ASSET}/linkedSeries`]: high("Delete linked series", onObject(3, deleteMatches("linked series"))),
  [`POST,PUT ${SERIES}/source`]: medium("Set source of linked series", onObject(3)),
  [`PUT ${SERIES}/source/type`]: medium("Update linked series", onObject(3)),
  [`PUT ${SERIES}/label`]: medium("Update linked series", onObject(3)),
  [`DELETE ${SERIES}/source`]: high("Delete source of linked series", onObject(3)),
  [`POST ${DEFINITIONS}`]: medium("Create definition", creation({ idField: "identifier" })),
  [`PUT ${DEFINITIONS}`]: medium("Update definition"),
  [`DELETE ${DEFINITIONS}|properties/{identifier}`]: high("Delete definition"),
  [`POST ${DTM}/definitions/properties`]: medium("Create definition"),
  [`PUT ${DTM}/definitions/properties/{identifier}`]: medium("Update definition"),
  [`POST ${DTM}/definitions/properties/compose`]: low("Compose schema"),
});
