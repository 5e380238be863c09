// Installs the npm packages of package-lock.json, when they are not there yet.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { prependToPath, ROOT, run, TO_STDERR } from "./programs.mjs";

const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

function isInstalled([path, { version }]) {
  const manifest = join(path, "package.json");
  return existsSync(join(ROOT, manifest)) && readJson(manifest).version === version;
}

export function ensurePackages() {
  const locked = Object.entries(readJson("package-lock.json").packages);
  if (!locked.filter(([path, { optional }]) => path && !optional).every(isInstalled)) {
    console.error("Installing npm packages");
    // An outer `npm pack --dry-run` or `npm install --global` hands its flags down through the environment.
    const flags = ["--include=dev", "--no-dry-run", "--no-global", "--no-audit", "--no-fund"];
    run("npm", ["ci", ...flags], { ...TO_STDERR, env: { ...process.env, MAYFLY_SKIP_PREPARE: "1" } });
  }
  prependToPath(join(ROOT, "node_modules", ".bin"));
}
