// The packed tarball is well formed, and its types resolve.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { installed } from "../support/commands.mjs";
import { createProject, pack } from "../support/install.mjs";

const tarball = pack(createProject());

function assertClean(tool, ...args) {
  const { status, stdout, stderr } = spawnSync(installed(tool), args, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

test("publint finds nothing", () => assertClean("publint", "run", tarball, "--strict"));

test("attw finds nothing", () => assertClean("attw", tarball, "--profile", "esm-only", "--no-definitely-typed"));

test("it holds the build and no source, test or test-only variant", () => {
  const paths = execFileSync("tar", ["-tzf", tarball], { encoding: "utf8" }).trim().split("\n");
  assert.ok(paths.includes("package/dist/mayfly.wasm"));
  const isExpected = (path) => /^package\/(dist\/|package\.json$|README|LICENSE)/.test(path) && !/trap/.test(path);
  assert.deepEqual(
    paths.filter((path) => !isExpected(path)),
    [],
  );
});

test("the lock file ties no package to one registry", () => {
  assert.doesNotMatch(readFileSync(join(ROOT, "package-lock.json"), "utf8"), /"resolved":/);
});
