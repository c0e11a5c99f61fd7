/** Real Chromium. With `MC8YP_TEST_SCREENSHOTS` set to a folder, `shoot` saves pictures there. */
import { join } from "node:path";
import { findProgram, program } from "./needs.ts";

export const browser = program("chromium-headless-shell");

/** `complaints` collects what the pages' content security policy has blocked, and script errors. */
export async function openBrowser(options = {}) {
  const { chromium } = await import("playwright-core");
  const launched = await chromium.launch({
    executablePath: findProgram("chromium-headless-shell"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    // In the C locale it drops the name of a download that is not ASCII.
    env: { ...Deno.env.toObject(), LC_ALL: "C.UTF-8" },
  });
  const page = await launched.newPage({ viewport: { width: 1000, height: 720 }, ...options });
  const complaints = [];
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  return {
    page,
    complaints,
    press,
    text: async () => (await page.locator("main").innerText()).replace(/\s+/g, " "),
    sees: (words) => page.getByText(words).first().waitFor(),
    async signIn({ user, password }, code = "") {
      await page.getByLabel("User name").fill(user);
      await page.getByLabel("Password").fill(password);
      await page.getByLabel("One-time code").fill(code);
      await press("Sign in");
    },
    follow: (name) => page.getByRole("link", { name, exact: true }).first().click(),
    /** Logs in at a simulated platform's own proxy, in place of whoever was there. */
    async logInAt(platform, { tenantId }, { user: username, password }) {
      const body = new URLSearchParams({ grant_type: "PASSWORD", username, password });
      const { headers } = await fetch(`${platform.url}/tenant/oauth?tenant_id=${tenantId}`, { method: "POST", body });
      const pairs = headers.getSetCookie().map((line) => line.split(/[=;]/));
      await page.context().addCookies(pairs.map(([name, value]) => ({ name, value, url: platform.url })));
    },
    async shoot(name) {
      const folder = Deno.env.get("MC8YP_TEST_SCREENSHOTS");
      if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
    },
    [Symbol.asyncDispose]: () => launched.close(),
  };
}
