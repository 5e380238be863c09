// One small runner for each runtime. Each runs `suite.mjs` of a project, and gives `print` every line of output.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { build } from "esbuild";
import { findAll, versionOf } from "../../scripts/setup/programs.mjs";
import { COMMANDS, ENV, LOOPBACK_PRELOAD } from "./commands.mjs";

/** A script that has not exited this long after its last test has something left running. */
const EXIT_MS = 15_000;

function writeEntry(project, name, code) {
  const path = join(project, `${name}.mjs`);
  writeFileSync(path, `import { runTests } from "./suite.mjs";\n${code}\n`);
  return path;
}

const inProcess =
  (program, ...args) =>
  async ({ name, project, settings, print, ended }) => {
    const entry = writeEntry(project, name, `await runTests(${JSON.stringify(settings)}, console.log);`);
    const env = { ...ENV, NO_COLOR: "1" };
    const child = spawn(program, [...args, entry], { cwd: project, env, stdio: ["ignore", "pipe", "pipe"] });
    for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", print);
    ended.then(() => setTimeout(() => child.kill("SIGKILL"), EXIT_MS).unref());
    const [status] = await once(child, "close");
    if (child.killed) throw new Error("the script did not exit by itself after its last test");
    if (status !== 0) throw new Error(`the script exited with status ${status}`);
  };

async function inWorkerd({ name, project, settings, print }) {
  const { startWorker } = await import("./workerd.mjs");
  const handler = `export default {
    fetch(request, env, ctx) {
      const { readable, writable } = new TransformStream();
      const writer = writable.getWriter();
      const print = (line) => writer.write(new TextEncoder().encode(line + "\\n"));
      ctx.waitUntil(runTests(${JSON.stringify(settings)}, print).finally(() => writer.close()));
      return new Response(readable, { headers: { "content-encoding": "identity" } });
    },
  };`;
  const worker = await startWorker({ entry: writeEntry(project, name, handler) });
  try {
    const response = await fetch(worker.url);
    for await (const line of createInterface({ input: Readable.fromWeb(response.body) })) print(line);
  } finally {
    await worker.close();
  }
}

async function inChromium({ name, project, settings, print, ended }) {
  const { launchChromium } = await import("./chromium.mjs");
  const entry = writeEntry(project, name, `await runTests(${JSON.stringify(settings)}, console.log);`);
  const options = { entryPoints: [entry], bundle: true, write: false, format: "esm", logLevel: "silent" };
  const [script] = (await build(options)).outputFiles;
  const browser = await launchChromium();
  const site = createServer((request, response) => {
    const isScript = request.url === "/suite.js";
    response.writeHead(200, { "content-type": `text/${isScript ? "javascript" : "html"}; charset=utf-8` });
    response.end(isScript ? script.text : '<!doctype html><script type="module" src="/suite.js"></script>');
  });
  try {
    await once(site.listen(0, "127.0.0.1"), "listening");
    const page = await browser.newPage();
    // Chromium logs every failing status as an error of its own.
    page.on("console", (message) => message.type() === "log" && print(message.text()));
    const broken = new Promise((resolve) => {
      page.on("pageerror", resolve).on("crash", () => resolve(new Error("the page crashed")));
    });
    await page.goto(`http://127.0.0.1:${site.address().port}/`, { waitUntil: "commit" });
    const error = await Promise.race([ended, broken]);
    if (error) throw error;
  } finally {
    await browser.close();
    site.close();
  }
}

const node20 = findAll("node").find((path) => versionOf(path)?.startsWith("20."));

export const runners = {
  chromium: inChromium,
  workerd: inWorkerd,
  node: inProcess(...COMMANDS.node),
  ...(node20 && { node20: inProcess(node20, LOOPBACK_PRELOAD) }),
  deno: inProcess(...COMMANDS.deno),
  bun: inProcess(...COMMANDS.bun),
};
