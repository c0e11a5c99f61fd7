import type { AuthorizationServer } from "oauth4webapi";
import type { Invocation } from "../../app/invocation.ts";
import { PrivateFile } from "./files.ts";

const RENEW_EARLY_MS = 30_000;

export interface Registration {
  /** As it was discovered at login, so that no later answer can send the tokens elsewhere. */
  server: AuthorizationServer;
  /** The gateway's `/mcp` address. */
  resource: string;
  clientId: string;
  clientSecret?: string;
  askedScope?: string;
}

export interface GatewayLogin extends Registration {
  accessToken: string;
  expiresAt: number;
  refreshToken?: string;
  scope: string;
}

/** By issuer, then by resource. */
type Saved = Record<string, Record<string, GatewayLogin>>;

/** The saved login for one gateway. */
export class Logins {
  readonly resource: string;
  readonly #file: PrivateFile<Saved>;

  constructor(invocation: Invocation, gateway: string) {
    this.resource = `${gateway}/mcp`;
    this.#file = new PrivateFile(invocation, "tokens.json");
  }

  async read(): Promise<GatewayLogin | undefined> {
    return this.#findIn(await this.#file.read());
  }

  /** Other commands wait meanwhile. Returns the new login. */
  async replace(
    change: (login?: GatewayLogin) => GatewayLogin | undefined | Promise<GatewayLogin | undefined>,
  ): Promise<GatewayLogin | undefined> {
    let next: GatewayLogin | undefined;
    await this.#file.update(async (saved = {}) => {
      next = await change(this.#findIn(saved));
      for (const logins of Object.values(saved)) delete logins[this.resource];
      if (next) saved[next.server.issuer] = { ...saved[next.server.issuer], [this.resource]: next };
      return saved;
    });
    return next;
  }

  /** A token that should work and is not `rejected`, if there is a login. */
  async token(rejected?: string): Promise<string | undefined> {
    const isStale = (login?: GatewayLogin): login is GatewayLogin =>
      login !== undefined && (login.accessToken === rejected || login.expiresAt - RENEW_EARLY_MS < Date.now());
    const login = await this.read();
    if (!isStale(login)) return (login as GatewayLogin | undefined)?.accessToken;
    // Judged again under the lock: another command may have used the refresh token, and a second use revokes the grant.
    const { renew } = await import("./oauth.ts");
    return (await this.replace((latest) => isStale(latest) ? renew(latest) : latest))?.accessToken;
  }

  #findIn(saved: Saved = {}): GatewayLogin | undefined {
    return Object.values(saved).map((logins) => logins[this.resource]).find(Boolean);
  }
}
