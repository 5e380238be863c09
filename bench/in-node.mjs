// The Node process that hosts the client named by its argument.

import { batchRunner } from "./batches.mjs";
import { FIRST_RESULT, TABLE, WIDE } from "./workloads.mjs";

const client = process.argv[2];
const { create } = await import(`./clients/${client}.mjs`);
const { FEATURES } = client === "mayfly" ? await import("./features.mjs") : {};
const run = batchRunner(create, { ...TABLE, ...FIRST_RESULT, ...WIDE, ...FEATURES });

process.on("message", (batch) =>
  run(batch).then(
    (elapsed) => process.send({ elapsed }),
    (error) => process.send({ error: error.stack }),
  ),
);
process.on("disconnect", () => process.exit());
