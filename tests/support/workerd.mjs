// Bundles a Worker as wrangler would, and runs it in real workerd.

import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";

const COMPATIBILITY_DATE = "2026-12-01";

async function bundle(entry) {
  const root = dirname(entry);
  const wasm = new Map();
  const wasmAsModule = {
    name: "wasm-as-module",
    setup(bundler) {
      bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
        const file = resolve(resolveDir, path);
        if (!wasm.has(file)) wasm.set(file, `${wasm.size}-${basename(file)}`);
        return { path: `./${wasm.get(file)}`, external: true };
      });
    },
  };
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*", "node:*"],
    plugins: [wasmAsModule],
    logLevel: "silent",
  });
  const modules = [{ type: "ESModule", path: join(root, "worker.js"), contents: outputFiles[0].text }];
  for (const [file, name] of wasm) {
    modules.push({ type: "CompiledWasm", path: join(root, name), contents: await readFile(file) });
  }
  return { modules, modulesRoot: root };
}

/**
 * `entry` is a path or a file URL. Other options are Miniflare's flat ones, such as `bindings`, `kvNamespaces`,
 * `durableObjects`, `serviceBindings` and `resourcePersistencePath`. The returned `url` is an origin.
 */
export async function startWorker({ entry, compatibilityDate = COMPATIBILITY_DATE, ...options }) {
  const source = await bundle(String(entry).startsWith("file:") ? fileURLToPath(entry) : resolve(entry));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({ host: "127.0.0.1", port: 0, cf: false, compatibilityDate, ...source, ...options }),
  );
  try {
    return { url: (await miniflare.ready).origin, close: () => miniflare.dispose(), miniflare };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
