import { grouped } from "../core/mod.ts";
import { type Cut, cutText, type Path } from "./truncate_cutter.ts";

const MAX_LINES = 10;
const MAX_KEY_CHARS = 40;
const MAX_PATH_STEPS = 8;

/** A line for each cut, outermost first. When there are too many, the last line says where the others are. */
export function describeCuts(cuts: readonly Cut[]): string[] {
  const sorted = cuts.toSorted((a, b) => a.path.length - b.path.length);
  if (sorted.length <= MAX_LINES) return sorted.map(describeCut);
  const others = sorted.slice(MAX_LINES - 1);
  const where = nameOf(others.map((cut) => cut.path).reduce(sharedStart));
  return [
    ...sorted.slice(0, MAX_LINES - 1).map(describeCut),
    `${where}: ${grouped(others.length)} more lists, objects or strings inside it are also cut short`,
  ];
}

function describeCut({ path, of, shown, total, missing }: Cut): string {
  const amount = `${grouped(shown)} of ${grouped(total)} ${of}`;
  if (!missing) return `${nameOf(path)}: showing the first ${amount}`;
  const more = total - shown - missing.length;
  const names = missing.map(quote).join(", ") + (more > 0 ? ` and ${grouped(more)} more` : "");
  return `${nameOf(path)}: showing ${amount}, without ${names}`;
}

function sharedStart(a: Path, b: Path): Path {
  const end = a.findIndex((step, index) => step !== b[index]);
  return end < 0 ? a : a.slice(0, end);
}

/** The path as a script would write it. */
function nameOf(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return step.length <= MAX_KEY_CHARS && /^[a-z_$][\w$]*$/i.test(step) ? `.${step}` : `[${quote(step)}]`;
  });
  if (steps.length > MAX_PATH_STEPS) steps.splice(MAX_PATH_STEPS / 2, steps.length - MAX_PATH_STEPS, "…");
  return steps.join("").replace(/^\./, "") || "the result";
}

function quote(key: string): string {
  return JSON.stringify(key.length > MAX_KEY_CHARS ? cutText(key, MAX_KEY_CHARS) : key);
}
