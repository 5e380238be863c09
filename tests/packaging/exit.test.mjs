// When its scopes have ended, a script has nothing left running, and exits by itself.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { startServers } from "../servers/all.mjs";
import { COMMANDS, ENV } from "../support/commands.mjs";
import { copyDist, createProject } from "../support/install.mjs";
import { watch } from "../support/watch.mjs";

const { urls, close } = await startServers(["modern", "stateful", "everythingSse"]);
after(close);

const project = createProject();
copyDist(project);
// Lowered, as Node 22 does not have `await using`.
const entryPoints = [join(ROOT, "tests/packaging/exit-script.mjs")];
await build({ entryPoints, outfile: join(project, "script.js"), target: "node22" });

for (const [name, [program, ...args]] of Object.entries(COMMANDS)) {
  test(`${name} exits by itself after \`await using\``, async () => {
    const watched = [watch(urls.modern), watch(urls.stateful)];
    const script = ["script.js", ...watched.map(({ url }) => url), urls.everythingSse];
    const { stdout } = await promisify(execFile)(program, [...args, ...script], {
      cwd: project,
      env: ENV,
      timeout: 30_000,
    });
    assert.deepEqual(JSON.parse(stdout), { usedTimers: true, timersLeft: 0 });
    for (const server of watched) await server.idle();
  });
}
