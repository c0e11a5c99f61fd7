/** The promise's value, or `undefined` when it takes longer than this. The work itself goes on. */
export async function within<Value>(timeoutMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  const late = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => late.resolve(undefined), timeoutMs);
  try {
    return await Promise.race([promise, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** Resolves after the time, or as soon as the signal aborts. */
export async function pause(timeoutMs: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return;
  const aborted = Promise.withResolvers<unknown>();
  signal?.addEventListener("abort", aborted.resolve);
  await within(timeoutMs, aborted.promise);
  signal?.removeEventListener("abort", aborted.resolve);
}
