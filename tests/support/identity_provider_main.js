/** Runs under Node, which is what `oidc-provider` supports. Each line on standard input changes and shows its state. */
import { createServer } from "node:http";
import process from "node:process";
import { createInterface } from "node:readline";
import Provider from "oidc-provider";

const server = createServer();
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}/realms/plant`;
const prefix = new URL(issuer).pathname;
const state = { disabled: [], isDown: false, renewals: 0 };
let handle;

function configure(redirect_uris) {
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "gateway",
        client_secret: "the gateway's secret",
        redirect_uris,
        grant_types: ["authorization_code", "refresh_token"],
      },
      {
        client_id: "terminal",
        token_endpoint_auth_method: "none",
        response_types: [],
        grant_types: ["urn:ietf:params:oauth:grant-type:device_code", "refresh_token"],
      },
    ],
    features: { deviceFlow: { enabled: true } },
    // A refresh token that is used twice ends the login.
    rotateRefreshToken: true,
    findAccount: (_, sub) => state.disabled.includes(sub) ? undefined : { accountId: sub, claims: () => ({ sub }) },
  });
  provider.on("grant.success", ({ oidc }) => oidc.params.grant_type === "refresh_token" && state.renewals++);
  handle = provider.callback();
}

configure(["http://127.0.0.1/unused"]);
server.on("request", (request, response) => {
  if (state.isDown || !request.url.startsWith(`${prefix}/`)) return response.writeHead(state.isDown ? 503 : 404).end();
  // Its sample pages would fetch a font.
  response.setHeader("content-security-policy", "default-src 'unsafe-inline'");
  request.originalUrl = request.url;
  request.url = request.url.slice(prefix.length);
  handle(request, response);
});
for await (const line of createInterface({ input: process.stdin })) {
  const { id, redirects, ...change } = JSON.parse(line);
  if (redirects) configure(redirects);
  console.log(JSON.stringify({ id, issuer, ...Object.assign(state, change) }));
}
process.exit();
