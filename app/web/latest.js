// Keeps a slow answer from overwriting a newer one.

/** Returns a function that gives a new signal, and aborts the one that it gave before. All end with `parent`. */
export function latest(parent) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([parent, current.signal]);
  };
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
