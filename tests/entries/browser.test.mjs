// examples/browser in Chromium. SCREENSHOT, if set, is the path for a picture of the page.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { startFront } from "../servers/front.mjs";
import { launchChromium } from "../support/chromium.mjs";
import { MARKUP, start } from "./weather-server.mjs";

const example = (name) => fileURLToPath(new URL(`../../examples/browser/${name}`, import.meta.url));

async function servePage() {
  const { outputFiles } = await build({
    entryPoints: [example("main.js")],
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  const html = await readFile(example("index.html"));
  return startFront(
    (request, response) => {
      const [type, body] = request.url === "/main.js" ? ["text/javascript", outputFiles[0].text] : ["text/html", html];
      response.writeHead(200, { "content-type": type }).end(body);
    },
    { path: "/" },
  );
}

test("the page lists and calls tools, and the server's text stays text", async (context) => {
  const closing = (started) => (context.after(() => started.close()), started);
  const [site, server, browser] = [closing(await servePage()), closing(await start()), closing(await launchChromium())];
  const page = await browser.newPage({ viewport: { width: 800, height: 760 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const statusBecomes = (hasText) => page.getByRole("status").filter({ hasText }).waitFor();
  async function call(tool, city, status) {
    await page.selectOption("#tool", tool);
    await page.fill("#arguments", JSON.stringify({ city }));
    await page.getByRole("button", { name: "Call" }).click();
    await statusBecomes(status);
  }

  await page.goto(site.url);
  await page.getByLabel("Server URL").fill(server.url);
  await page.getByRole("button", { name: "List tools" }).click();
  await statusBecomes("Tools: 3");

  await call("radar.image", "Oslo", "Done");
  assert.equal(await page.textContent("#description"), `A map, as in ${MARKUP}`);
  assert.match(await page.getAttribute("img", "src"), /^data:image\/png;base64,/);
  await call("forecast", "Atlantis", "The tool failed");
  await call("forecast", MARKUP, "Done");
  assert.equal(JSON.parse(await page.textContent("#result")).city, MARKUP);
  assert.equal(await page.locator("img").count(), 0);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

  await server.close();
  await call("forecast", "Oslo", "[mcp network");
  assert.deepEqual(errors, []);
});
