const NOW = "new Date().toISOString()";
const YESTERDAY = "new Date(Date.now() - 86_400_000).toISOString()";
const SOURCE = 'source: "<deviceId>"';
const ABOUT_DEVICE = 'source: { id: "<deviceId>" }';
const RANGE = 'dateFrom: "<ISO 8601 time>", dateTo: "<ISO 8601 time>"';
const ID = 'params: { id: "<id>" }';
const CHILD = '{ managedObject: { id: "<childId>" } }';
const UPLOAD = 'body: { object: { name: "notes.txt", type: "text/plain" }, ' +
  'file: { filename: "notes.txt", type: "text/plain", data: "<content>" } }';

/**
 * The options of a typical call, as source text, where the document's own would mislead: a bulk write without a
 * filter, a body that names no command, a list in the wrong order.
 */
export const EXAMPLE_OPTIONS: Record<string, string> = {
  "GET /inventory/managedObjects": 'query: { q: cumulocity.filter`name eq ${"<name>*"}`, withChildren: false }',
  "POST /inventory/managedObjects": 'body: { name: "<name>", type: "<type>", c8y_IsDevice: {} }',
  "PUT /inventory/managedObjects": 'body: { managedObjects: [{ id: "<id>", name: "<name>" }] }',
  "PUT /inventory/managedObjects/{id}": `${ID}, body: { name: "<name>" }`,
  ...Object.fromEntries(["Assets", "Devices", "Additions"].flatMap((kind) => [
    [`POST /inventory/managedObjects/{id}/child${kind}`, `${ID}, body: ${CHILD}`],
    [`DELETE /inventory/managedObjects/{id}/child${kind}`, `${ID}, body: { references: [${CHILD}] }`],
  ])),
  "POST /inventory/binaries": UPLOAD,
  "GET /identity/externalIds/{type}/{externalId}": 'params: { type: "c8y_Serial", externalId: "<serial number>" }',
  "GET /alarm/alarms": "query: { resolved: false }",
  "GET /alarm/alarms/count": "query: { resolved: false }",
  "POST /alarm/alarms": `body: { ${ABOUT_DEVICE}, type: "<type>", text: "<text>", severity: "MINOR", time: ${NOW} }`,
  "PUT /alarm/alarms": `query: { ${SOURCE}, status: "ACTIVE" }, body: { status: "ACKNOWLEDGED" }`,
  "PUT /alarm/alarms/{id}": `${ID}, body: { status: "ACKNOWLEDGED" }`,
  "DELETE /alarm/alarms": `query: { ${SOURCE}, status: "CLEARED" }`,
  "GET /event/events": `query: { ${SOURCE}, dateFrom: ${YESTERDAY} }`,
  "POST /event/events": `body: { ${ABOUT_DEVICE}, type: "<type>", text: "<text>", time: ${NOW} }`,
  "POST /event/events/{id}/binaries": `${ID}, ${UPLOAD}`,
  "DELETE /event/events": `query: { ${SOURCE}, ${RANGE} }`,
  "GET /measurement/measurements": `query: { ${SOURCE}, dateFrom: ${YESTERDAY}, revert: true }`,
  "GET /measurement/measurements/series": `query: { ${SOURCE}, series: ["<fragment>.<series>"], ` +
    `dateFrom: ${YESTERDAY}, dateTo: ${NOW}, aggregationType: "HOURLY" }`,
  "POST /measurement/measurements": `body: { ${ABOUT_DEVICE}, type: "<type>", time: ${NOW}, ` +
    'c8y_Temperature: { T: { value: 21.5, unit: "°C" } } }',
  "DELETE /measurement/measurements": `query: { ${SOURCE}, ${RANGE} }`,
  "GET /devicecontrol/operations": `query: { deviceId: "<deviceId>", dateFrom: ${YESTERDAY}, revert: true }`,
  "POST /devicecontrol/operations": 'body: { deviceId: "<deviceId>", description: "Restart", c8y_Restart: {} }',
  "PUT /devicecontrol/operations/{id}": `${ID}, body: { status: "FAILED", failureReason: "Cancelled" }`,
  "DELETE /devicecontrol/operations": 'query: { deviceId: "<deviceId>", status: "SUCCESSFUL" }',
  "POST /devicecontrol/bulkNewDeviceRequests": 'body: { file: { filename: "devices.csv", type: "text/csv", ' +
    'data: "ID;CREDENTIALS\\n<serial number>;<password>" } }',
  "POST /devicecontrol/bulkoperations": 'body: { groupId: "<groupId>", startDate: "<ISO 8601 time>", ' +
    'creationRamp: 15, operationPrototype: { description: "Restart", c8y_Restart: {} } }',
  "GET /audit/auditRecords": `query: { dateFrom: ${YESTERDAY}, dateTo: ${NOW} }`,
  "POST /retention/retentions": 'body: { dataType: "EVENT", type: "<type>", maximumAge: 365 }',
  "PUT /retention/retentions/{id}": `${ID}, body: { maximumAge: 365 }`,
  "POST /user/{tenantId}/users/{userId}/roles/inventory": 'params: { tenantId: "<tenantId>", userId: "<userId>" }, ' +
    'body: { managedObject: "<managedObject>", roles: [{ name: "Reader" }] }',
  "PUT /tenant/options/{category}": 'params: { category: "<category>" }, body: { "<key>": "<value>" }',
  "DELETE /notification2/subscriptions": `query: { context: "mo", ${SOURCE} }`,
  "DELETE /application/applications/{id}/versions": `${ID}, query: { version: "<version>" }`,
  "DELETE /service/dtm/assets/{assetId}/linkedSeries":
    'params: { assetId: "<assetId>" }, query: { fragment: "<fragment>", series: "<series>" }',
};
