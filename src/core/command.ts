/** Commands for a person to paste. */

let program = (): string => "mc8yp";

/** Says how this installation is started at a terminal. `find` is called only when someone is told a command. */
export function startsAs(find: () => string): void {
  program = find;
}

/** A command that works as it stands, such as `mc8yp plans show`, also where no `mc8yp` is on the PATH. */
export const commandLine = (words: string): string => `${program()} ${words}`;

/** PowerShell, or a POSIX shell. */
export type Shell = "powershell" | "posix";

const LOCAL: Shell = Deno.build.os === "windows" ? "powershell" : "posix";

/** PowerShell takes typographic quotes for plain ones. */
const quoted = (word: string, shell: Shell): string =>
  `'${shell === "posix" ? word.replaceAll("'", `'\\''`) : word.replace(/['‘’‚‛]/g, "$&$&")}'`;

/** Quoted only where the shell would misread it. */
export function shellWord(word: string, shell = LOCAL): string {
  const plain = shell === "posix" ? /^[\w./:@=-]+$/ : /^[\w./:\\=-]+$/;
  return plain.test(word) ? word : quoted(word, shell);
}

/** Runs the program that is the first of `words`, with these variables set. */
export function shellLine(words: string[], variables: Record<string, string> = {}, shell = LOCAL): string {
  const line = words.map((word) => shellWord(word, shell)).join(" ");
  const settings = Object.entries(variables).map(([name, value]) =>
    shell === "posix" ? `${name}=${shellWord(value, shell)} ` : `$env:${name}=${quoted(value, shell)}; `
  );
  return `${settings.join("")}${shell === "powershell" && line.startsWith("'") ? "& " : ""}${line}`;
}
