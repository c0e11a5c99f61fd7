/** An error of RFC 6749 sections 4.1.2.1 and 5.2, RFC 7591 section 3.2.2 or RFC 8707. */
export class OAuthError extends Error {
  constructor(
    readonly code:
      | "invalid_request"
      | "invalid_client"
      | "invalid_grant"
      | "invalid_scope"
      | "invalid_target"
      | "unauthorized_client"
      | "unsupported_grant_type"
      | "unsupported_response_type"
      | "access_denied"
      | "temporarily_unavailable"
      | "invalid_redirect_uri"
      | "invalid_client_metadata",
    message: string,
  ) {
    super(message);
  }

  /** A description may hold only printable ASCII, without double quotes or backslashes. */
  get fields(): { error: string; error_description: string } {
    return { error: this.code, error_description: this.message.replace(/[^ -~]|["\\]/g, "?") };
  }
}
