import { html } from "hono/html";
import {
  type CallRecord,
  type ListedCall,
  maskedRecordOf,
  type PastWrite,
  writeId,
  writesOfRun,
} from "../../../audit/mod.ts";
import { counted, grouped } from "../../../core/mod.ts";
import type { DecisionRecord } from "../../../plans/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import { selectDecisions, type Store } from "../../../store/mod.ts";
import { changesView, code, lineView } from "../changes.ts";
import { type Html, type HtmlPage, notice, tag, text, type Tone } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { ADD_ZONE, approvalOf, outcomeTag, statusesOf, STYLE, timeView, titleOf } from "./parts.ts";
import { addressOf, devicesOrGroups, queryIn, searchFor } from "./query.ts";
import { undosOf } from "./undo.ts";

const WRITES_PER_PAGE = 100;
const MAX_REQUESTS = 200;
const TONES: Record<string, Tone> = { done: "good", failed: "bad", unknown: "bad", refused: "bad", held: "warn" };

/** Line by line, with each line's indent. */
function block(lines: string): Html {
  const shown = lines.split(/\r?\n/).map((line) => html`${/^[ \t]*/.exec(line)![0]}${text(line.trim())}${"\n"}`);
  return html`<pre class="line script" tabindex="0"><code>${shown}</code></pre>`;
}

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
      ${tag(status, TONES[status])}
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

function requestsView({ requests }: CallRecord): Html | false {
  const asked = requests.filter(({ internal }) => !internal);
  const [refused, rest] = [true, false].map((is) => asked.filter(({ status }) => is === (status === "refused")));
  const rows = [...refused!, ...rest!].slice(0, MAX_REQUESTS).map(({ method, target, status, httpStatus, rule }) =>
    html`
      <tr>
        <td>${tag(`${status} ${httpStatus ?? ""}`.trim(), TONES[status])}</td>
        <td>${code(`${method} ${target}`)}${["refused", "held"].includes(status) &&
          html`
            <small>${text(rule)}</small>
          `}</td>
      </tr>
    `
  );
  return asked.length > 0 && html`
    <details class="card" ${refused!.length > 0 && "open"}>
      <summary>${counted(asked.length, "request")}: read, held or refused</summary>
      <table class="requests">${rows}</table>
      ${asked.length > rows.length && html`<small>These are the first ${grouped(rows.length)}.</small>`}
    </details>
  `;
}

/** `problem` is why the last click made no plan. */
export async function runPage(
  runner: Runner,
  visit: PageRequest,
  run: ListedCall,
  problem?: string,
): Promise<HtmlPage> {
  const { store } = runner.deps;
  const { request, base, formToken, access: { caller } } = visit;
  const { id, owner, undoes, summary: { plan, tool } } = run;
  const query = queryIn(visit);
  const { device, zone } = query;
  const linkTo = (run: string, more = {}): string => addressOf(`${base}/activity/${run}`, { zone, ...more });
  const page = Number(/^[1-9]\d{0,6}$/.exec(new URL(request.url).searchParams.get("page") ?? "")?.[0] ?? 1);
  const [record, writes, undos, decisions] = await Promise.all([
    maskedRecordOf(store, id),
    searchFor(runner, visit, query).then(({ filter }) => devicesOrGroups(store, run, filter.devices))
      .then((devices) => writesOn(store, run, page, devices)),
    undosOf(store, run),
    plan ? selectDecisions<DecisionRecord>(store, plan) : [],
  ]);
  const { script, args = {}, error } = record ?? {};
  const isOwn = owner.user === caller.principal.user;
  const fact = (name: string, value: unknown): unknown =>
    value && html`
      <dt>${name}</dt>
      <dd>${value}</dd>
    `;
  const approval = approvalOf(run);
  const facts = [
    fact("When", html`${timeView(run.at, zone)} <small>${zone}</small>`),
    fact("Who", html`${text(owner.user)} in ${text(run.client)}`),
    fact("Writes", run.summary.statuses && html`${statusesOf(run)}${approval && html`; ${text(approval)}`}`),
    fact("Plan", plan && html`<a href="${base}/approvals/${plan}">${plan}</a>`),
    ...decisions.map(({ decision, by, at }) => fact("Decision", html`${decision}: ${text(by)}, ${timeView(at, zone)}`)),
    fact("Undo of", undoes && html`<a href="${linkTo(undoes)}">${undoes}</a>`),
    ...undos.all.toReversed().map((undo) =>
      fact("Undo", html`<a href="${linkTo(undo.id)}">${text(titleOf(undo))}</a> ${outcomeTag(undo)}`)
    ),
    ...Object.entries(args).map(([name, value]) => fact("Argument", text(`${name}=${value}`))),
    fact("Run", html`<code>${id}</code> <small>${text(tool)}</small>`),
  ];
  const hasWritten = writes.length > 0 || page > 1 || run.summary.statuses?.some(([status]) => status === "done");
  const undoLink = (undo: ListedCall): Html =>
    html`<p><a class="plain" href="${linkTo(undo.id)}">Its undo</a> ${outcomeTag(undo)}</p>`;
  const undoButton = isOwn
    ? html`
      <p class="row">
        <button form="undo" name="undo" value="run">Undo this run</button>
        <small>It makes a plan. Nothing is sent until that is approved.</small>
      </p>
    `
    : html`<p class="quiet">Only ${text(owner.user)} can undo it, since an undo is sent with their credential.</p>`;
  const isLasting = page === 1 && !device && writes.length <= WRITES_PER_PAGE && !writes.some(canBeUndone);
  const offer = isLasting ? html`<p class="quiet">None of its writes can be undone.</p>` : undoButton;
  const undoForm = html`<form method="post" id="undo">${formToken}</form>${!undos.standing() && offer}`;
  const shown = writes.slice(0, WRITES_PER_PAGE).map((write) => {
    const undo = undos.standing(writeId(write));
    const button = html`<button class="small" form="undo" name="undo" value="${
      writeId(write)
    }">Undo this change</button>`;
    if (!canBeUndone(write)) return writeView(write, zone, false);
    return writeView(write, zone, undo ? Boolean(undo.summary.undoneWrite) && undoLink(undo) : isOwn && button);
  });
  const pageLink = (label: string, page: number): Html =>
    html`<a href="${linkTo(id, { device, page: String(page) })}#writes">${label}</a>`;
  const writesView = html`
    <h2 class="label" id="writes">Writes that were sent</h2>
    ${device && html`<p>Only those to ${text(device)}. <a href="${linkTo(id)}">Show all</a></p>`}
    ${shown.length ? html`<ol class="card entries">${shown}</ol>` : html`<p class="card empty">There are none.</p>`}
    <p class="row">
      ${page > 1 && pageLink("Earlier writes", page - 1)}
      ${writes.length > shown.length && pageLink("Later writes", page + 1)}
    </p>
  `;
  const paragraphs = (lines: string): Html[] => lines.split("\n").map((line) => html`<p>${text(line)}</p>`);
  const body = html`
    <div class="row"><h1 class="grow">${text(titleOf(run))}</h1>${outcomeTag(run)}</div>
    ${problem && notice("bad", html`<p><b>No plan was made.</b></p>${paragraphs(problem)}`)}
    <dl class="card facts">${facts}</dl>
    ${error && notice("warn", html`${paragraphs(error)}`)}
    ${hasWritten && html`${undoForm}${writesView}`}
    ${script && tool !== "undo" && html`<details class="card" open><summary>Script</summary>${block(script)}</details>`}
    ${record && requestsView(record)}
  `;
  return { title: titleOf(run), body, script: problem ? "" : ADD_ZONE, style: STYLE };
}
