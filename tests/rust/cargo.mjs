// Runs cargo on the crate and on the projects beside it. They share target/, and so their dependencies.

import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WASM = ["--target", "wasm32-unknown-unknown"];
const TARGET = process.env.CARGO_TARGET_DIR ?? join(ROOT, "target");

const run = promisify(execFile);

/** `project` is a folder of the repository. Resolves with what cargo prints. */
export async function cargo(project, args, env) {
  const options = { cwd: join(ROOT, project), env: { ...process.env, CARGO_TARGET_DIR: TARGET, ...env } };
  return (await run("cargo", args, options)).stdout;
}

/** Builds the library `name`. Returns the paths of its wasm and of the module that has `initSync` and its exports. */
export async function buildWasm(project, name, profile) {
  await cargo(project, ["build", "--locked", ...WASM, ...(profile === "release" ? ["--release"] : [])]);
  const folder = join(TARGET, name);
  const built = join(TARGET, WASM[1], profile, `${name}.wasm`);
  await rm(folder, { recursive: true, force: true });
  await run("wasm-bindgen", [built, "--target", "web", "--no-typescript", "--out-dir", folder]);
  return { wasm: join(folder, `${name}_bg.wasm`), glue: join(folder, `${name}.js`) };
}
