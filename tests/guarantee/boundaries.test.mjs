// Errors travel between threads, Workers and releases. Clones are in the portable suite's faults/travel.test.mjs.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { McpError } from "mayfly-mcp";
import { ELICITATIONS, essentials, MAKERS } from "../suite/faults/every-kind.mjs";
import { withWorker } from "./rig.mjs";

const originals = {};
for (const [label, make] of Object.entries(MAKERS)) originals[label] = await make();

/** Each runtime words a root cause in its own way. */
const withoutMessage = (fields) => ({ ...fields, message: undefined });
const thread = (workerData) => new Worker(new URL("boundaries.thread.mjs", import.meta.url), { workerData });

test("every kind survives being posted from a worker thread", async () => {
  const [errors] = await once(thread(), "message");
  for (const [label, original] of Object.entries(originals)) {
    assert.deepEqual(essentials(errors[label]), essentials(original));
    assert.deepEqual(McpError.from(errors[label]).data, original.data);
  }
});

test("an error survives ending a worker thread", async () => {
  const [error] = await once(thread("rpc"), "error");
  assert.deepEqual(essentials(error), essentials(originals.rpc));
  assert.deepEqual(McpError.from(error).data, { elicitations: ELICITATIONS });
});

/** From this date workerd carries an error's own properties. Before it, a thrown error keeps only its message. */
const PROPERTIES_SINCE = "2026-04-21";

for (const compatibilityDate of ["2024-04-03", "2026-04-20", PROPERTIES_SINCE])
  test(`every kind survives Workers RPC and a Durable Object call on ${compatibilityDate}`, () => {
    const options = {
      name: "main",
      compatibilityDate,
      serviceBindings: { SERVICE: { name: "main", entrypoint: "Service" } },
      durableObjects: { DURABLE: "Durable" },
      handleStructuredLogs() {},
    };
    return withWorker("boundaries.worker.mjs", options, async ({ ask }) => {
      for (const boundary of ["RPC", "Durable Object"])
        for (const how of ["thrown", "returned", "asJson"]) {
          const check = async ([label, original]) => {
            const crossed = await ask("cross", { boundary, how, label });
            const where = `${label}, ${how} over ${boundary}: ${JSON.stringify(crossed)}`;
            assert.deepEqual(withoutMessage(crossed.essentials), withoutMessage(essentials(original)), where);
            if (how !== "thrown" || compatibilityDate >= PROPERTIES_SINCE)
              assert.deepEqual(crossed.data, original.data, where);
          };
          await Promise.all(Object.entries(originals).map(check));
        }
    });
  });

// Users keep errors in queues and databases. Never regenerate this file: a new format gets a file of its own.
test("errors that version 1 wrote still open", async () => {
  const stored = JSON.parse(await readFile(new URL("errors-v1.json", import.meta.url), "utf8"));
  assert.deepEqual(new Set(stored.map(({ kind }) => kind)), new Set(Object.values(originals).map(({ kind }) => kind)));
  for (const json of stored) {
    const { version, cause, ...fields } = json;
    assert.equal(version, 1);
    const revived = McpError.from(json);
    for (const [name, value] of Object.entries(fields)) assert.deepEqual(revived[name], value, name);
    assert.equal(revived.cause?.message, cause?.message);
    assert.deepEqual(essentials(json.message), essentials(json));
  }
});
