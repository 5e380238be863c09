// Makes a project outside the checkout that has mayfly-mcp installed, as a user's would.

import { execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ROOT } from "../../scripts/setup/programs.mjs";

/** A new folder with a package.json. It is removed when this process exits. */
export function createProject() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mayfly-mcp-")));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ name: "user-project", private: true, type: "module" }));
  return folder;
}

/** Packs dist/ as it stands into `folder`, and returns the tarball's path. */
export function pack(folder) {
  const args = ["pack", "--ignore-scripts", "--json", "--loglevel=error", "--pack-destination", folder];
  // npm 10 runs `prepare` in spite of the flag.
  const env = { ...process.env, MAYFLY_SKIP_PREPARE: "1" };
  const [{ filename }] = JSON.parse(execFileSync("npm", args, { cwd: ROOT, env, encoding: "utf8" }));
  return join(folder, filename);
}

export function npmInstall(project, ...packages) {
  const args = ["install", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error", ...packages];
  execFileSync("npm", args, { cwd: project, stdio: ["ignore", "ignore", "inherit"] });
}

/** A quick stand-in for installing the tarball: a copy of dist/, with links to the checkout's dependencies. */
export function copyDist(project) {
  const modules = join(project, "node_modules");
  for (const name of ["dist", "package.json"]) {
    cpSync(join(ROOT, name), join(modules, "mayfly-mcp", name), { recursive: true });
  }
  for (const name of Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).dependencies)) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  }
}
