export type FailureCode =
  /** The input is wrong, and nothing was sent. */
  | "INVALID"
  /** The policy refuses the request, and nothing was sent. */
  | "POLICY_DENIED"
  /** The platform answered with an error. */
  | "PLATFORM"
  /** No complete answer came. */
  | "NETWORK"
  /** Credentials are missing or were not accepted. */
  | "AUTHENTICATION"
  /** The login needs a one-time code. */
  | "CODE_REQUIRED"
  | "LIMIT"
  | "BUSY"
  | "CANCELLED"
  | "STORE"
  | "SCRIPT";

/** An expected failure, whose message is written for the agent or the operator and holds no credential. */
export class Failure extends Error {
  constructor(readonly code: FailureCode, message: string, options?: ErrorOptions) {
    super(message, options);
  }
}

export const notSent = (reason: string): Failure => new Failure("INVALID", `Nothing was sent: ${reason}`);

export class PlatformError extends Failure {
  constructor(message: string, readonly status: number, readonly body: unknown) {
    super(status === 401 ? "AUTHENTICATION" : "PLATFORM", message);
  }
}

/** A platform's no to what a person typed. `given` is such as `user name and password`; `words` are the platform's. */
export class WrongLogin extends Failure {
  constructor(url: string, readonly given: string, words: string) {
    super("AUTHENTICATION", `${url} did not accept the ${given}: ${words}`);
  }
}

/** No connection could be made, so nothing was sent. */
export class Unreachable extends Failure {
  constructor(message: string, options?: ErrorOptions) {
    super("NETWORK", message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
