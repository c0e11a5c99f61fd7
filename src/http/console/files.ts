import { Hono } from "hono";
import { html } from "hono/html";
import { counted, Failure } from "../../core/mod.ts";
import { FILE_LIFETIME_DAYS, type FileSpace, sizeText } from "../../files/mod.ts";
import type { ConsoleDeps } from "../deps.ts";
import { smallBody } from "../middleware/body.ts";
import { CROSS_SITE, senderOf } from "../middleware/origin.ts";
import { sessionIn } from "../middleware/session_cookie.ts";
import { serveFiles } from "../rest/files.ts";
import { errorResponse } from "../rest/response.ts";
import { type HtmlPage, notice, problemPage, seeOther, text, when } from "./layout.ts";
import { type PageRequest, requireSignIn } from "./require_sign_in.ts";

/** A form would wrap the file, which could then not be stored as it arrives. */
const UPLOAD = `
document.addEventListener("change", async ({ target }) => {
  const status = document.querySelector("output");
  for (const file of target.files) {
    status.textContent = "Uploading " + file.name + "…";
    const fits = file.size <= target.dataset.room;
    const response = !fits ? undefined : await fetch(target.dataset.url + encodeURIComponent(file.name), {
      method: "PUT",
      headers: { accept: "text/html", ...xsrf() },
      body: file,
    }).catch(() => undefined);
    if (response?.status === 201) continue;
    const { message } = await response?.json().catch(() => {}) ?? {};
    const cause = fits ? "reload the page and try again" : "there is not enough room for it";
    status.textContent = message ?? file.name + " was not uploaded: " + cause;
    return target.value = "";
  }
  location.reload();
});
`;

async function listPage(space: FileSpace, { base, formToken }: PageRequest): Promise<HtmlPage> {
  const files = await space.list();
  const used = space.folder ? 0 : files.reduce((sum, { bytes }) => sum + bytes, 0);
  const rows = files.map(({ name, bytes, modifiedAt, expiresAt }) =>
    html`
      <form method="post" class="card row">
        ${formToken}
        <div class="grow">
          <h2><a href="${base}/files/${encodeURIComponent(name)}">${text(name)}</a></h2>
          <small>${sizeText(bytes)}, saved ${when(modifiedAt)}${expiresAt && html`, expires ${when(expiresAt)}`}</small>
        </div>
        <button name="delete" value="${name}">Delete</button>
      </form>
    `
  );
  const where = space.folder
    ? html`They are in <code>${space.folder}</code>.`
    : `Only you can see them. Each is kept for ${counted(FILE_LIFETIME_DAYS, "day")}, and they take ${
      sizeText(used)
    } of ${sizeText(space.maxBytes)}.`;
  const picker = html`
    <label>Upload files
      <input type="file" multiple data-url="${base}/files/" data-room="${space.maxBytes - used}">
    </label>
    <output></output>
  `;
  const body = html`
    <h1>Files</h1>
    <p class="quiet">Your agent can read these, send them to the platform, and save its own here. ${where}</p>
    ${notice("", picker)} ${rows.length ? rows : html`<p class="card">There are no files yet.</p>`}
  `;
  return { title: "Files", body, script: UPLOAD };
}

async function show({ runner, store }: ConsoleDeps, page: PageRequest, name?: string): Promise<HtmlPage | Response> {
  const { request, base, form, access: { caller } } = page;
  const space = runner.deps.filesOf(caller.principal);
  const connection = { ...page.connection, client: "the files page" };
  const record = (what: string, failure?: Failure) => runner.record(connection, "files", failure, what);
  const filesUrl = `${base}/files`;
  const wanted = { store, filesUrl, record, name: form ? form.get("delete") ?? "" : name };
  if (request.method === "PUT") {
    if (senderOf(request, base) !== "own page") return errorResponse(403, "cross_site", { message: CROSS_SITE });
    return serveFiles(space, request, wanted);
  }
  if (!form && !name) return listPage(space, page);
  const response = await serveFiles(space, form ? new Request(filesUrl, { method: "DELETE" }) : request, wanted);
  if (response.ok) return form ? seeOther(filesUrl) : response;
  const back = html`<p><a href="${filesUrl}">All files</a></p>`;
  const { message } = await response.json();
  return problemPage(response.status, form ? "Nothing was deleted" : "No such file", message, back);
}

/** Browsers get the page. Other requests for these addresses go on to the REST routes. */
export function filesPage(deps: ConsoleDeps): Hono {
  return new Hono({ strict: false }).on(["GET", "POST", "PUT"], "/files/:name?", async (context, next) => {
    const { raw: request, raw: { headers, method } } = context.req;
    const hasOnlySession = !headers.has("authorization") && sessionIn(request, deps.site.urlFor(request));
    const isForm = method === "POST" && headers.has("origin");
    if (!headers.get("accept")?.includes("text/html") && !hasOnlySession && !isForm) return next();
    const answer = async (): Promise<void> => {
      context.res = await requireSignIn(deps, context, (page) => show(deps, page, context.req.param("name")));
    };
    return method === "POST" ? await smallBody(context, answer) : answer();
  });
}
