// Concurrent requests never meet.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ERAS, OLDER } from "../support/protocol.mjs";
import { chattyServer, observeContexts } from "./contexts.mjs";
import { runCrowd } from "./crowd.mjs";
import { withServers, withWorker } from "./rig.mjs";

const inWorker = (job) =>
  withWorker("isolation.worker.mjs", { compatibilityFlags: ["nodejs_als"], durableObjects: { KEEPER: "Keeper" } }, job);

test("300 Worker requests, 100 at a time, each get their own lists and leave no session", () => runCrowd(300));

async function assertOwnContexts(observe) {
  for (const revision of ERAS)
    for (const sharing of ["client", "session"]) {
      const callbacks = ["fetch", "onProgress", "onLog", "onElicit", "after"];
      if (sharing === "client") callbacks.push("auth", "onDiagnostic");
      const own = Object.fromEntries(callbacks.map((name) => [name, ["ann in ann", "bob in bob", "cyd in cyd"]]));
      const seen = await withServers({ server: chattyServer(revision) }, ({ server }) => observe(server.url, sharing));
      assert.deepEqual({ revision, sharing, ...seen }, { revision, sharing, ...own });
    }
}

test("in Node, callbacks and fetch run in their own caller's context", () => assertOwnContexts(observeContexts));

test("in workerd, callbacks and fetch run in their own caller's context", () =>
  inWorker(({ ask }) => assertOwnContexts((url, sharing) => ask("contexts", { url, sharing }))));

test("a session used from another Workers request is a usage error, and harms neither request", (t) =>
  inWorker(async ({ ask }) => {
    const LENDERS = { "has ended": {}, "ended mid-call": { busy: 1 }, "is still running": { stay: 1, busy: 1 } };
    for (const revision of ERAS)
      for (const [label, lender] of Object.entries(LENDERS))
        await t.test(`${revision}: the lender ${label}`, () =>
          withServers(
            { server: { revision, rules: [{ has: '"slow"', end: "hang" }] } },
            async ({ server: { url } }) => {
              const lending = ask("lend", { url, ...lender });
              if (!lender.stay) await lending;
              const { errors, own } = await ask("borrow", { url });
              for (const error of errors) {
                assert.deepEqual([error?.kind, error?.mayHaveRun], ["usage", false]);
                assert.match(error.message, /request/);
              }
              assert.equal(own.content[0].text, "ran");
              if (lender.stay) return assert.equal((await lending).content[0].text, "ran");
              await ask("lend", { url, ...lender });
              await ask("closeBorrowed");
            },
          ),
        );
  }));

test("a session may last through a Durable Object's calls, and through waitUntil", () =>
  withServers({ kept: { revision: OLDER }, late: { revision: OLDER } }, ({ kept, late }) =>
    inWorker(async ({ ask }) => {
      for (let calls = 0; calls < 3; calls++) await ask("callKeeper", { url: kept.url });
      const { runs, sessions } = await kept.record();
      assert.deepEqual([runs.length, sessions.length], [3, 1]);
      await ask("callAfterResponding", { url: late.url });
      await late.until(({ runs, sessions }) => runs.length === 2 && sessions.length === 0);
    }),
  ));
