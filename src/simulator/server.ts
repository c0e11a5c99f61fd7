import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "./random.ts";

export interface ReceivedRequest {
  method: string;
  /** As it came on the wire: still percent-encoded, without the query string. */
  path: string;
  query: URLSearchParams;
  headers: Headers;
  body: Uint8Array<ArrayBuffer>;
  /** Whose valid credentials it carried. */
  user?: string;
  /** Whom it was for, where several tenants share the address. */
  tenantId?: string;
}

/** Answers in the simulator's place, or calls `next` to let the request through. It may read the request's body. */
export type Interceptor = (request: Request, next: () => Promise<Response>) => Response | Promise<Response>;

export interface SimulatorOptions {
  /** On loopback. Defaults to any free port. */
  port?: number;
  /** Added to every request. */
  latencyMs?: number;
  /** A request takes up to this much longer, so that answers overtake each other. */
  latencyJitterMs?: number;
  /** Defaults to true. Turn it off for long runs, since the record only grows. */
  recordRequests?: boolean;
}

export interface Simulator extends AsyncDisposable {
  /** Without a trailing slash. */
  url: string;
  /** In order of arrival, intercepted ones too. */
  requests: ReceivedRequest[];
  /** The interceptor added last runs first. Returns a function that removes it. */
  intercept(interceptor: Interceptor): () => void;
  /** Also ends the requests in flight. */
  close(): Promise<void>;
}

export interface Simulation {
  /** `original` has no body left to read. */
  answer(request: ReceivedRequest, original: Request): Response | Promise<Response>;
  identify?(request: ReceivedRequest): string | undefined;
  stop?(): void;
}

const NO_BODY = new Uint8Array();

/** Serves a simulated platform on loopback, with the hooks that tests need. */
export function serveSimulation(simulation: Simulation, options: SimulatorOptions = {}): Simulator {
  const { port = 0, latencyMs = 0, latencyJitterMs = 0, recordRequests = true } = options;
  const requests: ReceivedRequest[] = [];
  const interceptors = new Set<{ run: Interceptor }>();
  const random = new Random(1);
  const closing = new AbortController();

  async function receive(original: Request): Promise<Response> {
    const { method, url, headers } = original;
    const [, path = "/", search] = /^\w+:\/\/[^/]*([^?]*)(\?.*)?$/s.exec(url) ?? [];
    const request: ReceivedRequest = { method, path, query: new URLSearchParams(search), headers, body: NO_BODY };
    if (recordRequests) {
      request.user = simulation.identify?.(request);
      requests.push(request);
    }
    if (original.body) request.body = await original.bytes();
    const delayMs = latencyMs + random.between(0, latencyJitterMs + 1);
    if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });

    const pass = async (chain: { run: Interceptor }[]): Promise<Response> => {
      const interceptor = chain.at(-1);
      if (!interceptor) return await simulation.answer(request, original);
      const body = request.body.length > 0 ? request.body : undefined;
      const copy = new Request(url, { method, headers, body, signal: original.signal });
      return await interceptor.run(copy, () => pass(chain.slice(0, -1)));
    };
    return await pass([...interceptors]);
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port, signal: closing.signal, onListen() {} }, receive);
  const close = async () => {
    simulation.stop?.();
    closing.abort();
    await server.finished;
  };
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    intercept(run) {
      const entry = { run };
      interceptors.add(entry);
      return () => void interceptors.delete(entry);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}
