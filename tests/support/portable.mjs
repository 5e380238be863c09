// Declares and runs the tests of tests/suite/, with web APIs only.

import { sleep, within } from "./wait.mjs";

export { assert } from "./assert.mjs";

const RUNTIMES = ["node", "deno", "bun", "workerd", "chromium"];
export const TEST_TIMEOUT_MS = 20_000;
/** Long enough for a runtime to report a rejection that the last test left behind. */
const SETTLE_MS = 100;

function detectRuntime() {
  if (globalThis.navigator?.userAgent === "Cloudflare-Workers") return "workerd";
  if (globalThis.Deno) return "deno";
  if (globalThis.Bun) return "bun";
  return globalThis.document ? "chromium" : "node";
}

export const runtime = detectRuntime();

let urls;
/** The URL of each running server, by name. */
export const servers = new Proxy(
  {},
  {
    get(_, name) {
      if (!urls?.[name]) throw new Error(`servers.${String(name)} is not running, or was read outside a test`);
      return urls[name];
    },
  },
);

const tests = [];
let currentFile;

/** Names the file whose tests are declared next. */
export function beginFile(path) {
  currentFile = path;
}

/** `skip` and `only` are lists of runtimes. */
export function isSkipped({ skip = [], only = RUNTIMES }) {
  const unknown = [...skip, ...only].find((each) => !RUNTIMES.includes(each));
  if (unknown) throw new Error(`${currentFile} names the unknown runtime "${unknown}"`);
  return skip.includes(runtime) || !only.includes(runtime);
}

export function test(name, body, options = {}) {
  tests.push({ name: `${currentFile}: ${name}`, body, skipped: isSkipped(options) });
}

function describe(error) {
  const stack = String(error?.stack ?? "");
  return stack.includes(String(error?.message)) ? stack : `${error}\n${stack}`;
}

async function runOne({ body }) {
  try {
    await within(TEST_TIMEOUT_MS, body());
    return { outcome: "passed" };
  } catch (error) {
    return { outcome: "failed", detail: describe(error) };
  }
}

function onUncaught(listener) {
  if (runtime === "node" || runtime === "bun") {
    globalThis.process.on("unhandledRejection", listener).on("uncaughtException", listener);
    return;
  }
  for (const type of ["unhandledrejection", "error"]) {
    globalThis.addEventListener(type, (event) => {
      event.preventDefault();
      listener(type === "error" ? event.error : event.reason);
    });
  }
}

let reportUncaught;
// workerd takes global listeners at module scope only.
onUncaught((error) => {
  if (!reportUncaught) throw error;
  reportUncaught(error);
});

/** Runs the declared tests one at a time, and gives `print` one line of JSON for each, then one for the end. */
export async function runTests(settings, print) {
  urls = settings.servers;
  const report = (event) => print(JSON.stringify({ suiteEvent: event }));
  let latest;
  reportUncaught = (error) =>
    report({ name: `unhandled error in or after ${latest}`, outcome: "failed", detail: describe(error) });

  for (const each of tests.filter(({ name }) => name.match(settings.filter))) {
    latest = each.name;
    const started = Date.now();
    const result = each.skipped ? { outcome: "skipped" } : await runOne(each);
    report({ name: each.name, ms: Date.now() - started, ...result });
  }
  await sleep(SETTLE_MS);
  report({ outcome: "ended" });
}
