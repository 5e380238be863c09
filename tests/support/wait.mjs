// Ways for a test to wait, with web APIs only.

const POLL_MS = 10;
const PATIENCE_MS = 10_000;

/** A deadline that a test means to pass, after an exchange or two that even a loaded machine finishes sooner. */
export const SHORT_MS = 2000;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const never = () => new Promise(() => {});

/** Polls until `check` gives something truthy, and returns that. */
export async function eventually(check, describe = () => String(check)) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Never came true: ${describe()}`);
}

/** Settles as `work` does, or rejects after `ms`. */
export function within(ms, work) {
  let timer;
  const deadline = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`did not end in ${ms} ms`)), ms);
  });
  return Promise.race([work, deadline]).finally(() => clearTimeout(timer));
}
