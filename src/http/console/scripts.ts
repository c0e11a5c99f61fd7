/** The little script that pages have. Without it they still work, but for behind a proxy that wants a header. */

/** A proxy that logs people in wants its XSRF cookie repeated in a header, which a plain form cannot do. */
export const COMMON = `
const xsrf = () => ({ "X-XSRF-TOKEN": /(?:^|; )XSRF-TOKEN=([^;]*)/.exec(document.cookie)?.[1] ?? "" });
const post = (body) => fetch(location.href, {
  method: "POST",
  redirect: "manual",
  headers: { ...xsrf(), "X-From-Script": "1" },
  body: new URLSearchParams(body),
}).catch(() => undefined);
const pageIn = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
let isLeaving = false;
addEventListener("pageshow", () => isLeaving = false);
// The second half of a double click may land on another page's button.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("button, .button") && event.preventDefault());
`;

export const SUBMIT_WITH_HEADER = `
addEventListener("submit", async (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  const response = await post(new FormData(event.target, event.submitter));
  const next = response?.headers.get("x-location");
  if (next) return location.assign(next);
  if (!response?.headers.get("content-type")?.startsWith("text/html")) return location.reload();
  document.body = (await pageIn(response)).body;
  isLeaving = false;
});
`;

/**
 * Keeps the parts marked `data-live` up to date, and leaves the focus, the scroll position and what is unfolded alone.
 * A part whose mark has a value stays until that changes. It asks by POST, since a proxy's session counts for a GET
 * only when the browser shows the answer.
 */
export const LIVE = `
addEventListener("submit", () => isLeaving = true);
function replace(old, next) {
  if (!old || (next.dataset.live && next.dataset.live === old.dataset.live)) return;
  for (const { id } of old.querySelectorAll("details[open][id]")) next.querySelector("#" + id)?.setAttribute("open", "");
  if (next.innerHTML === old.innerHTML) return;
  const focused = old.contains(document.activeElement) && document.activeElement;
  const isSame = (each) => focused.id ? each.id === focused.id : each.href === focused.href && each.parentNode.id === focused.parentNode.id;
  old.replaceWith(next);
  if (focused) [...next.querySelectorAll(focused.tagName)].find(isSame)?.focus({ preventScroll: true });
}
async function look() {
  const [main, start] = [document.querySelector("main"), Date.now()];
  if (!document.hidden && !isLeaving && document.querySelector("#stale")) {
    const response = await post({ token: main.dataset.token, state: main.dataset.state });
    const page = response?.status === 200 && await pageIn(response).catch(() => {});
    document.querySelector("#stale").hidden = isLeaving || Boolean(page) || response?.status === 204;
    if (page && !isLeaving) {
      for (const part of page.querySelectorAll("[data-live]")) replace(document.getElementById(part.id), part);
      [document.title, main.dataset.state] = [page.title, page.querySelector("main").dataset.state];
    }
  }
  setTimeout(look, Math.min(10000, Math.max(1000, 5 * (Date.now() - start))));
}
addEventListener("DOMContentLoaded", () => setTimeout(look, 500));
`;
