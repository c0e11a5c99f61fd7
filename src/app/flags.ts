import { type Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_LIMITS, type Limits } from "../gate/limits.ts";
import type { PolicySettings } from "../gate/mod.ts";
import type { ToolSet } from "../mcp/mod.ts";

/** The flags that every command takes, wherever on the line they stand, so that none can be lost. */
export interface Flags extends PolicySettings {
  restriction?: string[];
  allowed?: string[];
  disableOpenapi?: string[];
  platform: string;
  url?: string;
  openapi?: string[];
  overlay?: string[];
  header?: string[];
  spec?: string;
  demo?: boolean;
  demoDevices?: number;
  tools?: ToolSet;
  database?: string;
  files?: string;
  auditDays?: number;
  notify?: string;
  approvalTimeout: number;
  maxMemoryMb?: number;
}

/** Of `serve` and `creds add`. */
export interface SsoFlags {
  ssoIssuer?: string;
  ssoClientId?: string;
  ssoScope?: string;
}

export const JSON_FLAG = ["--json", "print JSON"] as const;

const MB = 2 ** 20;

/** Each limit's flag, the size of the flag's unit, and its help. */
const LIMIT_FLAGS: Record<keyof Limits, [flag: string, unit: number, help: string]> = {
  timeoutMs: ["--timeout <seconds>", 1000, "wall time of a run"],
  busyMs: ["--max-busy-seconds <seconds>", 1000, "time that a script may run without yielding"],
  runBytes: ["--max-run-memory-mb <mb>", MB, "memory of a run, buffers included"],
  scriptBytes: ["--max-script-kb <kb>", 1024, "size of a script"],
  requests: ["--max-requests <count>", 1, "requests in a run"],
  inFlight: ["--max-in-flight <count>", 1, "requests of a run at one time"],
  responseBytes: ["--max-response-mb <mb>", MB, "size of one response"],
  resultChars: ["--max-result-chars <count>", 1, "characters of a value that are shown"],
  filesBytes: ["--max-files-mb <mb>", MB, "size of what a run saves, and over HTTP of all of a user's files"],
  unaskedWrites: [
    "--max-unasked-writes <count>",
    1,
    "enabled medium-risk writes that a run sends before the rest is held",
  ],
  unaskedPerHour: ["--max-unasked-per-hour <count>", 1, "the same for one user in any hour, across runs and replicas"],
};
const LEAST: Partial<Limits> = { runBytes: 32 * MB, resultChars: 100, unaskedWrites: 0, unaskedPerHour: 0 };

export function numberFrom(least: number, { most = 1_000_000_000, whole = false } = {}): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? NaN : Number(text);
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It must be a ${whole ? "whole " : ""}number from ${least} to ${most}.`);
  };
}

export function repeatable(flags: string, help?: string): Option {
  return new Option(flags, help).argParser((value, earlier: string[] = []) => [...earlier, value]).hideHelp(!help);
}

function noMcpOption(): Option {
  const option = repeatable("--no-mcp <services>", "leave out the MCP tools of these services; with no value, of all");
  // Commander would take it for the negation of `--mcp`.
  option.negate = false;
  return option;
}

/** Gives a bare `--no-mcp` its value, so that it takes neither a command nor a file that follows it for one. */
export function withNoMcpValue(argv: string[], commands: string[]): string[] {
  const isValue = (next = "") => /^[\w*][\w*, -]*$/.test(next) && !commands.includes(next);
  return argv.map((word, index) => word === "--no-mcp" && !isValue(argv[index + 1]) ? "--no-mcp=*" : word);
}

const lowerCase = (text: string): string => text.trim().toLowerCase();

function toolSet(text: string): string {
  if (["code", "catalog"].includes(lowerCase(text))) return lowerCase(text);
  throw new InvalidArgumentError("It must be code or catalog.");
}

export function addFlags(program: Command): void {
  program.optionsGroup("Policy (a rule is PATH or METHOD:PATH, as in DELETE:/inventory/**; repeatable):")
    .addOption(repeatable("-r, --restrict <rule>", "deny what the rule covers"))
    .addOption(repeatable("--restriction <rule>"))
    .addOption(repeatable("-a, --allow <rule>", "allow only what such rules cover"))
    .addOption(repeatable("--allowed <rule>"))
    .addOption(repeatable("-d, --disable-openapi <family>", "deny a family: core, dtm or a microservice's name"))
    .addOption(repeatable("--disableOpenapi <family>"))
    .addOption(noMcpOption())
    .option("--read-only", "refuse every write")
    .option("--allow-writes", "let medium-risk writes run unasked")
    .addOption(repeatable("--pre-approve <rule>", "let any write that the rule covers run unasked"))
    .addOption(repeatable("--allow-secrets <rule>", "let calls that return or issue secrets run"));
  program.optionsGroup("Platform:")
    .option("--platform <name>", "cumulocity, dc3 or openapi", lowerCase, "cumulocity")
    .option("--url <url>", "the platform's address")
    .option("-s, --spec <snapshot>", "Cumulocity's core document: release, 2026, 2025 or 2024")
    .addOption(repeatable("--openapi <path>", "an OpenAPI document, a folder of them, or its URL on the platform"))
    .addOption(repeatable("--overlay <file>", "an OpenAPI Overlay to apply to those documents"))
    .addOption(
      repeatable("--header <header>", '"Name: value", for --platform openapi: its credential, or another header'),
    )
    .option("--demo", "work on the simulated tenant")
    .addOption(
      new Option("--demo-devices <count>", "--demo with a fleet of this size (default: 60)")
        .argParser(numberFrom(5, { most: 100_000, whole: true })).implies({ demo: true }),
    );
  program.optionsGroup("Store:")
    .option("--database <url>", "postgres://… in place of SQLite (or MC8YP_DATABASE_URL)")
    .option("--files <dir>", "stdio and run: where scripts read and save files (default: files, in the data folder)")
    .option(
      "--audit-days <days>",
      "keep audit records and undo data this long (default: as the store says, or 90)",
      numberFrom(1),
    );
  program.optionsGroup("Plans:")
    .option(
      "--notify <url>",
      "POST JSON with a text and a link there when a plan waits, halts or ends (or MC8YP_NOTIFY)",
    );
  program.optionsGroup("Limits:");
  for (const [name, [flag, unit, help]] of Object.entries(LIMIT_FLAGS)) {
    const least = (LEAST[name as keyof Limits] ?? (unit === 1 ? 1 : unit / 100)) / unit;
    // A timer cannot be set for longer than 24 days.
    const parse = numberFrom(least, { whole: unit === 1, most: unit === 1000 ? 86_400 : undefined });
    program.option(flag, help, parse, DEFAULT_LIMITS[name as keyof Limits] / unit);
  }
  program
    .option(
      "--max-memory-mb <mb>",
      "memory of the server and all sandboxes (default: half the machine's, at most 2048)",
      numberFrom(128),
    )
    .option(
      "--approval-timeout <seconds>",
      "how long a question on stdio waits for the person",
      numberFrom(0.1, { most: 3600 }),
      45,
    );
  program.optionsGroup("Other:")
    .option("--tools <set>", "code (query and execute; the default), or catalog: one tool for each operation", toolSet);
}

export function limitsFrom(flags: Flags): Limits {
  const values = flags as unknown as Record<string, number>;
  const given = (flag: string): number => values[new Option(flag).attributeName()]!;
  const entries = Object.entries(LIMIT_FLAGS).map(([name, [flag, unit]]) => [name, Math.round(given(flag) * unit)]);
  return Object.fromEntries(entries);
}

export function policySettingsFrom(flags: Flags): PolicySettings {
  const { restrict = [], restriction = [], allow = [], allowed = [], disableOpenapi } = flags;
  return { ...flags, restrict: [...restrict, ...restriction], allow: [...allow, ...allowed], disable: disableOpenapi };
}
