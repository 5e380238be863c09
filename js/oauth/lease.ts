// Lets one request at a time, in any isolate or process, work on a record.

import { McpError } from "mayfly-mcp";
import { generateRandomState } from "oauth4webapi";
import { abortError } from "./failures.js";
import type { OAuthStore } from "./options.js";
import { pause } from "./pause.js";
import { Slot } from "./records.js";

/** How long a holder that died blocks the rest. One that lives keeps extending it. */
const LEASE_MS = 8_000;
const EXTEND_EVERY_MS = 2_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;
const MAX_WAIT_MS = 120_000;

export interface Turn<T> {
  /** Returns the outcome if another holder has done the work already. */
  done?(): Promise<T | undefined>;
  /** Call `confirm` right before a step that must not happen twice: it throws if the lease was lost. */
  work(confirm: () => Promise<void>): Promise<T>;
  /** Ends the wait for the lease. It does not stop `work`. */
  signal?: AbortSignal;
}

const timedOut = (reason: string) => new McpError({ kind: "timeout", reason, retryable: true });

export async function withLease<T>(record: { store: OAuthStore; key: string }, turn: Turn<T>): Promise<T> {
  const lease = new Slot(record.store, "lease", record.key);
  const holder = generateRandomState();
  const fresh = () => ({ holder, keepUntil: Date.now() + LEASE_MS });

  const giveUpAt = Date.now() + MAX_WAIT_MS;
  for (let ms = FIRST_PAUSE_MS; ; ms = Math.min(ms * 2, LONGEST_PAUSE_MS)) {
    if (turn.signal?.aborted) throw abortError(turn.signal);
    if ((await lease.update((current) => current ?? fresh())).after?.holder === holder) break;
    if (Date.now() > giveUpAt) throw timedOut(`other requests held the OAuth store's lease for ${MAX_WAIT_MS} ms`);
    await pause(ms);
    const outcome = await turn.done?.();
    if (outcome !== undefined) return outcome;
  }

  const confirm = async () => {
    const { after } = await lease.update((current) => (current?.holder === holder ? fresh() : current));
    if (after?.holder !== holder) throw timedOut("this request stalled and lost the OAuth store's lease");
  };
  // Failing to extend or release only lets the lease run out, and must not hide the outcome of the work.
  const timer = setInterval(() => void confirm().catch(() => {}), EXTEND_EVERY_MS);
  try {
    return (await turn.done?.()) ?? (await turn.work(confirm));
  } finally {
    clearInterval(timer);
    await lease.update((current) => (current?.holder === holder ? undefined : current)).catch(() => {});
  }
}
