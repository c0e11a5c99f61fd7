/** `/`: what this is, and the settings for each editor. It is open to all, so it shows nothing of any tenant's data. */
import { html } from "hono/html";
import { shellWord, VERSION } from "../../core/mod.ts";
import type { HttpDeps } from "../deps.ts";
import { type Html, type HtmlPage, notice } from "./layout.ts";

const NAME = "mc8yp";

/** The server's fields take a line each, so that the whole fits its box. */
function json(key: string, server: object): string {
  const fields = Object.entries(server).flatMap(([name, value]) =>
    value ? `    "${name}": ${JSON.stringify(value)}` : []
  );
  return `{ "${key}": {\n  "${NAME}": {\n${fields.join(",\n")}\n  }\n} }`;
}

/** Each editor, where its settings go, and the settings. */
function settingsFor(url: string, header?: [name: string, value: string]): [string, Html | string, string][] {
  // The reader's shell is not the server's. PowerShell reads these quotes alike.
  const address = shellWord(url, "posix");
  const headers = header && Object.fromEntries([header]);
  return [
    [
      "Claude Code",
      "Run this in a terminal",
      `claude mcp add --transport http ${NAME} ${address}${header ? ` --header "${header.join(": ")}"` : ""}`,
    ],
    ["Cursor", html`In <code>~/.cursor/mcp.json</code>`, json("mcpServers", { url, headers })],
    ["VS Code", html`In <code>.vscode/mcp.json</code>`, json("servers", { type: "http", url, headers })],
    [
      "Codex",
      html`In <code>~/.codex/config.toml</code>${
        !header && html`; then run <code>codex mcp login ${NAME}</code> if it asks`
      }`,
      `[mcp_servers.${NAME}]\nurl = ${JSON.stringify(url)}${
        header ? `\nhttp_headers = { "${header.join('" = "')}" }` : ""
      }`,
    ],
    !header && url.startsWith("https:")
      ? ["Claude Desktop, claude.ai and ChatGPT", "In the settings, add a custom connector with this address", url]
      : [
        "Claude Desktop",
        html`In <code>claude_desktop_config.json</code>; it needs Node`,
        json("mcpServers", bridged(url, header)),
      ],
  ];
}

/** For a client that only starts programs. The value goes in a variable, since some split arguments at spaces. */
function bridged(url: string, header?: [name: string, value: string]): object {
  const args = ["-y", "mcp-remote", url, ...url.startsWith("http:") ? ["--allow-http"] : []];
  if (!header) return { command: "npx", args };
  return { command: "npx", args: [...args, "--header", `${header[0]}:\${LOGIN}`], env: { LOGIN: header[1] } };
}

export function homePage(
  { platform, site, authenticator: { isOAuth }, demoCredential }: HttpDeps,
  request: Request,
): HtmlPage {
  const base = site.urlFor(request);
  const needsHeader = !isOAuth && !demoCredential;
  const signingIn = isOAuth
    ? "Your editor opens a page here, where you sign in and choose how far it may go. It never sees your password."
    : needsHeader
    ? html`In place of <code>LOGIN</code>, put the base64 of your <code>user:password</code> on ${platform.title}. If you
      have a token, write <code>Bearer</code> and the token in place of both words.`
    : "It needs no login.";
  const settings = settingsFor(`${base}/mcp`, needsHeader ? ["Authorization", "Basic LOGIN"] : undefined);
  const body = html`
    <h1>${platform.title}, for your AI agent</h1>
    <p>
      This is mc8yp, an MCP server. An agent that you connect to it can look up the whole API and call it with your own
      rights. Changes wait for a person under <a href="${base}/approvals">Approvals</a>, unless they have been allowed in
      advance.${isOAuth && html`
        Under <a href="${base}/connections">Connections</a> you can revoke a client.
      `}
    </p>
    ${demoCredential &&
      notice("", "The platform behind this server is simulated, so nothing here reaches real equipment.")}
    <br>
    <h2>Connect your editor</h2>
    <p>The address is <code>${base}/mcp</code>. ${signingIn}</p>
    ${settings.map(([editor, place, content]) =>
      html`
        <section class="card">
          <h2>${editor}</h2>
          <small>${place}:</small>
          <pre class="sent" tabindex="0"><code>${content}</code></pre>
        </section>
      `
    )}
    <small>Version ${VERSION}</small>
  `;
  return { title: "Connect your editor", body };
}
