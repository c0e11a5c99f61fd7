/** Which function, of those that a script defines and never calls, it means to be called. When in doubt, none. */
import type { Comment, ModuleDeclaration, Node, Statement, Token } from "acorn";

export type TopLevel = Statement | ModuleDeclaration;

const isEntryName = (name: string): boolean => name === "main" || name === "$unnamed";
const sourceOf = (code: string, { start, end }: Node | Token): string => code.slice(start, end);

/** The name that a statement gives to a function, and whether the function can be called with no argument. */
function functionIn(outer: TopLevel): { name: string; isCallable: boolean } | undefined {
  const statement = outer.type === "ExportNamedDeclaration" ? outer.declaration : outer;
  const variable = statement?.type === "VariableDeclaration" ? statement.declarations.at(-1) : undefined;
  const value = variable?.init ?? statement;
  const id = statement?.type === "FunctionDeclaration" ? statement.id : variable?.id;
  if (!value || !("params" in value) || id?.type !== "Identifier") return undefined;
  return { name: id.name, isCallable: value.params.every(({ type }) => type === "AssignmentPattern") };
}

/** The functions that the script ends by defining, and mentions nowhere else. */
export function uncalledFunctions(code: string, statements: TopLevel[], tokens: Token[]): string[] {
  const lists = statements.filter((each) => each.type === "ExportNamedDeclaration" && !each.declaration);
  const rest = statements.filter((each) => !lists.includes(each));
  const trailing = rest.slice(rest.findLastIndex((each) => !functionIn(each)) + 1).map((each) => functionIn(each)!);
  if (trailing.length === 0) return [];
  const names = tokens.filter((token, index) =>
    tokens[index - 1]?.type.label !== "." && !lists.some(({ start, end }) => token.start > start && token.end < end)
  );
  const mentions = Map.groupBy(names, (token) => sourceOf(code, token));
  return trailing.filter(({ name, isCallable }) => isCallable && mentions.get(name)?.length === 1).map(({ name }) =>
    name
  );
}

export function entryAmong(
  uncalled: string[],
  code: string,
  statements: TopLevel[],
  comments: Comment[],
): string | undefined {
  // A script that does work of its own may well keep a function such as `rollback` aside.
  const isAtWork = (statement: TopLevel): boolean =>
    !functionIn(statement) &&
    (!statement.type.endsWith("Declaration") || /\bawait\b|\.request\b/.test(sourceOf(code, statement)));
  const name = uncalled.find(isEntryName) ??
    (uncalled.length === 1 && !statements.some(isAtWork) ? uncalled[0] : undefined);
  if (!name) return undefined;
  const call = new RegExp(`^\\s*(.*= *)?((return|await) +)*${RegExp.escape(name)}\\(.*\\) *;? *$`, "m");
  return comments.some(({ value }) => call.test(value)) ? undefined : name;
}
