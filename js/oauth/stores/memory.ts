// A store in memory.

import type { OAuthStore } from "../options.js";
import { dropOutdated, swapEntry, type Entries } from "./entries.js";

/** For one process, and for tests. On Workers each isolate would have its own, so sign-ins need `durableObjectStore`. */
export function memoryStore(): OAuthStore {
  const entries: Entries = new Map();
  let sweepAtSize = 0;
  return {
    get: (key) => Promise.resolve(entries.get(key)?.value),
    swap(...change) {
      const swapped = swapEntry(entries, ...change);
      // Sweeping each time the table has doubled needs no timer, and costs a constant for each write.
      if (entries.size > sweepAtSize) {
        dropOutdated(entries);
        sweepAtSize = entries.size * 2;
      }
      return Promise.resolve(swapped);
    },
  };
}
