// The Worker that hosts one client. Each request is one batch.

import { batchRunner } from "./batches.mjs";
import { FIRST_RESULT, TABLE, WIDE } from "./workloads.mjs";

export function worker(create, features) {
  const run = batchRunner(create, { ...TABLE, ...FIRST_RESULT, ...WIDE, ...features });
  return {
    fetch: async (request) =>
      run(await request.json()).then(
        () => Response.json({}),
        (error) => Response.json({ error: error.stack }),
      ),
  };
}
