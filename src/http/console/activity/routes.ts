import { Hono } from "hono";
import { listCalls } from "../../../audit/mod.ts";
import { Failure, oneLine } from "../../../core/mod.ts";
import { runNamedBy } from "../../../plans/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import type { ConsoleDeps } from "../../deps.ts";
import { smallBody } from "../../middleware/body.ts";
import { type HtmlPage, problemPage, seeOther } from "../layout.ts";
import { type PageRequest, requireSignIn } from "../require_sign_in.ts";
import { csvResponse } from "./export.ts";
import { listPage } from "./list_page.ts";
import { queryIn, scopeOf, searchFor } from "./query.ts";
import { runPage } from "./run_page.ts";
import { undo } from "./undo.ts";

async function showRun(runner: Runner, visit: PageRequest, named: string): Promise<HtmlPage | Response> {
  const { store } = runner.deps;
  const { form, base } = visit;
  const id = await runNamedBy(store, named);
  const [run] = await listCalls(store, { scope: scopeOf(visit), run: id, least: "call", limit: 1 });
  if (!run) return problemPage(404, "No such run", `There is no run "${oneLine(named, 60)}" that you may see.`);
  const undone = form?.get("undo");
  if (!undone) return runPage(runner, visit, run);
  try {
    return seeOther(base + await undo(runner, visit, run, undone === "run" ? undefined : undone));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...await runPage(runner, visit, run, error.message), status: 409 };
  }
}

export function activityRoutes(deps: ConsoleDeps): Hono {
  const { runner } = deps;
  async function show(visit: PageRequest, id?: string): Promise<HtmlPage | Response> {
    if (!id) return listPage(runner, visit);
    if (id !== "export.csv") return showRun(runner, visit, id);
    return csvResponse(runner.deps.store, (await searchFor(runner, visit, queryIn(visit))).filter);
  }
  const refuse = (error: unknown): HtmlPage => {
    if (error instanceof Failure && error.code === "INVALID") return problemPage(400, "Cannot search", error.message);
    throw error;
  };
  return new Hono().on(["GET", "POST"], "/activity/:id?", smallBody, (context) => {
    return requireSignIn(deps, context, (visit) => show(visit, context.req.param("id")).catch(refuse));
  });
}
