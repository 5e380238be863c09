// After a wasm trap, live calls reject as `internal`, nothing stray is thrown, and the same client works again.
// Needs `node scripts/build.mjs --trap`. node:test itself fails on a stray rejection.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import * as build from "../../target/trap-dist/index.js";
import { stallingServer } from "../servers/fault-script.mjs";
import { MODERN, OLDER } from "../support/protocol.mjs";
import { assertAborted, withServers, withWorker } from "./rig.mjs";
import * as trapping from "./trapping.mjs";

const SCRIPTS = { modern: stallingServer(MODERN), older: stallingServer(OLDER) };

const runScenarios = (t, run) =>
  withServers(SCRIPTS, async (servers) => {
    for (const [era, server] of Object.entries(servers))
      for (const name of ["trapAmongLiveCalls", "trapInsideCallback"])
        await t.test(`${name}, ${era}`, async () => {
          await run(name, server.url);
          await server.until(({ open }) => open.length === 0);
        });
    await t.test("trapRepeatedly", () => run("trapRepeatedly", servers.modern.url));
  });

test("in Node", (t) => runScenarios(t, (name, url) => trapping[name](build, url)));

test("in workerd", (t) =>
  withWorker("trap.worker.mjs", {}, async ({ ask }) => {
    await runScenarios(t, (name, url) => ask("scenario", { name, url }));
    await t.test("a trap in another request rejects this one's call, in this one's context", () =>
      withServers(SCRIPTS, async ({ modern }) => {
        const bystander = ask("bystander", { url: modern.url });
        await modern.until(({ sent }) => sent("tools/call").length === 2);
        await ask("trap", { url: modern.url });
        await bystander;
      }),
    );
    assert.deepEqual(await ask("strays"), []);
  }));

test("a trap is still mended after workerd has cut a poll short", () =>
  withServers(SCRIPTS, ({ modern: { url } }) =>
    withWorker("trap.worker.mjs", { handleStructuredLogs() {} }, async ({ ask, request }) => {
      await assertAborted(request("abortInCallback", { url }));
      await ask("trap", { url });
      await ask("call", { url });
    }),
  ));

test("the build that ships has no such switch", () =>
  withServers(SCRIPTS, ({ modern: { url } }) =>
    assert.rejects(
      createClient({ url }).session((mcp) => mcp.request("mayfly/trap")),
      { kind: "rpc", code: -32601 },
    ),
  ));
