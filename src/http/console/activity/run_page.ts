import { html } from "hono/html";
import { type CallRecord, type ListedCall, maskedRecordOf } from "../../../audit/mod.ts";
import { counted, grouped } from "../../../core/mod.ts";
import type { DecisionRecord } from "../../../plans/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import { selectDecisions } from "../../../store/mod.ts";
import { code } from "../changes.ts";
import { type Html, type HtmlPage, notice, tag, text } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { ADD_ZONE, approvalOf, outcomeTag, REQUEST_TONES, statusesOf, STYLE, timeView, titleOf } from "./parts.ts";
import { queryIn, runAddress } from "./query.ts";
import { writesView } from "./run_writes.ts";
import { undosOf } from "./undo.ts";

const MAX_REQUESTS = 200;

/** Line by line, with each line's indent. */
function block(lines: string): Html {
  const shown = lines.split(/\r?\n/).map((line) => html`${/^[ \t]*/.exec(line)![0]}${text(line.trim())}${"\n"}`);
  return html`<pre class="line script" tabindex="0"><code>${shown}</code></pre>`;
}

function requestsView({ requests }: CallRecord): Html | false {
  const asked = requests.filter(({ internal }) => !internal);
  const [refused, rest] = [true, false].map((is) => asked.filter(({ status }) => is === (status === "refused")));
  const rows = [...refused!, ...rest!].slice(0, MAX_REQUESTS).map(({ method, target, status, httpStatus, rule }) =>
    html`
      <tr>
        <td>${tag(`${status} ${httpStatus ?? ""}`.trim(), REQUEST_TONES[status])}</td>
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
  const { id, owner, undoes, summary: { plan, tool } } = run;
  const { zone } = queryIn(visit);
  const [record, undos, decisions] = await Promise.all([
    maskedRecordOf(store, id),
    undosOf(store, run),
    plan ? selectDecisions<DecisionRecord>(store, plan) : [],
  ]);
  const { script, args = {}, error } = record ?? {};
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
    fact("Plan", plan && html`<a href="${visit.base}/approvals/${plan}">${plan}</a>`),
    ...decisions.map(({ decision, by, at }) => fact("Decision", html`${decision}: ${text(by)}, ${timeView(at, zone)}`)),
    fact("Undo of", undoes && html`<a href="${runAddress(visit, undoes)}">${undoes}</a>`),
    ...undos.all.toReversed().map((undo) =>
      fact("Undo", html`<a href="${runAddress(visit, undo.id)}">${text(titleOf(undo))}</a> ${outcomeTag(undo)}`)
    ),
    ...Object.entries(args).map(([name, value]) => fact("Argument", text(`${name}=${value}`))),
    fact("Run", html`<code>${id}</code> <small>${text(tool)}</small>`),
  ];
  const paragraphs = (lines: string): Html[] => lines.split("\n").map((line) => html`<p>${text(line)}</p>`);
  const body = html`
    <div class="row"><h1 class="grow">${text(titleOf(run))}</h1>${outcomeTag(run)}</div>
    ${problem && notice("bad", html`<p><b>No plan was made.</b></p>${paragraphs(problem)}`)}
    <dl class="card facts">${facts}</dl>
    ${error && notice("warn", html`${paragraphs(error)}`)}
    ${await writesView(runner, visit, run, undos)}
    ${script && tool !== "undo" && html`<details class="card" open><summary>Script</summary>${block(script)}</details>`}
    ${record && requestsView(record)}
  `;
  return { title: titleOf(run), body, script: problem ? "" : ADD_ZONE, style: STYLE };
}
