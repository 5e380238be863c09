// The scripts behind `npm start` and `npm run dev`, with the example Worker in real workerd under wrangler.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { promisify } from "node:util";
import { ROOT } from "../../scripts/setup/programs.mjs";
import { startServers } from "../servers/all.mjs";
import { ENV } from "../support/commands.mjs";

const env = { ...ENV, PORT: "0" };
const options = { cwd: ROOT, env, timeout: 90_000 };
const runScript = (...args) => promisify(execFile)(process.execPath, args, options);

test("npm start shows a tool list, streamed progress and a typed error, and exits", async () => {
  const { stdout, stderr } = await runScript("scripts/demo.mjs");
  assert.equal(stderr, "", "a new user must see no warning");
  assert.match(stdout, /menu: Lists the teas\n {2}brew: /);
  assert.match(stdout, /1\/3: Boiling water\n.*2\/3: Steeping\n.*3\/3: Pouring\n {2}result: Your sencha is ready\./);
  assert.match(stdout, /caught McpError: kind rpc, code -32602\n.*make_coffee/);
});

test("npm run dev serves the user's own server until it is stopped", async (t) => {
  const { urls, close } = await startServers(["stateful"]);
  t.after(close);
  const dev = spawn(process.execPath, ["scripts/dev.mjs", urls.stateful], options);
  const exited = once(dev, "close");
  t.after(() => (dev.kill(), exited));
  let url;
  for await (const line of createInterface({ input: dev.stdout })) {
    url = /^The Worker at (\S+)/.exec(line)?.[1];
    if (url) break;
  }
  dev.stdout.resume();
  const post = (body) => fetch(url, { method: "POST", body });

  const { result } = await (await post('{"name":"echo","arguments":{"text":"mine"}}')).json();
  assert.equal(result.content[0].text, "mine");
  assert.equal((await post("{")).status, 400);

  // The first step arrives while the tool still runs: a buffered body would hold it back for a minute.
  const slow = await post('{"name":"progress","arguments":{"steps":600,"delayMs":100}}');
  const reader = slow.body.pipeThrough(new TextDecoderStream()).getReader();
  const { value: first } = await reader.read();
  assert.match(first, /^\{"progress":\{/);
  assert.doesNotMatch(first, /"result"/);
  await reader.cancel();
});

test("npm run dev refuses what is not a URL", () =>
  assert.rejects(runScript("scripts/dev.mjs", "example.com"), { stderr: /"example.com" is not an http or https URL/ }));
