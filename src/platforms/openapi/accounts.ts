import { basicHeader, Failure, type JsonObject, normalizeUrl, parseBasic } from "../../core/mod.ts";
import { type ApiDocument, type Operation, resolveReference } from "../../catalog/mod.ts";
import { objectAt } from "../shared/values.ts";
import type { Accounts, Authorizer, Credential } from "../platform.ts";
import type { Api } from "./documents.ts";
import { identifyWith, NO_WITNESS } from "./identity.ts";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** Lines such as `X-Api-Key: abc`, by lower-case name. A message never repeats one, since it may be all secret. */
export function parseHeaderLines(lines: readonly string[]): Record<string, string> {
  return Object.fromEntries(lines.map((line) => {
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line)?.map((part) => part.trim()) ?? [];
    if (!HEADER_NAME.test(name) || !/^[ -~]+$/.test(value)) {
      throw new Failure("INVALID", 'Cannot use a --header: write it as "Name: value", on one line of ASCII text');
    }
    return [name.toLowerCase(), value];
  }));
}

function schemesOf(documents: readonly ApiDocument[]): JsonObject[] {
  return documents.flatMap(({ spec }) =>
    Object.values(objectAt(spec, "components", "securitySchemes")).map((node) => resolveReference(spec, node))
  );
}

/** The lower-case headers in which the documents' security schemes expect a credential. */
export function credentialHeadersOf(documents: readonly ApiDocument[]): string[] {
  const names = schemesOf(documents).flatMap(({ type, in: place, name }) =>
    type !== "apiKey" ? "authorization" : place === "header" ? String(name).toLowerCase() : []
  );
  return [...new Set(names)].filter((name) => HEADER_NAME.test(name));
}

/** `source` is what messages call the token. */
function tokenHeader(token: string, expected: string[], source: string): Record<string, string> {
  if (!/^[ -~]+$/.test(token)) {
    throw new Failure("INVALID", `Cannot use ${source}: it holds a line break or a character outside ASCII`);
  }
  if (expected.length === 0 || expected.includes("authorization")) {
    return { authorization: token.includes(" ") ? token : `Bearer ${token}` };
  }
  if (expected.length === 1) return { [expected[0]!]: token };
  throw new Failure("INVALID", `Cannot tell whether ${source} goes in ${expected.join(" or ")}: use --header`);
}

function authorizer({ user, password, headers: given }: Credential): Authorizer {
  const headers = given ?? (user && password ? { authorization: basicHeader(user, password) } : {});
  // An API may repeat a whole value, or only what follows its scheme or a cookie's name.
  const parts = Object.entries(headers).flatMap(([name, value]) => [
    value,
    ...name === "cookie"
      ? value.split(/(?:^|;\s*)[^=;]*=/)
      : [value.replace(/^\S+ +/, ""), parseBasic(value)?.password],
  ]);
  const secrets = [...new Set(parts)].filter((part): part is string => !!part);
  return { headers: () => Promise.resolve(headers), secrets: () => secrets };
}

/** `ownHeaders` are the operator's credential. They are never sent for a caller who comes over HTTP. */
export function accountsOf(api: Api, ownHeaders: Record<string, string>, witness: Operation | undefined): Accounts {
  const expected = credentialHeadersOf(api.documents);
  const takesPasswords = expected.length === 0 ||
    schemesOf(api.documents).some(({ scheme }) => String(scheme).toLowerCase() === "basic");
  const identify = identifyWith(witness);
  const baseUrlOf = (input: string) => api.baseUrlFor(normalizeUrl(input));
  return {
    variables: "--url, with --header or MC8YP_TOKEN if the API needs a credential",
    normalizeUrl: baseUrlOf,
    urlFrom: () => undefined,
    withoutKeyring: true,
    cannotIdentify: witness ? undefined : NO_WITNESS,

    fromEnvironment({ MC8YP_TOKEN }, url) {
      const token = MC8YP_TOKEN?.trim();
      const isGiven = ["authorization", ...expected].some((name) => name in ownHeaders);
      return { url, headers: { ...(token && !isGiven && tokenHeader(token, expected, "MC8YP_TOKEN")), ...ownHeaders } };
    },

    fromRequest(headers, url) {
      const brought = [...new Set(["authorization", ...expected])].filter((name) => headers.get(name));
      if (brought.length === 0) return undefined;
      return { url, headers: Object.fromEntries(brought.map((name) => [name, headers.get(name)!])) };
    },

    async signIn({ url, user, password }) {
      const credential = { url: baseUrlOf(url), user: user.trim(), password };
      if (takesPasswords) {
        await identify(credential, authorizer(credential));
        return credential;
      }
      // The token stays in `password` too: another token may have other rights, so it counts as a new password.
      const withToken = { ...credential, headers: tokenHeader(password.trim(), expected, "the token") };
      const identity = await identify(withToken, authorizer(withToken)).catch((cause) => {
        if (!(cause instanceof Failure && cause.code === "AUTHENTICATION")) throw cause;
        throw new Failure(cause.code, `${cause.message}. This API takes a token: give yours as the password`, {
          cause,
        });
      });
      return { ...withToken, user: identity.user };
    },
    authorizer,
    identify,
  };
}
