/** See https://prometheus.io/docs/instrumenting/exposition_formats/#text-based-format. */
import process from "node:process";
import type { AuditSink, CallRecord } from "../../audit/mod.ts";

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, Infinity];
const TOOLS = ["query", "execute", "apply", "api", "plans", "files", "resources/read"];
const ROUTES = ["mcp", "api", "plans", "files", "approvals", "oauth2", "metrics"];
const CATALOG_TOOL = /^(get|head|options|post|put|patch|delete|trace)_/;

const FAMILIES = {
  mc8yp_http_responses_total: ["counter", "HTTP responses."],
  mc8yp_calls_total: ["counter", "Tool and REST calls."],
  mc8yp_platform_requests_total: ["counter", "Requests that came to the gate."],
  mc8yp_call_duration_seconds: ["histogram", "Time that a call took."],
  process_resident_memory_bytes: ["gauge", "Memory of the server, without its sandboxes."],
  process_start_time_seconds: ["gauge", "When the server started."],
};

/** A caller can give a tool any name. */
export const toolLabel = (tool: string): string =>
  TOOLS.includes(tool) ? tool : CATALOG_TOOL.test(tool) ? "catalog" : "other";

/** Every label's value comes from a fixed list, so nothing of a caller or a tenant shows, and series stay few. */
export class Metrics implements AuditSink {
  readonly #series = new Map([["process_start_time_seconds", Math.round(performance.timeOrigin / 1000)]]);

  countResponse(path: string, status: number): void {
    const first = path.split("/", 2)[1]!;
    this.#add(`mc8yp_http_responses_total{route="${ROUTES.includes(first) ? first : "other"}",status="${status}"}`);
  }

  onCall({ tool, status, durationMs = 0, requests }: CallRecord): void {
    const [label, seconds] = [`tool="${toolLabel(tool)}"`, durationMs / 1000];
    this.#add(`mc8yp_calls_total{${label},status="${status}"}`);
    for (const { risk, status } of requests) {
      this.#add(`mc8yp_platform_requests_total{risk="${risk}",status="${status}"}`);
    }
    for (const bound of BUCKET_SECONDS) {
      const le = bound === Infinity ? "+Inf" : bound;
      this.#add(`mc8yp_call_duration_seconds_bucket{${label},le="${le}"}`, Number(seconds <= bound));
    }
    this.#add(`mc8yp_call_duration_seconds_sum{${label}}`, seconds);
    this.#add(`mc8yp_call_duration_seconds_count{${label}}`);
  }

  respond(): Response {
    this.#series.set("process_resident_memory_bytes", process.memoryUsage().rss);
    const samples = [...this.#series].map(([series, value]) => `${series} ${value}\n`);
    const text = Object.entries(FAMILIES).flatMap(([name, [type, help]]) => [
      `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`,
      ...samples.filter((sample) => sample.startsWith(name)),
    ]);
    return new Response(text.join(""), { headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" } });
  }

  #add(series: string, amount = 1): void {
    this.#series.set(series, (this.#series.get(series) ?? 0) + amount);
  }
}
