import { counted, Failure } from "../../core/mod.ts";
import { countAttempt, uncountAttempt } from "../../store/mod.ts";
import { digestOf } from "../_secrets.ts";
import type { AuthDeps } from "../deps.ts";

const WINDOW_MS = 5 * 60_000;

/** How many of each fit in a window. */
const LIMITS = {
  "failed logins for this account": 10,
  "failed logins from this address": 100,
  "registrations from this address": 60,
};

export class TooManyAttempts extends Failure {
  constructor(what: string, readonly retryAfterSeconds: number) {
    super("LIMIT", `Too many ${what}: try again in ${counted(Math.ceil(retryAfterSeconds / 60), "minute")}`);
  }
}

/**
 * Counts an attempt before it is made, so that a burst cannot outrun the count, and returns a function that takes it
 * off again. Throws `TooManyAttempts`.
 */
export async function attempt(
  { store, clock }: AuthDeps,
  what: keyof typeof LIMITS,
  subject: string,
): Promise<() => Promise<void>> {
  // Hashed, since people type passwords into the field for the name.
  const id = digestOf(`${what} ${subject}`);
  const { tally, endsAt } = await countAttempt(store, id, WINDOW_MS);
  if (tally > LIMITS[what]) throw new TooManyAttempts(what, Math.max(1, Math.ceil((endsAt - clock.now()) / 1000)));
  return () => uncountAttempt(store, id);
}
