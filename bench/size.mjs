// Measures the smallest useful Worker on a client, as `wrangler deploy --dry-run` bundles it with default settings.

import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { benchFile, withEntry } from "./hosts.mjs";

/** 64 KB. */
export const MAX_WORKER_BYTES = 64 * 1024;

/** The gzipped bytes of the upload, JS and wasm together as wrangler counts them, and the names of its files. */
export function workerSize(client, { minify = false } = {}) {
  const source = `
    import { create } from ${JSON.stringify(benchFile(`clients/${client}.mjs`))};
    const client = create({ url: "https://weather.example/mcp" });
    export default {
      fetch: async () => Response.json(await client.session((mcp) => mcp.call({ name: "forecast", arguments: {} }))),
    };`;
  return withEntry(source, async (entry, cwd) => {
    const wrangler = benchFile("../node_modules/wrangler/bin/wrangler.js");
    const settings = ["--outdir=out", "--name=minimal", "--compatibility-date=2026-12-01", `--minify=${minify}`];
    // Without its banner, wrangler does not look for a newer version of itself.
    const env = {
      ...process.env,
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_HIDE_BANNER: "true",
      WRANGLER_LOG_PATH: cwd,
    };
    await promisify(execFile)(process.execPath, [wrangler, "deploy", entry, "--dry-run", ...settings], { cwd, env });
    const files = (await readdir(join(cwd, "out"))).filter((name) => /\.(js|wasm)$/.test(name)).sort();
    const contents = await Promise.all(files.map((name) => readFile(join(cwd, "out", name))));
    return { bytes: gzipSync(Buffer.concat(contents)).length, files };
  });
}
