// Finds and runs the programs of this machine.

import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "mayfly-mcp");

/** For `run`. It keeps set-up out of output that a script may read, such as that of `npm pack`. */
export const TO_STDERR = { stdio: ["ignore", 2, 2] };

/** A failure whose message is all that the user needs. */
export class SetupError extends Error {}

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every program called `name` on PATH, in order. */
export function findAll(name) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).filter(isProgram);
}

export function prependToPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}

/** What a program prints, or `undefined` if it is missing or fails. */
export function outputOf(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The first dotted number that `program --version` prints. */
export function versionOf(program) {
  return outputOf(program, "--version")?.match(/\d+(\.\d+)*/)?.[0];
}

export function isAtLeast(version, minimum) {
  return version !== undefined && version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

/** Runs a program in the checkout with its output shown, and throws if it fails. */
export function run(program, args, options = {}) {
  const { status, signal, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (status === 0) return;
  throw new SetupError(`\`${[program, ...args].join(" ")}\` failed: ${error?.message ?? signal ?? `status ${status}`}`);
}

export function findChromium() {
  const [path] = process.env.CHROMIUM
    ? [process.env.CHROMIUM]
    : [
        ...["chromium", "chromium-browser", "google-chrome"].flatMap(findAll),
        ...["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"].filter(isProgram),
      ];
  if (path) return path;
  throw new SetupError("Chromium is missing. Install it (Debian: `apt-get install chromium`), or set CHROMIUM to it.");
}
