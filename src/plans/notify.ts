/** Tells people, through a webhook, that a plan waits, has halted or has ended. */
import type { AuditSink } from "../audit/mod.ts";
import { counted, Failure, grouped, isLoopback, messageOf, oneLine, within } from "../core/mod.ts";
import { addTallies, countSteps, type PlanStatus, type StepStatus, type Store } from "../store/mod.ts";
import { getPlan, toldAs } from "./plan.ts";

const TIMEOUT_MS = 10_000;
/** How long a command that has finished stays for the hook. */
const CLOSING_MS = 2000;

const NEWS: Partial<Record<PlanStatus, string>> = {
  pending: "waits for approval",
  interrupted: "cannot go on until its owner signs in again and applies it",
  paused: "is paused, and waits for a person",
  stopped: "has been stopped",
  applied: "has finished",
  rejected: "has been rejected",
  ended: "has been ended",
};

/** Chat programs read these as links, mentions and formatting. */
const asText = (text: string): string => oneLine(text, 100).replace(/[<>&@*~`[\]]/g, " ");

/** Nothing from the tenant or the script is in a message. Throws `INVALID` for an address that it cannot use. */
export function notifier(address: string, store: Store, warn: (message: string) => void): AuditSink & AsyncDisposable {
  const url = URL.parse(address.includes("://") ? address : `https://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Failure("INVALID", "Cannot use --notify: it is not a web address");
  }
  if (!address.includes("://") && isLoopback(url)) url.protocol = "http:";
  const sending = new Set<Promise<void>>();

  async function send(id: string, status: PlanStatus): Promise<void> {
    const { user, tenant, stepCount, risk, link, runId } = await getPlan(store, id);
    const counts = Object.entries(await countSteps(store, id)) as [StepStatus, number][];
    const tally = addTallies(counts.map(([status, count]) => [toldAs(status), count]));
    const steps = Object.fromEntries(tally);
    const facts = status === "pending"
      ? `${counted(stepCount, "write")}, ${risk} risk`
      : tally.map(([name, count]) => `${grouped(count)} ${name}`).join(", ");
    const text = `${id} of ${asText(user)} on ${asText(tenant)} ${NEWS[status]}: ${facts}.${link ? ` ${link}` : ""}`;
    const response = await fetch(url!, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text, link, plan: id, run: runId, status, steps }),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Failure("NETWORK", `it answered ${response.status}`);
  }

  return {
    onPlan(id, status) {
      if (!NEWS[status]) return;
      // The address is often a secret, and the runtime's errors repeat it.
      const sent: Promise<void> = send(id, status).catch((error) =>
        warn(`The --notify hook was not told about ${id}: ${error instanceof Failure ? messageOf(error) : "no answer"}`)
      ).finally(() => sending.delete(sent));
      sending.add(sent);
    },
    [Symbol.asyncDispose]: async () => void await within(CLOSING_MS, Promise.all(sending)),
  };
}
