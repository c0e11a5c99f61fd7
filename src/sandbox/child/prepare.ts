import process from "node:process";
import { type Comment, type Node, parse, type Token } from "acorn";
import { entryAmong, type TopLevel, uncalledFunctions } from "./entry.ts";
import { mayHaveTypeArguments } from "./unparsed.ts";

export class SourceError extends SyntaxError {
  constructor(message: string, readonly line?: number) {
    super(message);
  }
}

export interface PreparedScript {
  /** Of an async function. It returns the script's value, or a function that gives it. */
  body: string;
  /** Otherwise every line is where it was submitted. */
  linesMoved?: boolean;
}

/** Takes code as models write it. Throws a `SourceError`. */
export function prepareScript(submitted: string): PreparedScript {
  // A doubled byte-order mark makes the type stripper panic.
  const code = withoutFence(submitted).replace(/^\uFEFF+/, "").replace(/^#!/, "//");
  if (code.trim() === "") throw new SourceError("The code is empty");
  try {
    if (!mayHaveTypeArguments(code) && !code.trimStart().startsWith("{")) return { body: returningItsValue(code) };
  } catch {
    // It is TypeScript, or in one of the forms below, or wrong.
  }
  let failure: SourceError | undefined;
  for (const reading of readingsOf(code)) {
    try {
      const { body, linesMoved } = withoutTypes(reading);
      return { body: returningItsValue(body), linesMoved };
    } catch (error) {
      if (!(error instanceof SourceError)) throw error;
      // The reading that got furthest is the one that was meant.
      if (!failure || (error.line ?? 0) > (failure.line ?? 0)) failure = error;
    }
  }
  throw failure!;
}

const blank = (text: string): string => text.replace(/[^\r\n]/g, " ");

function withoutFence(code: string): string {
  const opening = /^\s*`{3,}(?:[\w-]*[ \t]*(?=\r?\n)|(?:[jt]s|javascript|typescript)\s)?/i.exec(code)?.[0];
  if (!opening) return code;
  const rest = code.slice(opening.length);
  return blank(opening) + rest.slice(0, rest.includes("```") ? rest.lastIndexOf("```") : undefined).replace(/`+$/, "");
}

/** An object literal and a function without a name are values, which the language does not allow as statements. */
function* readingsOf(code: string): Generator<string> {
  if (code.trimStart().startsWith("{")) yield `(${code.trimEnd().replace(/;$/, "")}\n)`;
  yield code;
  const named = code.replace(/^([ \t]*(?:async[ \t]+)?function)[ \t]*\(/gm, "$1 $$unnamed(");
  if (named !== code) yield named;
}

function withoutTypes(code: string): PreparedScript {
  // Loaded here, since it adds to the start and the memory of every sandbox.
  const { stripTypeScriptTypes } = process.getBuiltinModule("node:module");
  try {
    return { body: stripTypeScriptTypes(code) };
  } catch {
    // Only this mode takes enums, and only it says where a syntax error is.
    try {
      return { body: stripTypeScriptTypes(code, { mode: "transform" as "strip" }), linesMoved: true };
    } catch (error) {
      const { message } = error as Error;
      const line = Number(/\.ts:(\d+):\d+/.exec(message)?.[1]) || undefined;
      throw new SourceError(message.split("\n")[0]!.replace(/^SyntaxError: /, ""), line);
    }
  }
}

function parseTopLevel(code: string, tokens: Token[], comments: Comment[]): TopLevel[] {
  try {
    return parse(code, {
      ecmaVersion: "latest",
      locations: true,
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowImportExportEverywhere: true,
      onToken: tokens,
      onComment: comments,
    }).body.filter((statement) => statement.type !== "EmptyStatement");
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number } };
    throw new SourceError(message.replace(/ \(\d+:\d+\)$/, ""), loc?.line);
  }
}

function returningItsValue(code: string): string {
  const tokens: Token[] = [];
  const comments: Comment[] = [];
  const statements = parseTopLevel(code, tokens, comments);
  const edits: [start: number, end: number, text: string][] = [];
  let entry: string | undefined;
  const takeAsEntry = (statement: Node): void => {
    entry = "$value";
    const start = statement.type === "ExpressionStatement"
      ? statement.start
      : tokens[tokens.findIndex((token) => token.start === statement.start) + 1]!.end;
    const end = code[statement.end - 1] === ";" ? statement.end - 1 : statement.end;
    edits.push([statement.start, start, `;const $value = (${blank(code.slice(statement.start, start))}`]);
    edits.push([end, end, ");"]);
  };

  for (const statement of statements) {
    if (statement.type === "ImportDeclaration" || statement.type === "ExportAllDeclaration") {
      throw new SourceError(
        "Scripts cannot import anything: all that they can use is global",
        statement.loc?.start.line,
      );
    } else if (statement.type === "ExportDefaultDeclaration") {
      takeAsEntry(statement);
    } else if (statement.type === "ExportNamedDeclaration") {
      const end = statement.declaration?.start ?? statement.end;
      edits.push([statement.start, end, `;${blank(code.slice(statement.start + 1, end))}`]);
    }
  }
  if (!entry && !statements.some((statement) => statement.type === "ReturnStatement")) {
    const last = statements.findLast((statement) => statement.type !== "FunctionDeclaration");
    const idle = uncalledFunctions(code, statements, tokens);
    const hasValue = last?.type === "ExpressionStatement";
    entry = entryAmong(idle, code, statements, comments);
    if (!entry && hasValue) takeAsEntry(last);
    else if (!entry && idle[0] && statements.every(({ type }) => type.endsWith("Declaration"))) {
      throw new SourceError(
        `Nothing ran: ${idle.join(" and ")} would never be called. Call what should run, and return its value`,
      );
    }
  }
  const edited = edits.reduceRight((text, [start, end, part]) => text.slice(0, start) + part + text.slice(end), code);
  return entry ? `${edited}\n;return ${entry}` : edited;
}
