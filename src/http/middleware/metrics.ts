/** See https://prometheus.io/docs/instrumenting/exposition_formats/#text-based-format. */
import process from "node:process";
import type { AuditSink } from "../../gate/mod.ts";
import type { CallRecord } from "../../store/mod.ts";

const BUCKET_SECONDS = [0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, Infinity];
const TOOLS = ["query", "execute", "apply", "api", "plans", "resources/read"];
const ROUTES = ["mcp", "api", "plans", "approvals", "oauth2", "metrics"];
const CATALOG_TOOL = /^(get|head|options|post|put|patch|delete|trace)_/;

class Counter {
  readonly #values = new Map<string, number>();

  add(labels: string, amount = 1): void {
    this.#values.set(labels, (this.#values.get(labels) ?? 0) + amount);
  }

  lines(name: string): string[] {
    return [...this.#values].map(([labels, value]) => `${name}{${labels}} ${value}`);
  }
}

/** Every label's value comes from a fixed list, so nothing of a caller or a tenant shows, and series stay few. */
export class Metrics implements AuditSink {
  readonly #responses = new Counter();
  readonly #calls = new Counter();
  readonly #requests = new Counter();
  readonly #durations = new Map<string, { sum: number; counts: number[] }>();

  countResponse(path: string, status: number): void {
    const first = path.split("/", 2)[1]!;
    this.#responses.add(`route="${ROUTES.includes(first) ? first : "other"}",status="${status}"`);
  }

  onCall({ tool, status, durationMs = 0, requests }: CallRecord): void {
    const label = `tool="${TOOLS.includes(tool) ? tool : CATALOG_TOOL.test(tool) ? "catalog" : "other"}"`;
    this.#calls.add(`${label},status="${status}"`);
    for (const { risk, status } of requests) this.#requests.add(`risk="${risk}",status="${status}"`);
    const durations = this.#durations.getOrInsertComputed(
      label,
      () => ({ sum: 0, counts: BUCKET_SECONDS.map(() => 0) }),
    );
    durations.sum += durationMs / 1000;
    for (const [index, bound] of BUCKET_SECONDS.entries()) if (durationMs / 1000 <= bound) durations.counts[index]!++;
  }

  respond(): Response {
    const family = (name: string, type: string, help: string, lines: (name: string) => string[]): string[] => {
      return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...lines(name)];
    };
    const counter = (name: string, help: string, values: Counter): string[] =>
      family(name, "counter", help, () => values.lines(name));
    const gauge = (name: string, help: string, value: number): string[] =>
      family(name, "gauge", help, () => [`${name} ${value}`]);
    const lines = [
      counter("mc8yp_http_responses_total", "HTTP responses.", this.#responses),
      counter("mc8yp_calls_total", "Tool and REST calls.", this.#calls),
      counter("mc8yp_platform_requests_total", "Requests that came to the gate.", this.#requests),
      family("mc8yp_call_duration_seconds", "histogram", "Time that a call took.", (name) => this.#histogram(name)),
      gauge("process_resident_memory_bytes", "Memory of the server, without its sandboxes.", process.memoryUsage().rss),
      gauge("process_start_time_seconds", "When the server started.", Math.round(performance.timeOrigin / 1000)),
    ].flat();
    return new Response(`${lines.join("\n")}\n`, {
      headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
    });
  }

  #histogram(name: string): string[] {
    return [...this.#durations].flatMap(([label, { sum, counts }]) => [
      ...BUCKET_SECONDS.map((bound, index) =>
        `${name}_bucket{${label},le="${bound === Infinity ? "+Inf" : bound}"} ${counts[index]}`
      ),
      `${name}_sum{${label}} ${sum}`,
      `${name}_count{${label}} ${counts.at(-1)}`,
    ]);
  }
}
