/** Where a plan stands, and who can do what about it. */
import { commandLine, counted, oneLine } from "../core/mod.ts";
import { describeProgress, type Plan, type PlanDetail, renderPlan, sentBeside } from "../plans/mod.ts";
import { listWrites, tally, writeLine } from "./write_list.ts";

/** A plan of so few steps has their answers in its report. */
const MAX_ANSWERED_STEPS = 5;
const MAX_ANSWER_CHARS = 4000;
const MAX_TROUBLE_LINES = 50;

/** How a person can be reached: at the console, or at the terminal that the report is for. */
export interface Approvals {
  /** The plan's page. */
  linkTo?(plan: Plan): string;
  /** The console is on the person's own machine, and so are our commands. */
  isLocal?: boolean;
  isTerminal?: boolean;
}

/** The plan as a summary, which says where all of it can be seen. */
export const briefPlan = (plan: PlanDetail, { linkTo }: Approvals = {}): string =>
  renderPlan(plan, linkTo?.(plan) ?? commandLine(`plans show ${plan.id}`));

/** `words` are those of the command that does the same at a terminal. */
function localWays(plan: Plan, { linkTo, isLocal }: Approvals, words: string): string {
  if (!isLocal) return "";
  const [signedIn, direct] = [`console ${linkTo!(plan)}`, words].map(commandLine);
  return ` The page asks for their platform password. Without one, they run \`${signedIn}\` in their own terminal; ` +
    `without a browser, \`${direct}\`.`;
}

function howToApprove(plan: PlanDetail, approvals: Approvals): string {
  const { id } = plan;
  if (!approvals.linkTo) return `To approve and apply it, run in a terminal: ${commandLine(`plans approve ${id}`)}`;
  return `Only a person can approve it, within an hour. Ask them to open ${approvals.linkTo(plan)}, which approves ` +
    `and applies it; apply({ plan: "${id}" }) then gives the outcome. Do not run the script again.` +
    localWays(plan, approvals, `plans approve ${id}`);
}

function howToResume(plan: PlanDetail, approvals: Approvals): string {
  const words = `plans resume ${plan.id}`;
  if (!approvals.linkTo) return `To go on, run \`${commandLine(words)}\` (with --skip to leave troubled steps out).`;
  return "Only a person can make it go on. Tell them what happened, and call apply again or ask them to open " +
    `${approvals.linkTo(plan)}. Do not run the script again: it would repeat what is done.` +
    localWays(plan, approvals, words);
}

/** Those that say more than that something was stored, such as the rows of a query or a command's output. */
function answersOf({ steps }: PlanDetail): string[] {
  return (steps.length > MAX_ANSWERED_STEPS ? [] : steps).flatMap(({ number, status, changes, answer, result }) => {
    const news = result ?? (changes?.length && answer && "id" in Object(answer) ? undefined : answer);
    return status === "done" && news !== undefined
      ? `Answer to step ${number}: ${oneLine(JSON.stringify(news), MAX_ANSWER_CHARS)}`
      : [];
  });
}

export function reportPlan(plan: PlanDetail, connection: Approvals): { main: string; isError: boolean } {
  const { id, runId, status, ending, steps, approver } = plan;
  const by = approver ? `approved by ${approver}` : "which needed no approval";
  const none = `Nothing of ${id} was sent`;
  const account = (): string =>
    [
      `${tally(steps)}. The writes are recorded under ${runId}, which undo takes.`,
      ...describeProgress(plan),
      ...listWrites(plan.rollouts ? steps.filter(({ item }) => !item) : steps),
      ...answersOf(plan),
      ...connection.isTerminal ? [] : [`result("${id}") in a script gives every step, with its answer.`],
    ].join("\n");
  const isWhole = steps.every(({ status }) => status === "done" || status === "unchanged");
  const heldUp = (word: string) => (): string =>
    `NOT DONE: ${id} is ${word}. ${ending}. ${howToResume(plan, connection)}\n${account()}`;
  const texts: Record<PlanDetail["status"], () => string> = {
    pending: () =>
      `NOT DONE: ${counted(steps.length, "write")} of ${runId} ${
        steps.length === 1 ? "is" : "are"
      } held for approval, and ${id} has sent nothing.\n` +
      `${howToApprove(plan, connection)}\n\n${briefPlan(plan, connection)}`,
    approved: () => `${id} is approved, and about to ${plan.startedAt ? "go on" : "begin"}: call apply again.`,
    rejected: () => `NOT DONE. ${ending}. ${none}. Do not try to make these changes in another way.`,
    expired: () => `NOT DONE. ${none}: it has expired. Run the script again for a new plan.`,
    applying: () =>
      `${id} is still being applied${
        ending ? ` (${ending})` : ""
      }: call apply again for the outcome. So far ${account()}`,
    interrupted: () =>
      `${id} is interrupted. ${ending}. Call apply again: it goes on where it was, and sends nothing twice. So far ${account()}`,
    confirming: () => `Sent ${id}, ${by}, but not every device has reported yet: call apply again later. ${account()}`,
    paused: heldUp("paused"),
    stopped: heldUp("stopped"),
    applied: () => `${isWhole ? `Applied ${id}` : `Finished ${id}, with steps that are not done`}, ${by}: ${account()}`,
    ended: () => `NOT DONE: ${id} has ended, and will send nothing more. ${ending}\n${account()}`,
  };
  // The summary of a pending plan says so itself.
  const earlier = plan.sentBefore && status !== "pending" ? `\n\n${sentBeside(plan)}` : "";
  return {
    main: texts[status]() + earlier,
    isError: !["approved", "applying", "confirming", "applied"].includes(status),
  };
}

/** For a person who is asked whether a paused or stopped plan should go on. */
export function describeTrouble(plan: PlanDetail): string {
  const { id, ending, steps, rollouts } = plan;
  const troubled = steps.filter((step) => step.isTrouble);
  const has = (status: string): boolean => troubled.some((step) => step.status === status);
  return [
    `${id} is held up. ${ending}. So far ${tally(steps)}.`,
    ...describeProgress(plan),
    ...troubled.slice(0, MAX_TROUBLE_LINES).map(writeLine),
    troubled.length > MAX_TROUBLE_LINES && `… and ${troubled.length - MAX_TROUBLE_LINES} more`,
    has("unknown") && "An unknown step may have happened. Look on the platform first: retrying can do it TWICE.",
    has("conflict") && "Retrying a conflict sends the step in spite of the difference shown.",
    steps.some(({ alarm }) => alarm) &&
    "A step that an alarm has followed is not sent again, and that alarm no longer counts.",
    steps.some(({ status }) => status === "withdrawn") && "Going on sends the withdrawn steps again.",
    troubled.length > 0 &&
    `Skipping a step also skips those that need its result${rollouts ? ", and the rest of its item" : ""}.`,
  ].filter(Boolean).join("\n");
}
