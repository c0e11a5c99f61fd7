/** What the files that a plan sends hold: short texts on the plan's page, and each file on a page of its own. */
import { html } from "hono/html";
import { counted, Failure, harmless } from "../../../core/mod.ts";
import { sizeText } from "../../../files/mod.ts";
import { type Attached, type Attachment, attachmentsOf, findAttachment, openAttachment } from "../../../plans/mod.ts";
import { type PlanDetail, readAttachment, type Reading } from "../../../plans/mod.ts";
import { OPEN, type Store } from "../../../store/mod.ts";
import { download } from "../../rest/files.ts";
import { finished } from "../../rest/response.ts";
import { type Html, type HtmlPage, problemPage, text } from "../layout.ts";
import type { PageRequest } from "../require_sign_in.ts";
import type { View } from "./view.ts";

const ON_PLAN_PAGE = { files: 6, bytes: 32 * 1024 };

const addressOf = (plan: string, { sha256 }: Attachment): string => `${plan}?file=${sha256}`;

export const attachmentLink = (attachment: Attachment, address: string): Html =>
  html`<p><a href="${addressOf(address, attachment)}">Read ${text(attachment.name)}</a></p>`;

function fileView(attached: Attached, reading: Reading | undefined, address: string): Html {
  const { name, bytes, sha256 } = attached;
  const encoding = reading && "text" in reading && reading.encoding !== "utf-8" && `, read as ${reading.encoding}`;
  return html`
    <div class="variant">
      <div class="row">
        <h3 class="grow">${text(name)}</h3>
        <a class="button small" href="${addressOf(address, attached)}&download">Download</a>
      </div>
      <small>${sizeText(bytes)}${encoding}, SHA-256 ${sha256}</small>
      ${!reading
        ? attachmentLink(attached, address)
        : "text" in reading
        ? html`<div class="line"><code>${harmless(reading.text)}</code></div>`
        : html`<p>${text(reading.why)}.</p>`}
    </div>
  `;
}

/** For the plan's page. */
export async function attachmentsView(store: Store, plan: PlanDetail, view: View): Promise<Html | false> {
  const all = OPEN.includes(plan.status) ? attachmentsOf(plan.steps) : [];
  const first = all.slice(0, ON_PLAN_PAGE.files);
  const readings = await Promise.all(
    first.map((each) => each.bytes <= ON_PLAN_PAGE.bytes ? readAttachment(store, plan.id, each) : undefined),
  );
  const more = all.length - first.length;
  return all.length > 0 && html`
    <section class="card" id="files">
      <h2>${all.length === 1 ? "The file that it sends" : "The files that it sends"}</h2>
      ${first.map((each, index) => fileView(each, readings[index], view.address))}
      ${more > 0 && html`<p><a href="${view.steps()}">${counted(more, "more file")}, each at its step</a></p>`}
    </section>
  `;
}

/** One file, as a page or as a download. */
export async function showAttachment(
  store: Store,
  { base }: PageRequest,
  plan: PlanDetail,
  query: URLSearchParams,
): Promise<HtmlPage | Response> {
  const address = `${base}/approvals/${plan.id}`;
  const back = html`<p><a href="${address}">Back to the plan</a></p>`;
  try {
    const attached = findAttachment(plan, query.get("file")!);
    if (query.has("download")) return finished(download(await openAttachment(store, plan.id, attached)));
    const file = fileView(attached, await readAttachment(store, plan.id, attached), address);
    const body = html`<h1>A file of ${plan.id}</h1>${back}<section class="card">${file}</section>`;
    return { title: attached.name, body };
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== "INVALID") throw error;
    return problemPage(404, "No such file", error.message, back);
  }
}
