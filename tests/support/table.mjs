// Declares tests whose rows run side by side, so that their waits overlap.

import { isSkipped, test, TEST_TIMEOUT_MS } from "./portable.mjs";
import { ERAS } from "./protocol.mjs";
import { within } from "./wait.mjs";

/** Just inside the runner's own limit, which could not name the row. */
const ROW_TIMEOUT_MS = TEST_TIMEOUT_MS - 2000;

/** The options of a test that spends its time waiting for a deadline or a back-off. */
export const WAITS = { waits: true };

const waiting = [];
let waited;

/** Tests marked WAITS all run during the first of them. Each reports its own outcome. */
export function declare(name, run, { waits, ...options } = {}) {
  if (!waits || isSkipped(options)) return test(name, run, options);
  const index = waiting.push(run) - 1;
  test(name, async () => {
    waited ??= Promise.allSettled(waiting.map((each) => within(ROW_TIMEOUT_MS + 1000, each())));
    const { status, reason } = (await waited)[index];
    if (status === "rejected") throw reason;
  });
}

/** One test that gives `body` each value of `rows`, and reports every row that fails by its key. */
export function table(name, rows, body, options) {
  if (Object.keys(rows).length === 0) throw new Error(`"${name}" has no rows`);
  async function failuresOf([label, row]) {
    try {
      await within(ROW_TIMEOUT_MS, body(row));
      return [];
    } catch (error) {
      return [`${label}: ${error?.message ?? error}`];
    }
  }
  async function run() {
    const failures = (await Promise.all(Object.entries(rows).map(failuresOf))).flat();
    if (failures.length > 0) throw new Error(failures.join("\n"));
  }
  declare(name, run, options);
}

/** Each row once for each era, as `[revision, row]`. */
export const inBothEras = (rows = { "": {} }) =>
  Object.fromEntries(
    ERAS.flatMap((revision) => Object.entries(rows).map(([label, row]) => [`${revision} ${label}`, [revision, row]])),
  );
