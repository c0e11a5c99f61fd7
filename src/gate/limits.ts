export interface Limits {
  scriptBytes: number;
  timeoutMs: number;
  /** How long a script may run without yielding. */
  busyMs: number;
  runBytes: number;
  requests: number;
  inFlight: number;
  responseBytes: number;
  resultChars: number;
  /** Of the files that one run saves, and of all that one principal has in the store. */
  filesBytes: number;
  /** Enabled medium-risk writes that a run sends before the rest is held. */
  unaskedWrites: number;
  /** The same for one principal in any hour, across runs and replicas. */
  unaskedPerHour: number;
}

export const DEFAULT_LIMITS: Limits = {
  scriptBytes: 256 * 2 ** 10,
  timeoutMs: 55_000,
  busyMs: 10_000,
  runBytes: 256 * 2 ** 20,
  requests: 10_000,
  inFlight: 16,
  responseBytes: 64 * 2 ** 20,
  resultChars: 24_000,
  filesBytes: 1024 * 2 ** 20,
  unaskedWrites: 100,
  unaskedPerHour: 1000,
};
