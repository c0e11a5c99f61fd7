import { exchange, responseJson } from "../../../core/mod.ts";
import { listAt, textAt } from "../routes.ts";

/** Where the tenant's own login page sends people for single sign-on, if it does. */
export async function signOnAddress(url: string): Promise<URL | undefined> {
  const get = (path: string) => exchange(url + path, { headers: { accept: "application/json" } });
  const options = listAt(responseJson(await get("/tenant/loginOptions")), "loginOptions");
  const option = options?.find((each) => textAt(each, "type")?.toUpperCase() === "OAUTH2");
  const start = URL.parse(textAt(option, "initRequest") ?? "");
  if (!start) return undefined;
  // The tenant's links may name another of its hosts.
  const response = await get(start.pathname + start.search);
  return URL.parse(response.headers.get("location") ?? textAt(responseJson(response), "redirectTo") ?? "") ?? undefined;
}
