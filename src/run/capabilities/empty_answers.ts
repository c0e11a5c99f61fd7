import { type ApiRequest, Failure } from "../../core/mod.ts";
import type { CollectionPage } from "../../platforms/mod.ts";
import { perScript, type ScriptContext } from "./capability.ts";

const empty = perScript((): ApiRequest[] => []);

export function noteIfEmpty(script: ScriptContext, page: CollectionPage): void {
  if (script.deps.platform.emptyAnswers?.isEmpty(page)) empty(script).push(page.request);
}

/** Called when the script has ended, so that many empty answers cost few requests. */
export async function explainEmptyAnswers(script: ScriptContext): Promise<void> {
  if (empty(script).length === 0) return;
  try {
    const notices = await script.deps.platform.emptyAnswers!.explain(empty(script), script.requests.gate.read);
    for (const notice of notices) script.notices.add(notice);
  } catch (error) {
    // The script's own work is done, and must not fail for want of a notice.
    if (!(error instanceof Failure)) throw error;
  }
}
