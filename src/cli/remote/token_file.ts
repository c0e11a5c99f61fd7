import type { Invocation } from "../../app/invocation.ts";
import { PrivateFile } from "./files.ts";
import type { GatewayTokens } from "./oauth.ts";

const RENEW_EARLY_MS = 30_000;

/** By issuer, then by resource. */
type Saved = Record<string, Record<string, GatewayTokens>>;

/** The saved tokens for one gateway. */
export class TokenFile {
  readonly resource: string;
  readonly #file: PrivateFile<Saved>;

  constructor(invocation: Invocation, gateway: string) {
    this.resource = `${gateway}/mcp`;
    this.#file = new PrivateFile(invocation, "tokens.json");
  }

  async read(): Promise<GatewayTokens | undefined> {
    return this.#findIn(await this.#file.read());
  }

  /** Other commands wait meanwhile. Returns the new tokens. */
  async replace(
    change: (tokens?: GatewayTokens) => GatewayTokens | undefined | Promise<GatewayTokens | undefined>,
  ): Promise<GatewayTokens | undefined> {
    let next: GatewayTokens | undefined;
    await this.#file.update(async (saved = {}) => {
      next = await change(this.#findIn(saved));
      for (const byResource of Object.values(saved)) delete byResource[this.resource];
      if (next) saved[next.server.issuer] = { ...saved[next.server.issuer], [this.resource]: next };
      return saved;
    });
    return next;
  }

  /** A token that should work and is not `rejected`, if there are tokens. */
  async token(rejected?: string): Promise<string | undefined> {
    const isStale = (saved: GatewayTokens): boolean =>
      saved.accessToken === rejected || saved.expiresAt - RENEW_EARLY_MS < Date.now();
    const saved = await this.read();
    if (!saved || !isStale(saved)) return saved?.accessToken;
    // Judged again under the lock: another command may have used the refresh token, and a second use revokes the grant.
    const { renew } = await import("./oauth.ts");
    return (await this.replace((latest) => latest && isStale(latest) ? renew(latest) : latest))?.accessToken;
  }

  #findIn(saved: Saved = {}): GatewayTokens | undefined {
    return Object.values(saved).map((byResource) => byResource[this.resource]).find(Boolean);
  }
}
