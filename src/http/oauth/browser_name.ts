/** The first that fits counts, since each browser also claims to be those after it. */
const BROWSERS = { Edge: /Edg\w*\//, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { iOS: /iPhone|iPad/, Android: /Android/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux|CrOS/ };

/** Such as `Firefox on Windows`, by which people can tell their computers apart. */
export function browserName({ headers }: Request): string {
  const [browser = "a browser", system] = [BROWSERS, SYSTEMS].map((patterns) =>
    Object.entries(patterns).find(([, pattern]) => pattern.test(headers.get("user-agent") ?? ""))?.[0]
  );
  return system ? `${browser} on ${system}` : browser;
}
