import type { JsonObject } from "../../../core/mod.ts";
import { bodyOf, bodyType, listIn } from "../body.ts";
import { type Call, emptyResponse, isStored, jsonResponse, mediaType, route } from "../call.ts";
import { periodOf } from "../parameters.ts";
import { invalid } from "../refusal.ts";
import { pageOf } from "../paging.ts";
import type { Reading, ReadingFilter } from "../fleet/readings.ts";
import { countReadings, deleteReadings, readings, valuesOf } from "../fleet/readings.ts";
import { guardBulkChange, newReport, reportView, visibleReports } from "../reports.ts";
import { seriesOf } from "./series.ts";
import type { Report } from "../state.ts";

const HOUR_MS = 3_600_000;

function filterOf(call: Call, fragmentParameter: string, seriesParameter?: string): ReadingFilter {
  const [source, type, fragment, series] = ["source", "type", fragmentParameter, seriesParameter]
    .map((name) => (name && call.query.get(name)) || undefined);
  return { source, type, fragment, series, ...periodOf(call) };
}

function list(call: Call): Response {
  const filter = filterOf(call, "valueFragmentType", "valueFragmentSeries");
  const isVisible = visibleReports(call, "MEASUREMENT");
  const items = readings(call.state, filter, !(periodOf(call) && call.query.get("revert") === "false"));
  const visible = isVisible && ((reading: Reading) => isVisible(reading.build()));
  const render = (reading: Reading) => reportView(call, "MEASUREMENT", reading.build());
  const page = pageOf(call, "measurements", items, render, { count: () => countReadings(call.state, filter), visible });
  const accept = call.request.headers.get("accept")?.toLowerCase() ?? "*/*";
  if (accept.startsWith("text/csv")) return asCsv(call, page.measurements as Report[]);
  const wantsJson = ["*/*", "application/json", mediaType("measurementcollection")].some((t) => accept.includes(t));
  return wantsJson ? jsonResponse("measurementcollection", page) : emptyResponse(406);
}

function asCsv({ state }: Call, measurements: Report[]): Response {
  const rows = measurements.flatMap((measurement) =>
    valuesOf(measurement).map(({ fragment, series, value, unit }) => {
      const { time, source: { id } } = measurement;
      return [time, id, state.managedObjects.get(id)?.name, `${fragment}.${series}`, value, unit];
    })
  );
  const quote = (cell: unknown) => /[",\r\n]/.test(String(cell)) ? `"${String(cell).replaceAll('"', '""')}"` : cell;
  const lines = [["time", "source", "device_name", "fragment.series", "value", "unit"], ...rows]
    .map((row) => `${row.map(quote).join(",")}\r\n`);
  return new Response(lines.join(""), { headers: { "content-type": "text/csv;charset=UTF-8" } });
}

function create(call: Call): JsonObject {
  const isCollection = bodyType(call.request) === mediaType("measurementcollection");
  const measurements = (isCollection ? listIn(bodyOf(call), "measurements") : [bodyOf(call)]).map((body) => {
    const report = newReport(call, "MEASUREMENT", body);
    if (valuesOf(report).some(({ value }) => typeof value !== "number")) throw invalid("A value must be a number");
    return { ...report, id: report.id.padStart(24, "f") };
  });
  if (isStored(call)) measurements.forEach((measurement) => call.state.measurements.push(measurement));
  const views = measurements.map((measurement) => reportView(call, "MEASUREMENT", measurement));
  return isCollection ? { measurements: views } : views[0]!;
}

export const measurementRoutes = [
  route("GET /measurement/measurements", "*", list),
  route("POST /measurement/measurements", "measurement", create, ["measurement", "measurementcollection"]),
  route("DELETE /measurement/measurements", "*", (call) => {
    guardBulkChange(call, "MEASUREMENT", ["source", "dateFrom", "dateTo"]);
    const filter = filterOf(call, "fragmentType");
    // An open end is infinite, and its remainder NaN.
    if ([filter.fromMs, filter.toMs].some((timeMs = 0) => timeMs % HOUR_MS)) throw invalid("Dates must be full hours");
    deleteReadings(call.state, filter);
  }),
  route("GET /measurement/measurements/series", "json", seriesOf),
  // Tenants that store time series cannot address one measurement.
  route("GET /measurement/measurements/{id}", "*", () => emptyResponse(405)),
];
