/** What an operation's own words give away: a GET that acts, and an answer that is made to carry a credential. */
import type { Operation } from "../../catalog/mod.ts";
import { textAt } from "../shared/values.ts";

const READS =
  /^(get|list|return|retrieve|fetch|read|find|search|query|show|view|download|export|check|count|is|whether)(e?s)?\b/;
/** These begin no name of a thing. */
const VERBS =
  "create|delete|remove|revoke|cancel|enable|disable|activate|deactivate|assign|unassign|acknowledge|approve|reject|" +
  "invalidate|regenerate|rotate|purge|send|resend|unlock|unsubscribe|log ?out|sign ?out|(?:turn|switch) o(?:n|ff)";
/** These do, as in "Update history". */
const NOUNS_TOO =
  "add|update|set|reset|change|modify|save|write|mark|clear|flush|start|stop|restart|reboot|shut ?down|pause|resume|" +
  "trigger|toggle|lock|open|close|install|upgrade|sync|synchroni[sz]e|publish|register|confirm";
const CHANGES = `(?:${VERBS}|${NOUNS_TOO})`;
const OBJECT = "(?:an?|the|all|this|these|its|them|it|one|your)";
/** What a GET may make or send, and still only read. */
const ANSWERS = /\b(reports?|previews?|charts?|streams?|websockets?|responses?)\b/;

const ACTING_TITLE = new RegExp(`^(${CHANGES}(e?s)?\\b(?! of\\b)|(handle|process)\\b.*\\bcallback)`);
const ACTING_SENTENCE = new RegExp(
  `^((this( \\w+)?|it) (will |also )*${CHANGES}(e?s)?|also ${CHANGES}e?s|${CHANGES}e?s) ${OBJECT}\\b|` +
    `^${READS.source.slice(1)}[^,;:]*,? and (also |then )?${CHANGES}e?s (it|them)\\b`,
);
/** As in "Restart status" and "Open alarms". */
const NAMES_A_THING = [
  /^\w+ (status|state|history|logs?|info(rmation)?|details|list|times?|count|progress)\b/,
  /^(open|set|update|change|lock|install|upgrade|sync|start|trigger|register) (?!(an?|the|all|this)\b).*[^su]s$/,
  ANSWERS,
];

const SETS_UP =
  /\b(commands?|scripts?|snippets?|instructions) (to|for) (publish|connect|install|enrol|provision|register)|\b(install(ation)?|enroll?ment|provisioning) (instructions|scripts?|commands?)\b|docker.compose|kubeconfig/;
const GIVES_TOKEN = /^(get|generate|create|issue|request)s?( (?!by|for|from|with|of|in|to|using)\w+){0,5} token$/;

/** In lower case and as words, also where it is an id such as `restartDevice`. */
const titleOf = ({ summary }: Operation): string =>
  summary.replace(/\s*\(\w+\)$|\.$/g, "").replace(/([a-z\d])([A-Z])|_/g, "$1 $2").toLowerCase();

/** Whether a GET says that it changes something. */
export function saysItActs(operation: Operation): boolean {
  const title = titleOf(operation);
  const sentences = (textAt(operation.raw, "description") ?? "").toLowerCase().split(/(?<=\.)\s+|\n\n/, 4);
  if ([title, ...sentences].some((each) => ACTING_SENTENCE.test(each) && !ANSWERS.test(each))) return true;
  if ([title, ...sentences].some((each) => READS.test(each))) return false;
  return operation.path.endsWith("/{action}") ||
    (ACTING_TITLE.test(title) && !NAMES_A_THING.some((pattern) => pattern.test(title)));
}

/** A token, or what sets up a device or an agent: its credential is somewhere in that text, where no name marks it. */
export const saysItGivesSecret = (operation: Operation): boolean =>
  operation.method === "GET" && [SETS_UP, GIVES_TOKEN].some((pattern) => pattern.test(titleOf(operation)));
