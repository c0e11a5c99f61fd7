/**
 * What operators say, under the documents' words for it. A meaning that begins with create, update or delete also
 * says which method is wanted when its phrase opens an order, as in "reboot the pump".
 */
const SAYINGS: Record<string, string> = {
  "device": "machine, equipment, sensor, gateway, tracker, controller, plc, unit, node, appliance, instrument, " +
    "meter, pump, motor, compressor, valve, fan, boiler, chiller, oven, furnace, conveyor, robot, turbine, generator, " +
    "inverter, charger, camera, router, modem, thermostat, freezer, fridge, tank, crane, elevator, truck, vehicle, " +
    "forklift, hvac, cnc, thing, light, lamp, relay, heater, drive, scanner, printer, beacon, station, substation, engine",
  "device fleet": "fleet",
  "group": "site, plant, factory, building, floor, hall, area, zone, region, folder, facility, warehouse, workshop, " +
    "production line, subgroup",
  "user group": "global role, team, admin, administrator",
  "user":
    "account, person, people, colleague, employee, staff, technician, engineer, contractor, somebody, someone, operator, everybody, everyone, anybody",
  "role": "permission, privilege, rights, access rights",
  "measurement": "reading, telemetry, metric, sample, sensor data, sensor value, temperature, temp, humidity, " +
    "pressure, vibration, voltage, power, energy, consumption, speed, rpm, flow, battery, signal strength, rssi, " +
    "co2, fuel, torque, kwh, cpu, noise, level, degrees, celsius, hot, cold, warm, weight, water, gas, electricity, measured",
  "series": "data point, datapoint, channel, signal",
  "measurement series": "time series, timeseries",
  "series aggregate": "average, avg, mean, min, max, minimum, maximum, peak, highest, lowest, hottest, coldest, sum, " +
    "hourly, per hour, per minute, per day, trend, aggregated, aggregation, downsample, percentile, median, plot, chart, graph, curve, over time",
  "alarm": "alert, fault, incident, warning, problem, issue, error, malfunction, critical, major, minor, severity, " +
    "unacknowledged, unresolved, anomaly, trouble, tripped, outage, breakdown",
  "update alarm acknowledge": "acknowledge, ack, silence, dismiss, mute, confirm",
  "update clear": "resolve, close, reopen",
  "update severity": "escalate, downgrade",
  "create raise": "raise, fire",
  "create event": "note, annotate, comment",
  "create record": "record, log, report, ingest",
  "event": "happened, occurred, occurrence, activity, timeline, logbook",
  "operation": "command, job, task, instruction, action",
  "create operation restart": "reboot, restart, power cycle, shut down, shutdown, factory reset",
  "create operation install": "install, onto, flash, upgrade, push, ota, fota, patch, remotely, remote",
  "create operation":
    "switch, actuate, ask, instruct, request, tell the, tell a, have the, make the, dim, calibrate, ping, wake",
  "create bulk operation": "roll out, rollout, campaign, in stages, staggered, fleet wide",
  "bulk": "mass, batch, at once, in one go, in one call, in one request, multiple, several",
  "pending": "queued, waiting, stuck, outstanding",
  "successful": "succeed, success, finish, complete, go through, worked",
  "external id":
    "serial, serial number, imei, iccid, imsi, mac, mac address, deveui, vin, barcode, external identifier",
  "availability": "online, offline, reachable, unreachable, unavailable, connectivity, connection status, " +
    "disconnected, last seen, last message, last contact, heartbeat, alive, stale, silent, communicate, stopped sending, not sending, stopped reporting, gone quiet, checked in",
  "position": "where is, where are, location, located, gps, coordinates, latitude, longitude, map, geolocation",
  "hardware": "manufacturer, vendor",
  "fragment property": "attribute, metadata, field, tag, label",
  "create register": "register, onboard, enroll, enrol, provision, commission",
  "register": "registration, onboarding request",
  "update accept": "accept, approve, approval, admit, join",
  "delete": "decommission, retire, scrap, kick, offboard, clear out",
  "file binary": "document, image, photo, picture, pdf, attachment, zip, archive, blob",
  "audit": "audit trail, audit log, change log, changelog, compliance, who did",
  "login": "log in, sign in, logon, signin",
  "logout": "log out, sign out, log off",
  "login option sso": "sso, single sign on, oauth2, saml, oidc, identity provider",
  "tfa": "2fa, mfa, totp, two factor, multi factor, second factor, authenticator",
  "current": "my, myself, mine, am i, do i, logged in as",
  "tenant subtenant": "subtenant, sub tenant, customer, organization, organisation",
  "option": "setting, preference, key value",
  "configuration": "config, reconfigure",
  "feature toggle": "feature flag, preview, beta",
  "usage statistics": "usage, billing, bill, invoice, quota, storage, stats, traffic, api call",
  "retention": "retain, kept, keep, ttl, time to live, housekeeping, automatically",
  "application": "app, microservice, plugin, extension, web app, webapp",
  "create upload": "deploy",
  "create copy": "clone, duplicate",
  "certificate": "cert, x509, pem, tls",
  "certificate authority": "ca",
  "notification subscription":
    "notified, notify, real time, realtime, live, websocket, webhook, listen, stream, receive",
  "create notification subscription": "get notified",
  "asset dtm": "digital twin, twin",
  "definition": "schema, template, defined, define",
  "asset definition": "asset type, asset model",
  "assign": "link, attach, connect, bind, associate, move, put",
  "unassign": "unlink, detach, disconnect, unbind, revoke, out of",
  "delete unassign group": "ungroup",
  "token": "jwt, bearer",
  "progress": "how far, percent done",
  "latest": "newest, recent",
  "contents": "what is in, what s in, whats in",
  "create assign access": "let, permit",
  "root": "top level",
  "history": "historical, historic",
  "child": "children, below, under, beneath, behind, inside, contain, downstream, nested",
};

export const VOCABULARY: Record<string, string> = Object.fromEntries(
  Object.entries(SAYINGS).flatMap(([meaning, sayings]) => sayings.split(", ").map((saying) => [saying, meaning])),
);
