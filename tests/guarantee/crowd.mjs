// Many users at once through one Worker: each must get their own whole lists, and leave no session behind.

import assert from "node:assert/strict";
import { OLDER } from "../support/protocol.mjs";
import { inParallel, withServers, withWorker } from "./rig.mjs";

const PAGES = 2;
const COMMON = { personal: PAGES, quiet: true };
const SCRIPTS = {
  modern: { ...COMMON, hints: { ttlMs: 60_000, cacheScope: "private" } },
  json: { ...COMMON, revision: OLDER },
  sse: { ...COMMON, revision: "2025-03-26", sse: true },
};

export const runCrowd = (requests) =>
  withServers(SCRIPTS, (named) => {
    const servers = Object.values(named);
    return withWorker("crowd.worker.mjs", { bindings: { URLS: servers.map(({ url }) => url) } }, async ({ ask }) => {
      await inParallel(requests, 100, async (user) => {
        const token = `user${user}`;
        const own = Array.from({ length: PAGES }, (_, page) => `${token}_${page}`);
        assert.deepEqual(await ask("tools", { token, cleanUp: user % 2 ? "later" : "now" }), [own, own, own]);
      });
      for (const server of servers) assert.equal((await server.untilIdle()).mixUps, 0);
    });
  });
