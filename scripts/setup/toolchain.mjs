// Puts Node, Rust and the wasm tools on PATH: the machine's own when they will do, else from the per-user cache.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  CACHE,
  findAll,
  isAtLeast,
  outputOf,
  prependToPath,
  ROOT,
  run,
  SetupError,
  TO_STDERR,
  versionOf,
} from "./programs.mjs";

const CONDA = join(CACHE, "conda");
const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = ["rust=1.96.0", `rust-std-${WASM_TARGET}=1.96.0`];
const WASM_PACK = "0.14.0";
/** wrangler's own limit. The library itself runs on Node 20. */
const OLDEST_NODE = "22.19";

const readMatch = (file, pattern) => pattern.exec(readFileSync(join(ROOT, file), "utf8"))?.[1];
const oldestRust = readMatch("Cargo.toml", /^rust-version = "(.+)"/m);

function hasWasmTarget() {
  const folder = outputOf("rustc", "--print", "target-libdir", "--target", WASM_TARGET);
  return folder !== undefined && existsSync(folder);
}

const TOOLS = {
  node: {
    works: () => isAtLeast(versionOf("node"), OLDEST_NODE),
    conda: ["nodejs=24"],
    advice: `Node ${OLDEST_NODE} or later, from https://nodejs.org`,
  },
  rust: {
    works: () => isAtLeast(versionOf("cargo"), oldestRust) && hasWasmTarget(),
    conda: CONDA_RUST,
    advice: `Rust ${oldestRust} or later, from https://rustup.rs, and then \`rustup target add ${WASM_TARGET}\``,
  },
  linters: {
    works: () => ["clippy", "fmt"].every((command) => outputOf("cargo", command, "--version")),
    conda: CONDA_RUST,
    advice: "clippy and rustfmt: `rustup component add clippy rustfmt`",
  },
};

function installFromConda(packages) {
  console.error(`Installing ${packages.join(", ")} into ${CONDA}`);
  const verb = existsSync(join(CONDA, "conda-meta")) ? "install" : "create";
  const flags = ["--yes", "--quiet", "--prefix", CONDA, "--override-channels", "--channel", "conda-forge"];
  run("micromamba", [verb, ...flags, ...packages], TO_STDERR);
}

const hasMicromamba = () => findAll("micromamba").length > 0;

/** `names` are keys of TOOLS. */
export function ensureTools(names) {
  const missing = () => names.map((name) => TOOLS[name]).filter((tool) => !tool.works());
  if (missing().length === 0) return;
  prependToPath(join(CONDA, "bin"));
  const packages = [...new Set(missing().flatMap((tool) => tool.conda))];
  if (packages.length === 0) return;
  if (hasMicromamba()) installFromConda(packages);
  const advice = missing().map((tool) => `  - ${tool.advice}\n`);
  if (advice.length === 0) return;
  throw new SetupError(`Please install:\n${advice.join("")}With micromamba on PATH, set-up installs these by itself.`);
}

function installFromCrates(crate, program, version) {
  const root = join(CACHE, `${program}-${version}`);
  prependToPath(join(root, "bin"));
  if (versionOf(program) === version) return;
  console.error(`Building ${crate} ${version} into ${root}. This takes a few minutes, once.`);
  run("cargo", ["install", crate, "--version", version, "--locked", "--force", "--root", root], TO_STDERR);
}

/** The command must have exactly the version of the crate. */
export function ensureWasmBindgen() {
  const version = readMatch("Cargo.lock", /^name = "wasm-bindgen"\r?\nversion = "(.+)"/m);
  if (versionOf("wasm-bindgen") !== version) installFromCrates("wasm-bindgen-cli", "wasm-bindgen", version);
}

export function ensureWasmPack() {
  if (isAtLeast(versionOf("wasm-pack"), WASM_PACK)) return;
  if (!hasMicromamba()) return installFromCrates("wasm-pack", "wasm-pack", WASM_PACK);
  if (!existsSync(join(CONDA, "bin", "wasm-pack"))) installFromConda([`wasm-pack=${WASM_PACK}`]);
  prependToPath(join(CONDA, "bin"));
}
