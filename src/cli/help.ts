/** How `--help` is laid out, and what a mistyped command is told. */
import { type Command, Help, type Option } from "commander";
import { oneLine } from "../core/text.ts";

const PLATFORM = ["--platform", "--url", "--openapi"];
const POLICY = ["--restrict", "--allow", "--read-only", "--allow-writes"];

/** Of the flags that every command takes, those that people need most with each. */
const USUAL_FLAGS: Record<string, string[]> = {
  "serve": [...PLATFORM, "--demo", ...POLICY, "--database", "--tools"],
  "demo": ["--platform", "--demo-devices"],
  "run": [...PLATFORM, "--demo", ...POLICY, "--timeout"],
  "undo": PLATFORM,
  "doctor": [...PLATFORM, "--demo"],
  "audit": ["--database"],
  "creds add": ["--platform"],
  "policy explain": [...POLICY, "--pre-approve"],
  "clients add": [...PLATFORM, "--database"],
  "tools list": ["--tools"],
  "tools call": ["--tools", "--restrict", "--read-only"],
  "api": ["--restrict", "--read-only"],
};

const GETTING_STARTED = `Getting started:
  mc8yp demo       try it on a simulated tenant
  mc8yp creds add  save the login for your own
  mc8yp doctor     check the set-up
Then give your MCP client the command mc8yp. Writes wait for your approval.`;

const pathOf = (command: Command): string =>
  command.parent?.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();

function usualFlags(command: Command): Option[] {
  let program = command;
  while (program.parent) program = program.parent;
  return (USUAL_FLAGS[pathOf(command)] ?? []).flatMap((flag) => program.options.filter(({ long }) => long === flag));
}

/** Commander lists commands last, below the many flags that few people need. */
function formatHelp(command: Command, helper: Help): string {
  const [usage, description, ...sections] = Help.prototype.formatHelp.call(helper, command, helper).trimEnd()
    .replace("Global Options:", "Shared flags (mc8yp --help has them all):").split("\n\n");
  const { flags = [], others = [] } = Object.groupBy(sections, (text) => /^ {2}-/m.test(text) ? "flags" : "others");
  const parts = command.parent ? [...others, ...flags] : [GETTING_STARTED, ...others, ...flags];
  return `${[usage, description, ...parts].join("\n\n")}\n`;
}

/** Call it before adding commands, which inherit the layout. */
export function configureHelp(program: Command): void {
  program.configureHelp({ showGlobalOptions: true, visibleGlobalOptions: usualFlags, formatHelp })
    .helpOption("-h, --help", "show this help");
}

/** Ends the program with a message that names the nearest of `parent`'s commands. */
export async function refuseUnknownCommand(parent: Command, typed: string): Promise<never> {
  const { closest, distance } = await import("fastest-levenshtein");
  const word = typed.toLowerCase().slice(0, 40);
  const nearest = closest(word, parent.commands.map((command) => command.name()));
  const prefix = parent.parent ? `mc8yp ${pathOf(parent)}` : "mc8yp";
  const hint = distance(word, nearest) <= 2 ? `Did you mean ${prefix} ${nearest}?` : `See ${prefix} --help`;
  return parent.error(`error: unknown command '${oneLine(typed, 40)}'\n${hint}`);
}
