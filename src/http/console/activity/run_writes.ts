/** The writes on a run's page, and the buttons that undo them. */
import { html } from "hono/html";
import { type ListedCall, type PastWrite, writeId, writesOfRun } from "../../../audit/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import type { Store } from "../../../store/mod.ts";
import { changesView, lineView } from "../changes.ts";
import { type Html, tag, text } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { outcomeTag, REQUEST_TONES, timeView } from "./parts.ts";
import { devicesOrGroups, queryIn, runAddress, searchFor } from "./query.ts";
import type { Undos } from "./undo.ts";

const WRITES_PER_PAGE = 100;

const canBeUndone = ({ hasInverse, internal, status }: PastWrite): boolean =>
  hasInverse && !internal && ["done", "sent"].includes(status);

function writeView(write: PastWrite, zone: string, undoView: Html | false): Html {
  const { at, kind, method, target, deviceId, deviceName, status, approver, rule, note, differences = [] } = write;
  const changes = changesView({ changes: differences, reversibility: "reversible" });
  const device = deviceName ? `${deviceName} (${deviceId})` : deviceId;
  return html`
    <li>
      ${timeView(at, zone)}
      <span class="what"><b>${text(kind ?? method)}</b> ${device && text(device)}</span>
      ${tag(status, REQUEST_TONES[status])}
      <div class="rest">
        ${changes.length ? changes : write.body && lineView(write.body)} ${note && html`<p>${text(note)}</p>`}
        <code class="quiet">${text(`${method} ${target}`)}</code>
        <small>${text(approver ? `Approved by ${approver}` : `Unasked: ${rule}`)}</small>
        ${undoView}
      </div>
    </li>
  `;
}

/** One more than a page, where there are more. */
async function writesOn(store: Store, run: ListedCall, page: number, devices?: string[]): Promise<PastWrite[]> {
  const offset = (page - 1) * WRITES_PER_PAGE;
  const [found, start]: [PastWrite[], number] = [[], devices ? offset : 0];
  for await (const writes of writesOfRun(store, run, { devices, offset: offset - start })) {
    if (found.push(...writes) > start + WRITES_PER_PAGE) break;
  }
  return found.slice(start, start + WRITES_PER_PAGE + 1);
}

export async function writesView(
  runner: Runner,
  visit: PageRequest,
  run: ListedCall,
  undos: Undos,
): Promise<Html | false> {
  const { store } = runner.deps;
  const { request, formToken, access: { caller } } = visit;
  const { id, owner } = run;
  const query = queryIn(visit);
  const { device, zone } = query;
  const page = Number(/^[1-9]\d{0,6}$/.exec(new URL(request.url).searchParams.get("page") ?? "")?.[0] ?? 1);
  const { filter } = await searchFor(runner, visit, query);
  const writes = await writesOn(store, run, page, await devicesOrGroups(store, run, filter.devices));
  const hasWritten = writes.length > 0 || page > 1 || run.summary.statuses?.some(([status]) => status === "done");
  if (!hasWritten) return false;

  const isOwn = owner.user === caller.principal.user;
  const undoLink = (undo: ListedCall): Html =>
    html`<p><a class="plain" href="${runAddress(visit, undo.id)}">Its undo</a> ${outcomeTag(undo)}</p>`;
  const undoButton = isOwn
    ? html`
      <p class="row">
        <button form="undo" name="undo" value="run">Undo this run</button>
        <small>It makes a plan. Nothing is sent until that is approved.</small>
      </p>
    `
    : html`<p class="quiet">Only ${text(owner.user)} can undo it, since an undo is sent with their credential.</p>`;
  const hasNothingToUndo = page === 1 && !device && writes.length <= WRITES_PER_PAGE && !writes.some(canBeUndone);
  const offer = hasNothingToUndo ? html`<p class="quiet">None of its writes can be undone.</p>` : undoButton;
  const shown = writes.slice(0, WRITES_PER_PAGE).map((write) => {
    const undo = undos.standing(writeId(write));
    const button = html`<button class="small" form="undo" name="undo" value="${
      writeId(write)
    }">Undo this change</button>`;
    if (!canBeUndone(write)) return writeView(write, zone, false);
    return writeView(write, zone, undo ? Boolean(undo.summary.undoneWrite) && undoLink(undo) : isOwn && button);
  });
  const pageLink = (label: string, page: number): Html =>
    html`<a href="${runAddress(visit, id, { device, page: String(page) })}#writes">${label}</a>`;
  return html`
    <form method="post" id="undo">${formToken}</form>${!undos.standing() && offer}
    <h2 class="label" id="writes">Writes that were sent</h2>
    ${device && html`<p>Only those to ${text(device)}. <a href="${runAddress(visit, id)}">Show all</a></p>`}
    ${shown.length ? html`<ol class="card entries">${shown}</ol>` : html`<p class="card empty">There are none.</p>`}
    <p class="row">
      ${page > 1 && pageLink("Earlier writes", page - 1)}
      ${writes.length > shown.length && pageLink("Later writes", page + 1)}
    </p>
  `;
}
