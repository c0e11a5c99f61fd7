/** What all pages share. `html` escapes every value that is put into it. */
import { hash } from "node:crypto";
import { html, raw } from "hono/html";
import { counted, oneLine } from "../../core/mod.ts";
import { COMMON, LIVE, SUBMIT_WITH_HEADER } from "./scripts.ts";
import { STYLE } from "./style.ts";

export type Html = ReturnType<typeof html>;
export type Tone = "good" | "warn" | "bad" | "info" | "";

export interface HtmlPage {
  title: string;
  body: Html;
  status?: number;
  isNarrow?: boolean;
  /**
   * Changes whenever the page would. The browser keeps posting it as the field `state`, and takes the parts marked
   * `data-live` from any answer but 204.
   */
  state?: string;
  /** Its form is answered with a redirect to another site. */
  leavesSite?: boolean;
  /** Our own code, which may call this server. */
  script?: string;
  /** Rules that only this page needs. */
  style?: string;
}

const STALE = "This page is no longer up to date. Reload it.";

const sourceOf = (text: string): string => `'sha256-${hash("sha256", text, "base64")}'`;

export function respond(
  page: HtmlPage,
  { nav, token, isProxied = false }: { nav?: Html; token?: string; isProxied?: boolean } = {},
): Response {
  const { title, body, status = 200, isNarrow, state, leavesSite } = page;
  const script = [COMMON, isProxied && SUBMIT_WITH_HEADER, state !== undefined && LIVE, page.script].filter(Boolean)
    .join("");
  const style = STYLE + (page.style ?? "");
  const policy = [
    "default-src 'none'",
    `style-src ${sourceOf(style)}`,
    `script-src ${sourceOf(script)}; connect-src 'self'`,
    // Browsers hold each redirect after a form to this list, and a client's callback may lead anywhere.
    !leavesSite && "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  const head = raw(`<style>${style}</style><script>${script}</script>`);
  const document = html`
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · mc8yp</title>
        ${head}
      </head>
      <body>
        <header>
          <nav><b class="brand">mc8yp</b>${nav}</nav>
        </header>
        <main class="${isNarrow && "narrow"}" data-state="${state}" data-token="${token}">${body}</main>
        ${state !== undefined && html`<p id="stale" class="notice bad" role="alert" hidden>${STALE}</p>`}
      </body>
    </html>
  `;
  return new Response(`<!doctype html>${document}`, {
    status,
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy.filter(Boolean).join("; "),
      "cache-control": "no-store",
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
      "x-frame-options": "DENY",
    },
  });
}

/** Outside text, whole, and unable to reorder or hide what stands around it. */
export const text = (value: string): Html => html`<bdi>${oneLine(value, Infinity)}</bdi>`;

export const tag = (words: string, tone: Tone = ""): Html => html`<span class="tag ${tone}">${words}</span>`;

export const notice = (tone: Tone, content: Html | string): Html =>
  html`<div class="notice ${tone}" role="${tone === "bad" ? "alert" : "status"}">${content}</div>`;

export function problemPage(status: number, title: string, message: string, more?: Html): HtmlPage {
  return { status, title, isNarrow: true, body: html`<h1>${title}</h1>${notice("bad", text(message))}${more}` };
}

export function seeOther(location: string, cookies: string[] = []): Response {
  const headers = new Headers({ location, "cache-control": "no-store" });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}

/** Such as `5 minutes ago` or `in 2 hours`, which is right in every time zone. */
export function when(time: number): Html {
  const minutes = Math.round(Math.abs(time - Date.now()) / 60_000);
  const [size, unit] = minutes < 120 ? [1, "minute"] : minutes < 2880 ? [60, "hour"] : [1440, "day"];
  const span = minutes === 0 ? "a moment" : counted(Math.round(minutes / size), unit);
  const exact = new Date(time).toISOString();
  return html`<time datetime="${exact}" title="${exact}">${time > Date.now() ? `in ${span}` : `${span} ago`}</time>`;
}
