/** What the platform's proxy tells a microservice about a request. */
import { cookieValue } from "../../../core/mod.ts";

/** Whether the credential is a browser's session, which the browser would also send for another site's page. */
export function hasSessionCookie(headers: Headers): boolean {
  return cookieValue(headers, "authorization") !== undefined;
}

/** Only the tenant's own pages can read this token, and the proxy has checked it against the session. */
export function hasXsrfToken(headers: Headers): boolean {
  const given = headers.get("x-xsrf-token");
  return Boolean(given) && given === (cookieValue(headers, "XSRF-TOKEN") ?? given);
}

/** Where the tenant serves this microservice: under its context path, which comes first, and under its name. */
export function ownPrefixes(headers: Headers, applicationName: string): string[] {
  const forwarded = headers.get("x-forwarded-prefix")?.match(/\/service\/[\w.~-]*\w[\w.~-]*/g) ?? [];
  return [...new Set([...forwarded, `/service/${applicationName}`])];
}

/** The service user's rights to these are for the service's own use: a script could forge its audit records. */
export const NOT_FOR_SCRIPTS = ["POST:/audit/**", "/application/currentApplication/**"];
