/**
 * What operators say, under the documents' words for it. A meaning that begins with create, update or delete also
 * says which method is wanted when its phrase opens an order, as in "reboot the pump".
 */
const SAYINGS: Record<string, string> = {
  "device": "machine, equipment, sensor, gateway, tracker, controller, plc, unit, node, appliance, instrument, " +
    "meter, pump, motor, compressor, valve, fan, boiler, chiller, oven, furnace, conveyor, robot, turbine, " +
    "generator, inverter, charger, camera, router, modem, thermostat, freezer, fridge, tank, crane, elevator, " +
    "truck, vehicle, forklift, hvac, cnc, thing, light, lamp, relay, heater, drive, scanner, printer, beacon, " +
    "station, substation, engine, kit, hub, gw, rtu, ahu, hmi, ups, press, mixer, lathe, dryer, cooler, heat pump, " +
    "actuator, probe, detector, logger, transformer, kiosk, van, trailer, container, silo, box, edge, " +
    "endpoint device",
  "device fleet": "fleet",
  "group": "site, plant, factory, building, floor, hall, area, zone, region, folder, facility, warehouse, workshop, " +
    "production line, subgroup, depot, campus, store room, department, branch, office, room, line",
  "user group": "global role, team, admin, administrator",
  "user": "account, person, people, colleague, employee, staff, technician, engineer, contractor, somebody, someone, " +
    "operator, everybody, everyone, anybody, he, she, him, her, his, intern, new hire, coworker, teammate, " +
    "member of staff, worker, supervisor, auditor, username",
  "role": "permission, privilege, rights, access rights",
  "measurement": "reading, telemetry, metric, sample, sensor data, sensor value, temperature, temp, humidity, " +
    "pressure, vibration, voltage, power, energy, consumption, speed, rpm, flow, battery, signal strength, rssi, " +
    "co2, fuel, torque, kwh, cpu, noise, level, degrees, celsius, hot, cold, warm, weight, water, gas, " +
    "electricity, measured, how full, state of charge, soc, load, amps, watts, wattage, frequency, moisture, ph, " +
    "lux, air quality, odometer, mileage, runtime, operating hours, throughput, utilization, utilisation, oee, " +
    "kpi, memory, outlier",
  "series": "data point, datapoint, channel, signal",
  "measurement series": "time series, timeseries",
  "series aggregate": "average, avg, mean, min, max, minimum, maximum, peak, highest, lowest, hottest, coldest, sum, " +
    "hourly, per hour, per minute, per day, trend, aggregated, aggregation, downsample, percentile, median, plot, " +
    "chart, graph, curve, over time, highs, lows, spike, exceed, bucket, rollup, weekly",
  "alarm": "alert, fault, incident, warning, problem, issue, error, malfunction, critical, major, minor, severity, " +
    "unacknowledged, unresolved, anomaly, trouble, tripped, outage, breakdown, unacked, went wrong, gone wrong, " +
    "broken, faulty, overheating, leak, flapping, firing",
  "update alarm acknowledge": "acknowledge, ack, silence, dismiss, mute, confirm, snooze",
  "update clear": "resolve, close, reopen",
  "update severity": "escalate, downgrade",
  "create raise": "raise, fire",
  "create event": "note, annotate, comment",
  "create record": "record, log, report, ingest",
  "event": "happened, occurred, occurrence, activity, timeline, logbook",
  "operation": "command, job, task, instruction, action, cmd",
  "create operation restart": "reboot, restart, power cycle, shut down, shutdown, factory reset, bounce, " +
    "cycle power",
  "create operation install": "install, onto, flash, upgrade, push, ota, fota, patch, remotely, remote, roll back, " +
    "rollback, reflash",
  "create operation": "switch, actuate, ask, instruct, request, tell the, tell a, have the, make the, dim, " +
    "calibrate, ping, wake",
  "create bulk operation": "roll out, rollout, campaign, in stages, staggered, fleet wide",
  "bulk": "mass, batch, at once, in one go, in one call, in one request, multiple, several",
  "pending": "queued, waiting, stuck, outstanding, queue, backlog, unprocessed",
  "successful": "succeed, success, finish, complete, go through, worked",
  "external id": "serial, serial number, imei, iccid, imsi, mac, mac address, deveui, vin, barcode, " +
    "external identifier, sn, s n, eui, erp number, asset tag, part number, client id",
  "availability": "online, offline, reachable, unreachable, unavailable, connectivity, connection status, " +
    "disconnected, last seen, last message, last contact, heartbeat, alive, stale, silent, communicate, " +
    "stopped sending, not sending, stopped reporting, gone quiet, checked in, phone home, hear from, heard from, " +
    "dropped off, dead, unresponsive, not responding, lost connection, lost contact, went dark, gone dark, uptime, " +
    "check in, not seen, in touch, no data",
  "position": "where is, where are, location, located, gps, coordinates, latitude, longitude, map, geolocation",
  "hardware": "manufacturer, vendor",
  "fragment property": "attribute, metadata, field, tag, label, custom data, warranty, cost center, cost centre",
  "create register": "register, onboard, enroll, enrol, provision, commission",
  "register": "registration, onboarding request",
  "update accept": "accept, approve, approval, admit, join, let in",
  "delete": "decommission, retire, scrap, kick, offboard, clear out",
  "file binary": "document, image, photo, picture, pdf, attachment, zip, archive, blob, snapshot, screenshot",
  "audit": "audit trail, audit log, change log, changelog, compliance, who did, tampered, paper trail, by whom, " +
    "what changed, was changed, were changed, was modified, were modified, was edited, was deleted, were deleted, " +
    "got deleted",
  "login": "log in, sign in, logon, signin",
  "logout": "log out, sign out, log off, kick out",
  "login option sso": "sso, single sign on, oauth2, saml, oidc, identity provider, azure ad, entra, okta, keycloak, " +
    "idp, openid, active directory",
  "tfa": "2fa, mfa, totp, two factor, multi factor, second factor, authenticator, otp, one time password, six digit, " +
    "two step",
  "current": "my, myself, mine, am i, do i, logged in as",
  "tenant subtenant": "subtenant, sub tenant, customer, organization, organisation, client",
  "option": "setting, preference, key value",
  "configuration": "config, reconfigure",
  "feature toggle": "feature flag, preview, beta",
  "usage statistics": "usage, billing, bill, invoice, quota, storage, stats, traffic, api call, how much data, " +
    "data volume, bandwidth",
  "retention": "retain, kept, keep, ttl, time to live, housekeeping, automatically, auto delete, auto purge",
  "application": "app, microservice, plugin, extension, web app, webapp, cockpit, device management, ui, widget",
  "create upload": "deploy",
  "create copy": "clone, duplicate",
  "certificate": "cert, x509, pem, tls, mtls, ssl",
  "certificate authority": "ca",
  "notification subscription": "notified, notify, real time, realtime, live, websocket, webhook, listen, stream, " +
    "receive, as they arrive, as they happen, consumer",
  "create notification subscription": "get notified, get live, get real time, get realtime, get alerted",
  "asset dtm": "digital twin, twin",
  "definition": "schema, template, defined, define, declare, blueprint",
  "asset definition": "asset type, asset model, kind of asset, type of asset",
  "assign": "link, attach, connect, bind, associate, move, put, pair, mount, hook up",
  "unassign": "unlink, detach, disconnect, unbind, revoke, out of, unpair, unmount",
  "delete unassign group": "ungroup",
  "token": "jwt, bearer",
  "progress": "how far, percent done",
  "latest": "newest, recent",
  "contents": "what is in, what s in, whats in",
  "create assign access": "let, permit, authorize, authorise",
  "root": "top level",
  "history": "historical, historic",
  "child": "children, below, under, beneath, behind, inside, contain, downstream, nested, hang off, slave, " +
    "descendant",
  "count": "tally, how big",
  "mobile network": "sim, cellular, apn, carrier",
  "version": "release, revision",
  "platform": "cumulocity, c8y, backend",
  "update cancel": "halt, kill, never mind, scrub",
  "delete reject": "turn down, decline, deny, refuse",
  "update disable": "freeze, ban",
  "update enable": "opt in, reenable, re enable",
  "update renew": "rotate, reissue, refresh",
  "update replace": "swap, repoint",
  "required": "mandatory, compulsory",
  "csv": "spreadsheet",
  "certificate request": "csr",
  "revocation": "crl, blacklist, blocklist",
  "definition catalog": "catalogue",
  "child asset": "subasset, sub asset, component",
  "parent": "ancestor",
  "access": "can see, allowed to see, visible to, visibility",
  "managed object": "mo",
  "software": "package, agent, driver, library",
  "modbus": "modbus register, holding register, coil",
  "user name": "last name, first name, surname, display name",
  "maintenance": "under repair, out of service, servicing",
};

export const VOCABULARY: Record<string, string> = Object.fromEntries(
  Object.entries(SAYINGS).flatMap(([meaning, sayings]) => sayings.split(", ").map((saying) => [saying, meaning])),
);
