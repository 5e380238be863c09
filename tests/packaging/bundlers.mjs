// `npm run test:bundlers`: the tarball works with no configuration under each tool. Arguments choose among the tools.
// The heavy ones are installed, at their newest, into a temporary project.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { startServers } from "../servers/all.mjs";
import { launchChromium } from "../support/chromium.mjs";
import { ENV } from "../support/commands.mjs";
import { createProject, npmInstall, pack } from "../support/install.mjs";
import { sleep } from "../support/wait.mjs";

const EXPECTED = "it works";
const START_MS = 120_000;
const env = { ...ENV, CI: "true" };

const tarball = pack(createProject());
const { urls, close } = await startServers(["modern"]);
const query = `?${new URLSearchParams({ server: urls.modern })}`;
after(close);

const SCRIPT = { "script.js": `import { call } from "./call.js";\ncall("${urls.modern}").then(console.log);` };
const WORKER = {
  "worker.js": 'import { answer } from "./call.js";\nexport default { fetch: answer };',
  "wrangler.toml": 'name = "app"\nmain = "worker.js"\ncompatibility_date = "2026-12-01"',
};

function createApp(packages, files) {
  const cwd = createProject();
  npmInstall(cwd, ...packages);
  cpSync(new URL("app/call.js", import.meta.url), join(cwd, "call.js"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  return { cwd, env: { ...env, PATH: `${join(cwd, "node_modules/.bin")}:${env.PATH}` } };
}

async function outputOf(app, command) {
  const [program, ...args] = command.split(" ");
  return (await promisify(execFile)(program, args, app)).stdout.trim();
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Runs a server's `command` with a free port after it, for as long as `check(origin)` takes. */
async function whileServing(app, command, check) {
  const port = await freePort();
  const [program, ...args] = `${command} --port ${port}`.split(" ");
  const child = spawn(program, args, { ...app, detached: true });
  const exited = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  try {
    for (const deadline = Date.now() + START_MS; !output.includes(String(port)); await sleep(100)) {
      if (child.exitCode !== null || Date.now() > deadline) throw new Error("It did not start");
    }
    await check(`http://127.0.0.1:${port}`);
  } catch (cause) {
    throw new Error(`${command}: ${cause.message}\n${output}`, { cause });
  } finally {
    if (child.exitCode === null) process.kill(-child.pid);
    await exited;
  }
}

const assertAnswers = async (url) => assert.equal(await (await fetch(url + query)).text(), EXPECTED);

async function assertPageShows(origin) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(origin);
    assert.equal(await page.locator("output:not(:empty)").textContent(), EXPECTED);
  } finally {
    await browser.close();
  }
}

async function underVite(app, check) {
  await whileServing(app, "vite dev --host 127.0.0.1", check);
  await outputOf(app, "vite build");
  await whileServing(app, "vite preview --host 127.0.0.1", check);
}

const TOOLS = {
  wrangler: () => whileServing(createApp([tarball], WORKER), "wrangler dev --ip 127.0.0.1", assertAnswers),

  "cloudflare-vite"() {
    const config = 'import { cloudflare } from "@cloudflare/vite-plugin";\nexport default { plugins: [cloudflare()] };';
    const packages = [tarball, "vite", "wrangler", "@cloudflare/vite-plugin"];
    return underVite(createApp(packages, { ...WORKER, "vite.config.js": config }), assertAnswers);
  },

  vite() {
    const page = `<!doctype html><output></output><script type="module">
      import { call } from "./call.js";
      document.querySelector("output").textContent = await call("${urls.modern}").catch(String);
    </script>`;
    return underVite(createApp([tarball, "vite"], { "index.html": page }), assertPageShows);
  },

  async esbuild() {
    const app = createApp([tarball], SCRIPT);
    // Elsewhere, so that the bundle cannot lean on node_modules.
    const deployed = createProject();
    for (const [format, file] of Object.entries({ esm: "out.mjs", cjs: "out.cjs" })) {
      await outputOf(
        app,
        `esbuild script.js --bundle --platform=node --format=${format} --outfile=${deployed}/${file}`,
      );
      assert.equal(await outputOf({ env, cwd: deployed }, `node ${file}`), EXPECTED);
    }
  },

  async deno() {
    const command = "deno run --no-prompt --allow-net=127.0.0.1 script.js";
    assert.equal(await outputOf(createApp([tarball], SCRIPT), command), EXPECTED);
  },

  async bun() {
    const app = createApp([tarball], SCRIPT);
    assert.equal(await outputOf(app, "bun run --no-install script.js"), EXPECTED);
    await outputOf(app, "bun build script.js --target=bun --outfile=out.js");
    assert.equal(await outputOf(app, "bun run --no-install out.js"), EXPECTED);
  },

  async next() {
    const runtimes = ["nodejs", "edge"];
    const route = (runtime) => [
      `app/${runtime}/route.js`,
      `import { answer } from "../../call.js";\nexport const runtime = "${runtime}";\nexport const GET = answer;`,
    ];
    const app = createApp([tarball, "next", "react", "react-dom"], Object.fromEntries(runtimes.map(route)));
    await outputOf(app, "next build");
    await whileServing(app, "next start --hostname 127.0.0.1", async (origin) => {
      for (const runtime of runtimes) await assertAnswers(`${origin}/${runtime}`);
    });
  },

  /** Installs the last commit, which builds itself through `prepare`. */
  async git() {
    assert.equal(await outputOf(createApp([`git+${pathToFileURL(ROOT)}`], SCRIPT), "node script.js"), EXPECTED);
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TOOLS)) {
  test(name, TOOLS[name] ?? (() => assert.fail(`The tools are: ${Object.keys(TOOLS).join(", ")}`)));
}
