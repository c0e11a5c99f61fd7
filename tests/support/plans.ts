/** An agent with a person behind it, for the tests of plans. */
import assert from "node:assert/strict";
import { connect } from "./agent.ts";
import { devicesOf } from "./fleet.ts";
import { until } from "./program.ts";

export const YES = { approve: true };
export const RETRY = { approve: true, skip: false };
export const SKIP = { approve: true, skip: true };

const UNDER_WAY = /^plan_\w+ is (still being applied|approved|interrupted)|^Sent plan_/;

/** Those that will carry out an operation. */
export const onlineDevices = (tenant) =>
  devicesOf(tenant).filter((device) => device.c8y_Connection?.status !== "DISCONNECTED");

/** Takes the options of `connect`. The person answers as the last `apply` says; `questions` has all that were asked. */
export async function connectWithPerson(options) {
  const questions = [];
  let answer;
  const elicit = (question) => (questions.push(question), answer ?? { action: "cancel" });
  const agent = Object.assign(await connect({ elicit, ...options }), { questions });
  /** Rehearses the script, and fails unless that leaves a plan. */
  agent.plan = async (code) => {
    const held = await agent.execute(code, { dryRun: true });
    assert.match(held.text, /^NOT DONE.*held for approval/, held.all);
    return held;
  };
  /** One call of `apply`, with what the person fills in if asked. */
  agent.apply = (plan, content, requestOptions) => {
    answer = content && { action: "accept", content };
    return agent.call("apply", { plan }, requestOptions);
  };
  /** The same, and then again until nothing more will happen without a person. */
  agent.finish = async (plan, content) => {
    let result = await agent.apply(plan, content);
    await until(async () => !UNDER_WAY.test(result.text) || !(result = await agent.apply(plan)), `${plan} to rest`);
    return result;
  };
  agent.steps = (plan) => agent.value(`return await result("${plan}")`);
  agent.statuses = async (plan) => (await agent.steps(plan)).map(({ status }) => status);
  return agent;
}

/** Lets `interceptor` have the `nth` write from now, and no other. */
export function atWrite(tenant, nth, interceptor) {
  const remove = tenant.intercept((request, next) => {
    if (request.method === "GET" || --nth !== 0) return next();
    remove();
    return interceptor(request, next);
  });
}

/** Keeps the `nth` write from now waiting at the tenant until `release()`. */
export function holdWrite(tenant, nth) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  atWrite(tenant, nth, (_request, next) => (reached.resolve(), released.promise.then(next)));
  return { reached: reached.promise, release: released.resolve };
}
