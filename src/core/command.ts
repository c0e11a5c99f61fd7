let program = (): string => "mc8yp";

/** Says how this installation is started at a terminal. `find` is called only when someone is told a command. */
export function startsAs(find: () => string): void {
  program = find;
}

/** A command that works as it stands, such as `mc8yp plans show`, also where no `mc8yp` is on the PATH. */
export const commandLine = (words: string): string => `${program()} ${words}`;
