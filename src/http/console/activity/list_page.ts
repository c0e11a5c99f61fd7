import { html } from "hono/html";
import { listCalls, type ListedCall } from "../../../audit/mod.ts";
import { Failure, grouped } from "../../../core/mod.ts";
import type { Runner } from "../../../run/mod.ts";
import { distinctInCalls, ownerColumns, retentionDays } from "../../../store/mod.ts";
import { type Html, type HtmlPage, notice, text } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import { ADD_ZONE, approvalOf, localTime, OUTCOME_WORDS, outcomeTag, STYLE } from "./parts.ts";
import { statusesOf, timeView, titleOf } from "./parts.ts";
import { addressOf, type Query, queryIn, searchFor, SHOWN } from "./query.ts";

const RUNS_PER_PAGE = 50;
const MAX_SUGGESTIONS = 300;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/** `people` is absent for someone who sees only themselves. */
function filterForm(path: string, query: Query, clients: string[], people?: string[]): Html {
  const day = (label: string, name: keyof Query): Html =>
    html`<label>${label}<input type="date" name="${name}" value="${query[name]}"></label>`;
  const words = (label: string, name: keyof Query, hint: string, known: string[] = []): Html =>
    html`
      <label>${label}<input name="${name}" value="${query[name]}" placeholder="${hint}" list="known-${name}"></label>
      <datalist id="known-${name}">${known.slice(0, MAX_SUGGESTIONS).map((each) =>
        html`<option value="${each}"></option>`
      )}</datalist>
    `;
  const choice = (label: string, name: keyof Query, choices: string[][]): Html => {
    const options = choices.map(([value, words]) =>
      html`<option value="${value}" ${value === query[name] && "selected"}>${words}</option>`
    );
    return html`<label>${label}<select name="${name}">${options}</select></label>`;
  };
  const outcomes = Object.entries(OUTCOME_WORDS).map(([value, [label]]) => [value, label]);
  return html`
    <form class="card filters" action="${path}" role="search">
      ${words("Device", "device", "Name or id")} ${people && words("Person", "user", "Anyone", people)}
      ${words("Client", "client", "Any", clients)} ${choice("Outcome", "outcome", [["", "Any"], ...outcomes])}
      ${choice("Show", "show", Object.entries(SHOWN))} ${day("From", "from")} ${day("To", "to")}
      <input type="hidden" name="zone" value="${query.zone}">
      <button class="main">Filter</button>
    </form>
  `;
}

function runView(run: ListedCall, path: string, { device, zone }: Query): Html {
  const { kinds, first, devices = [], deviceCount = 0, statuses = [] } = run.summary;
  const others = deviceCount > devices.length ? ` and ${grouped(deviceCount - devices.length)} more` : "";
  const facts = [`${run.owner.user} in ${run.client}`, approvalOf(run), statuses.length > 1 && statusesOf(run)];
  return html`
    <li>
      ${timeView(run.at, zone, { withDay: false })}
      <span class="what">
        <a class="${kinds ? "" : "plain"}" href="${addressOf(`${path}/${run.id}`, { device, zone })}">${text(
          titleOf(run),
        )}</a>
      </span>
      ${outcomeTag(run)}
      <div class="rest">
        ${kinds ? text(devices.join(", ") + others) : first && html`<code class="quiet">${text(first)}</code>`}
        <small>${facts.flatMap((fact) => fact ? [" · ", text(fact)] : []).slice(1)}</small>
      </div>
    </li>
  `;
}

function daysView(runs: ListedCall[], path: string, query: Query): Html[] {
  return [...Map.groupBy(runs, ({ at }) => localTime(at, query.zone).toPlainDate().toString())].map(([day, own]) => {
    const weekday = WEEKDAYS[Temporal.PlainDate.from(day).dayOfWeek - 1];
    return html`
      <h2 class="label"><a href="${addressOf(path, { ...query, from: day, to: day })}">${weekday} ${day}</a></h2>
      <ol class="card entries">${own.map((run) => runView(run, path, query))}</ol>
    `;
  });
}

export async function listPage(runner: Runner, visit: PageRequest): Promise<HtmlPage> {
  const { store } = runner.deps;
  const { request, base, access: { caller: { principal }, isApprover } } = visit;
  const [path, query] = [`${base}/activity`, queryIn(visit)];
  const [, at, id] = /^(\d{1,15})-(\w+)$/.exec(new URL(request.url).searchParams.get("before") ?? "") ?? [];
  const before = id ? { at: Number(at), id } : undefined;
  let [found, remark, problem]: [ListedCall[], string?, string?] = [[]];
  try {
    const search = await searchFor(runner, visit, query);
    [found, remark] = [await listCalls(store, { ...search.filter, before, limit: RUNS_PER_PAGE + 1 }), search.remark];
  } catch (error) {
    if (!(error instanceof Failure && error.code === "INVALID")) throw error;
    problem = error.message;
  }
  const runs = found.slice(0, RUNS_PER_PAGE);
  const last = found.length > runs.length ? runs.at(-1) : undefined;
  const people = isApprover ? await distinctInCalls(store, "user_name", ownerColumns(principal).tenant) : undefined;
  const isFiltered = Object.entries(query).some(([name, value]) => name !== "zone" && value);
  const nothing = isFiltered
    ? `No run matches.${query.device && " A device is found by its id or its whole name."}`
    : "Nothing has run yet.";
  const kept = store.isLasting
    ? `Records are kept for ${await retentionDays(store)} days.`
    : "This server has no database, so a restart empties this list.";
  const body = html`
    <div class="row">
      <h1 class="grow">Activity</h1>
      ${isFiltered && html`<a href="${addressOf(path, { zone: query.zone })}">Clear filters</a>`}
      ${runs.length > 0 &&
        html`<a class="button" href="${addressOf(`${path}/export.csv`, query)}">Export CSV</a>`}
    </div>
    <p class="quiet">What ${isApprover ? "everyone's" : "your"} agents did on ${text(principal.tenantLabel)}.</p>
    ${filterForm(path, query, [...new Set(runs.map(({ client }) => client))], people)}
    ${problem && notice("bad", text(problem))} ${remark && notice("warn", text(remark))}
    ${runs.length ? daysView(runs, path, query) : !problem && html`<p class="card empty">${nothing}</p>`}
    <p class="row">
      <small class="grow">Times are in ${query.zone}. ${kept}</small>
      ${before && html`<a class="button" href="${addressOf(path, query)}">Newest</a>`}
      ${last &&
        html`<a class="button" rel="next" href="${
          addressOf(path, { ...query, before: `${last.at}-${last.id}` })
        }">Older</a>`}
    </p>
  `;
  return { title: "Activity", body, status: problem ? 400 : 200, script: ADD_ZONE, style: STYLE };
}
