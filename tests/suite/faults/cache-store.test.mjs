// A failing or corrupt cache store only costs a request.

import { assertRan, callEcho, listTools } from "../../support/calls.mjs";
import { mapStore } from "../../support/map-store.mjs";
import { assert } from "../../support/portable.mjs";
import { inBothEras, table, WAITS } from "../../support/table.mjs";
import { never } from "../../support/wait.mjs";
import { withServer } from "./scenario.mjs";

const CACHEABLE = { hints: { ttlMs: 60_000, cacheScope: "public" } };

/** Uses a new client, as a new isolate would. */
const assertWorks = (server, cacheStore) =>
  server.session(
    async (mcp) => {
      assert.deepEqual((await listTools(mcp)).tools, [{ name: "echo", inputSchema: { type: "object" } }]);
      assertRan(await callEcho(mcp));
    },
    { cacheStore, cacheTtl: 60_000 },
  );

const FAILURES = {
  throws: () => assert.ok(false, "store down"),
  rejects: () => Promise.reject(new Error("store down")),
  "never answers": never,
  "gives no text": () => ({ length: 1 }),
};
table(
  "a store that fails does not fail a call",
  inBothEras(FAILURES),
  ([revision, fail]) =>
    withServer({ revision, ...CACHEABLE }, (server) => assertWorks(server, { get: fail, put: fail, delete: fail })),
  WAITS,
);

/** Replaces, in turn, each value in a JSON text, and in the JSON texts that it holds. */
function* withOneValueReplaced(value, replacement) {
  if (typeof value === "string" && /^[[{]/.test(value))
    for (const inner of withOneValueReplaced(JSON.parse(value), replacement)) yield JSON.stringify(inner);
  else if (value && typeof value === "object" && !value.inputSchema && !value[0]?.inputSchema)
    for (const key of Object.keys(value))
      for (const inner of withOneValueReplaced(value[key], replacement))
        yield Object.assign(structuredClone(value), { [key]: inner });
  yield replacement;
}

const CORRUPTIONS = {
  "not JSON": (text) => ["", "\u0000\ud800", text.slice(0, -3), text.slice(1), `${text}}`],
  "other JSON": () => ["null", "7", "[]", "{}", '{"version":99}', '"2099-01-01"'],
  "a field of the wrong type": (text) => [null, "x", {}].flatMap((wrong) => [...withOneValueReplaced(text, wrong)]),
};
table(
  "a corrupt entry is a miss",
  inBothEras(CORRUPTIONS),
  ([revision, corrupt]) =>
    withServer({ revision, ...CACHEABLE }, async (server) => {
      const stored = new Map();
      await assertWorks(server, { get() {}, put: (key, value) => stored.set(key, value), delete() {} });
      assert.ok(stored.size > 0);
      for (const [key, text] of stored)
        for (const corrupted of corrupt(text)) {
          const get = (wanted) => (wanted === key ? corrupted : stored.get(wanted));
          await assertWorks(server, { get, put() {}, delete() {} }).catch((error) => {
            throw new Error(`${error.message}, with ${corrupted}`);
          });
        }
    }),
  // Hundreds of requests, each of which is slow in a browser.
  { skip: ["chromium"] },
);

table(
  "a stored revision that has gone stale corrects itself",
  { upgraded: ["2025-11-25", "2026-07-28"], downgraded: ["2026-07-28", "2025-06-18"] },
  ([before, after]) =>
    withServer({ revision: before, close: true }, async (server) => {
      const cacheStore = mapStore();
      await server.session(callEcho, { cacheStore });
      await server.change({ restart: { revision: after } });
      assertRan(await server.session(callEcho, { cacheStore }));
      assert.equal((await server.record()).runs.length, 1);
    }),
);
