// The example Worker and the Durable Object store in workerd, against oidc-provider and a real MCP server.

import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { unstable_readConfig as readConfig } from "wrangler";
import { launchChromium } from "../support/chromium.mjs";
import { startWorker } from "../support/workerd.mjs";
import { consent, startRealServers } from "./real-servers.mjs";
import { KEPT_CONTRACT } from "./store-contract.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const config = readConfig({ config: here("../../examples/oauth-worker/wrangler.toml") });
const real = await startRealServers();
const { state } = real;
after(real.close);
beforeEach(() => Object.assign(state, { grants: [], lifetimes: [], tokenDelayMs: 0 }));

function start(entry) {
  const [{ name, class_name: className }] = config.durable_objects.bindings;
  return startWorker({
    entry,
    compatibilityDate: config.compatibility_date,
    bindings: { ...config.vars, MCP_URL: real.url },
    durableObjects: { [name]: { className, useSQLite: config.migrations[0].new_sqlite_classes.includes(className) } },
  });
}

const worker = await start(here("probe-worker.mjs"));
after(worker.close);

async function get(path, visitor) {
  const headers = { cookie: `visitor=${visitor}` };
  return (await fetch(new URL(path, worker.url), { headers, redirect: "manual" })).text();
}

async function signIn(login) {
  const visitor = crypto.randomUUID();
  const [, link] = (await get("/", visitor)).match(/href="(.*?)"/);
  assert.equal(await get(await consent(link.replaceAll("&#38;", "&"), login), visitor), "");
  return visitor;
}

const shownName = async (visitor) => (await get("/", visitor)).replace(/.*<pre>(.*)<\/pre>.*/, "$1");
const refuseLatestToken = () => state.refused.add(state.issued.at(-1).access_token);

async function untilExpired({ access_token: token }) {
  while (await real.provider.AccessToken.find(token)) await sleep(100);
}

test("in Chromium a user signs in, calls a tool, outlives the token and signs out", { timeout: 120_000 }, async (t) => {
  const example = await start(config.main);
  t.after(example.close);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const hosts = new Set();
  page.on("request", (request) => hosts.add(new URL(request.url()).hostname));

  state.lifetimes = [2];
  await page.goto(example.url);
  await page.getByRole("link", { name: "Sign in" }).click();
  await page.locator("[name=login]").fill("ann");
  await page.locator("[name=password]").fill("any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(`${example.url}/`);
  assert.equal(await page.locator("pre").textContent(), "ann");

  await untilExpired(state.issued.findLast(({ expires_in: seconds }) => seconds <= 2));
  await page.reload();
  assert.equal(await page.locator("pre").textContent(), "ann");
  assert.deepEqual(state.grants, ["authorization_code ok", "refresh_token ok"]);

  const { access_token: accessToken, refresh_token: refreshToken } = state.issued.at(-1);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("link", { name: "Sign in" }).waitFor();
  assert.equal(await real.provider.RefreshToken.find(refreshToken), undefined);
  assert.equal(await real.provider.AccessToken.find(accessToken), undefined);
  assert.deepEqual([...hosts], ["127.0.0.1"]);

  // The entry also works inside a page.
  const contents = `import { memoryStore } from "mayfly-mcp/oauth"; import { roundTrip } from "./round-trip.mjs";
    globalThis.outcome = roundTrip(memoryStore());`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: here(".") },
    bundle: true,
    write: false,
    logLevel: "error",
  });
  await page.addScriptTag({ content: outputFiles[0].text });
  assert.equal(await page.evaluate("outcome"), "ann,DPoP,1,true");
});

for (const [how, lifetimes, spoil] of [
  ["expired", [1], () => untilExpired(state.issued.at(-1))],
  ["refused", [], refuseLatestToken],
]) {
  test(`fifty concurrent requests meet one ${how} rotating token: one refresh, and the grant lives`, async () => {
    state.lifetimes = lifetimes;
    const visitor = await signIn("bob");
    await spoil();
    state.tokenDelayMs = 500;
    const names = await Promise.all(Array.from({ length: 50 }, () => shownName(visitor)));
    assert.deepEqual(names, Array(50).fill("bob"));
    assert.deepEqual(state.grants, ["authorization_code ok", "refresh_token ok"]);

    state.tokenDelayMs = 0;
    refuseLatestToken();
    assert.equal(await shownName(visitor), "bob");
    assert.deepEqual(state.grants.slice(2), ["refresh_token ok"]);
  });
}

test("a request that ends in the middle of a refresh still stores the rotated token, under ctx", async () => {
  const visitor = await signIn("cy");
  refuseLatestToken();
  state.tokenDelayMs = 500;
  assert.equal(await get(`/give-up?user=${visitor}`), "aborted");
  const started = Date.now();
  while (state.grants.length < 2 && Date.now() - started < 5_000) await sleep(50);
  assert.equal(state.grants.length, 2, "the abandoned refresh reached the authorization server");
  assert.equal(await shownName(visitor), "cy");
  assert.deepEqual(state.grants, ["authorization_code ok", "refresh_token ok"]);
});

test("the Durable Object store keeps the contract, and drops what is outdated", { timeout: 60_000 }, async () => {
  assert.equal(await get("/contract"), KEPT_CONTRACT);
  assert.equal(await get("/put-briefly"), "true");
  while ((await get("/get-brief")) !== "undefined") await sleep(50);
});

test("DPoP works in workerd", async () => {
  assert.equal(await get("/round-trip"), "ann,DPoP,1,true");
});
