/** Two servers on one store, with the real runner, executor and gate. The time, the network and the tenant are models. */
import assert from "node:assert/strict";
import { Failure } from "../../../src/core/mod.ts";
import { callerFor, DEFAULT_LIMITS, parsePolicy } from "../../../src/gate/mod.ts";
import { cumulocityPlatform } from "../../../src/platforms/cumulocity/mod.ts";
import { Runner } from "../../../src/run/mod.ts";
import { Random } from "../../../src/simulator/random.ts";
import { Store } from "../../../src/store/mod.ts";
import { VirtualClock } from "./clock.ts";
import { ModelTenant, TENANT_URL } from "./tenant.ts";

const PLATFORM = cumulocityPlatform({ snapshots: { folder: import.meta.dirname, download: false } });
const CREDENTIAL = { url: TENANT_URL, tenantId: "t1", user: "ann", password: "not-a-real-password" };
export const POLICY = parsePolicy("the operator", {});

/** Longer than a lease, so that another server takes over while this one still means to go on. */
const FREEZE_MS = 11_000;
const MAX_POINTS_AT_ONCE = 20_000;

const failed = (status) => Response.json({ message: "Not now" }, { status, headers: { "retry-after": "11" } });

/** What the network or the platform can do to a write. `arrive` carries it out and gives the answer. */
const WRITE_FAULTS = {
  "no connection": () => Promise.reject(new TypeError("client error (Connect)")),
  "429": () => failed(429),
  "401": () => failed(401),
  "refused": (arrive) => (arrive({ isStored: false }), failed(422)),
  "500, not stored": (arrive) => (arrive({ isStored: false }), failed(500)),
  "500, stored": (arrive) => (arrive(), failed(500)),
  "answer lost": (arrive) => (arrive(), Promise.reject(new TypeError("connection closed"))),
  "login page": (arrive) => (
    arrive({ isStored: false }), new Response("<html>", { headers: { "content-type": "text/html" } })
  ),
};

export class World {
  clock = new VirtualClock();
  store = new Store({ clock: this.clock });
  servers = [];
  /** While it is set, requests meet faults and people interfere. */
  isRough = false;
  /** Told of each request that reaches the tenant. Returns a function that is told the answer. */
  observe = () => {};
  /** Says what befalls a server before and after each use of the store or the network: "crash", "freeze" or "error". */
  mishap = () => {};
  /** The faults that have happened. */
  met = new Set();
  #broken = Promise.withResolvers();
  #points = { at: 0, count: 0 };
  #started = [];

  constructor(seed) {
    this.random = new Random(seed);
    this.tenant = new ModelTenant((operation) => this.#carryOut(operation));
    this.desk = this.#start("desk");
  }

  chance = (share) => this.random.between(0, 1e6) < share * 1e6;
  pause = (leastMs, mostMs, signal) => this.clock.sleep(this.random.between(leastMs, mostMs), signal);

  /** Ends the run with this error, which the product would otherwise take for the network's. */
  fail = (error) => this.#broken.reject(error);

  /** Does `prepare` while time stands still. Then starts the servers, and lets time pass until `work` is done. */
  async run(prepare, work) {
    const realFetch = globalThis.fetch;
    globalThis.fetch = this.#fetch;
    try {
      const prepared = await Promise.race([prepare(), this.#broken.promise]);
      for (const place of [0, 1]) this.#serve(place);
      await this.clock.run(Promise.race([work(prepared), this.#broken.promise]), 600_000);
    } finally {
      await this.clock.run(Promise.all(this.#started.map((server) => this.#crash(server))), 600_000);
      globalThis.fetch = realFetch;
      await this.store.close();
    }
  }

  /** `desk` is where scripts run and people decide. Nothing befalls it. */
  #start(name) {
    const server = { name, frozenUntil: 0, isDead: false };
    const reach = (where) => name === "desk" ? undefined : this.#reach(server, where);
    const store = {
      isLasting: true,
      use: async (work) => {
        await reach("store");
        const result = await this.store.use(work);
        await reach("store");
        return result;
      },
    };
    const own = PLATFORM.accounts.authorizer(CREDENTIAL);
    const authorizer = () => ({ ...own, headers: async () => ({ ...await own.headers(), "x-server": name }) });
    const platform = { ...PLATFORM, accounts: { ...PLATFORM.accounts, authorizer } };
    const callers = () => Promise.resolve([callerFor(platform, CREDENTIAL)]);
    const deps = { platform, store, clock: this.clock, limits: DEFAULT_LIMITS, sinks: [] };
    const connection = { policy: POLICY, client: "the model", lends: {}, callers };
    this.#started.push(Object.assign(server, { reach, connection, runner: new Runner(deps) }));
    return server;
  }

  #serve(place) {
    const server = this.servers[place] = this.#start(`server ${this.#started.length}`);
    server.runner.deps.executor.pickUp(TENANT_URL, () => POLICY).catch(this.fail);
  }

  /** A server that has crashed reaches neither the store nor the network again. */
  #crash(server) {
    server.isDead = true;
    return server.runner.deps.executor.close();
  }

  async #reach(server, where) {
    const { clock } = this;
    if (this.#points.at !== clock.now()) this.#points = { at: clock.now(), count: 0 };
    if (++this.#points.count > MAX_POINTS_AT_ONCE) {
      this.fail(new Error("A server spins without waiting"));
      server.isDead = true;
      await clock.sleep(1);
    }
    const mishap = server.isDead ? undefined : this.mishap(where);
    if (mishap) this.met.add(`${mishap} at ${where}`);
    if (mishap === "crash") {
      this.#crash(server);
      this.pause(100, 3000).then(() => this.#serve(this.servers.indexOf(server)));
    }
    if (mishap === "freeze") server.frozenUntil = clock.now() + FREEZE_MS;
    if (server.frozenUntil > clock.now()) await clock.sleep(server.frozenUntil - clock.now());
    if (server.isDead || mishap === "error") throw new Failure(where === "store" ? "STORE" : "CANCELLED", "It is away");
  }

  #fetch = async (address, { method, headers, body, signal }) => {
    const { origin, pathname: path, searchParams: query } = new URL(address);
    assert.equal(origin, TENANT_URL);
    const server = this.#started.find(({ name }) => name === new Headers(headers).get("x-server"));
    const request = { server, method, path, query, body: body && await new Response(body).json() };
    const arrive = ({ isStored = true } = {}) => {
      try {
        const onAnswer = this.observe(request);
        if (!isStored) return;
        const [status, value] = this.tenant.answer(request);
        onAnswer?.(status, value);
        return value ? Response.json(value, { status }) : new Response(null, { status });
      } catch (error) {
        throw this.fail(error), error;
      }
    };
    if (server === this.desk) return arrive();

    const isRead = method === "GET";
    await server.reach(isRead ? "read" : "write");
    await this.pause(1, 120, signal);
    signal.throwIfAborted();
    const fault = this.isRough && this.chance(isRead ? 0.03 : 0.15) &&
      this.random.pick(isRead ? ["500", "429"] : Object.keys(WRITE_FAULTS));
    if (fault) this.met.add(fault);
    const response = await (!fault ? arrive() : isRead ? failed(Number(fault)) : WRITE_FAULTS[fault](arrive));
    await this.pause(1, 120, signal);
    await server.reach(isRead ? "read" : "answer");
    return response;
  };

  /** Now and then a device is slower than a rollout's timeout, before it begins or after. */
  async #carryOut(operation) {
    const delay = () => this.isRough && this.chance(0.04) ? this.pause(5000, 8000) : this.pause(10, 500);
    await delay();
    if (operation.status !== "PENDING") return;
    operation.status = "EXECUTING";
    await delay();
    operation.status = this.isRough && this.chance(0.1) ? "FAILED" : "SUCCESSFUL";
  }
}
