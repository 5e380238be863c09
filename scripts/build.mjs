// Builds dist/: the wasm, one bundle of the facade for each way to load it, the optional entries and the types.
//
//   --skip-wasm   reuse the last wasm
//   --trap        build the main entry into target/trap-dist, with the method `mayfly/trap` that tests use

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { shortenImports } from "./shorten-imports.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const trap = process.argv.includes("--trap");
const skipWasm = process.argv.includes("--skip-wasm");
const glue = trap ? "target/trap-glue" : "target/glue";
const dist = trap ? "target/trap-dist" : "dist";
const wasm = join(glue, "mayfly.wasm");

const WASM_OPT = "node_modules/binaryen/bin/wasm-opt";
const TSC = "node_modules/typescript/bin/tsc";
const RUSTFLAGS = [
  // For the search for line ends. Every supported runtime has it.
  "-Ctarget-feature=+simd128",
  // The deepest recursion is 128 small frames. A small stack also shortens every address of a constant.
  "-Clink-arg=-zstack-size=131072",
  `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`,
];

const SIZE_FLAGS = [
  // A panic is a bare trap here, so the places of panics are dead weight. It is unstable, hence RUSTC_BOOTSTRAP.
  "-Zlocation-detail=none",
  // These two passes keep values in locals across a future's states, which takes more code than loading them again.
  "-Cllvm-args=-enable-pre=false -disable-machine-cse",
];

const run = (command, args, env) => execFileSync(command, args, { stdio: "inherit", env: { ...process.env, ...env } });

function buildWasm() {
  const features = trap ? "bindings,test-trap" : "bindings";
  const target = ["--target", "wasm32-unknown-unknown", "--target-dir", "target/npm"];
  const crate = ["--lib", "--crate-type", "cdylib", "--no-default-features", "--features", features];
  run("cargo", ["rustc", "--release", "--locked", ...target, ...crate, "--", ...SIZE_FLAGS], {
    RUSTC_BOOTSTRAP: "mayfly_mcp",
    CARGO_ENCODED_RUSTFLAGS: RUSTFLAGS.join("\x1f"),
  });
  run("wasm-bindgen", [
    "target/npm/wasm32-unknown-unknown/release/mayfly_mcp.wasm",
    ...["--target", "web", "--out-dir", glue, "--no-typescript", "--omit-default-module-path"],
    "--experimental-reset-state-function",
  ]);
  // Functions with one caller compress better when they are left apart.
  const passes = [
    "-ocimfs=0",
    "--zero-filled-memory",
    "--low-memory-unused",
    "-Oz",
    "--flatten",
    "--rereloop",
    "-Oz",
    "--gufa",
    "-Oz",
  ];
  const strip = ["--strip-debug", "--strip-producers", "--strip-target-features"];
  run(process.execPath, [WASM_OPT, join(glue, "mayfly_mcp_bg.wasm"), ...passes, ...strip, "-o", wasm]);
  const script = join(glue, "mayfly_mcp.js");
  const shortened = shortenImports(readFileSync(wasm), readFileSync(script, "utf8"));
  writeFileSync(wasm, shortened.binary);
  // Next's edge runtime hands over a module from another realm, which the glue would take for bytes.
  writeFileSync(script, shortened.glue.replace("!(module instanceof WebAssembly.Module)", "false"));
}

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning", legalComments: "none" };

/** `wasmImport` is how the runtime imports a compiled module. Without it the wasm is inlined. */
function buildMain(name, wasmImport) {
  const sources = {
    "mayfly:wasm": join(glue, "mayfly_mcp.js"),
    "mayfly:driver": "js/driver.ts",
    "mayfly:loader": wasmImport ? "js/loaders/imported.ts" : "js/loaders/inline.ts",
    "mayfly:base64": wasm,
  };
  const resolve = ({ path }) =>
    path === "mayfly:module" ? { path: wasmImport, external: true } : { path: join(process.cwd(), sources[path]) };
  return build({
    ...common,
    entryPoints: ["js/index.ts"],
    outfile: join(dist, `${name}.js`),
    loader: { ".wasm": "base64" },
    minify: true,
    // Node prints the line that an uncaught error came from.
    lineLimit: wasmImport ? 0 : 200,
    plugins: [{ name: "mayfly", setup: ({ onResolve }) => onResolve({ filter: /^mayfly:/ }, resolve) }],
  });
}

/** `./dist/x.js` is built from js/x/index.ts, and `./dist/x-y.js` from js/x/y.ts. */
function buildOptionalEntries() {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const entryPoints = Object.entries(exports)
    .filter(([subpath, targets]) => subpath !== "." && targets.default)
    .map(([, targets]) => {
      const [, out, folder, file = "index"] = /(([a-z]+)(?:-([a-z-]+))?)\.js$/.exec(targets.default);
      return { in: `js/${folder}/${file}.ts`, out };
    })
    .filter((entry) => existsSync(entry.in));
  return build({ ...common, entryPoints, outdir: dist, packages: "external", external: ["mayfly-mcp"] });
}

if (!skipWasm) buildWasm();
mkdirSync(dist, { recursive: true });
copyFileSync(wasm, join(dist, "mayfly.wasm"));
await Promise.all([
  buildMain("index"),
  buildMain("workerd", "./mayfly.wasm"),
  buildMain("edge-light", "./mayfly.wasm?module"),
  trap || buildOptionalEntries(),
]);
if (!trap && !skipWasm) run(process.execPath, [TSC, "--emitDeclarationOnly"]);
