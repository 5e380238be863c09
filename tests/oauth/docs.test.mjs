// Runs every example of docs/auth.md against the mock servers.

import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { blocksOf } from "../docs/blocks.mjs";
import { startWorker } from "../support/workerd.mjs";
import { json, World } from "./mock-world.mjs";

// Inside the package, so that its own name resolves.
const target = fileURLToPath(new URL("../../target", import.meta.url));
await mkdir(target, { recursive: true });
const folder = await mkdtemp(join(target, "auth-docs-"));
after(() => rm(folder, { recursive: true }));

const loopbackFetch = fetch;
const env = { MCP_TOKEN: "good", CLIENT_SECRET: "s", IDP_SECRET: "s", HOME: folder, JWT_FILE: join(folder, "jwt") };
const vault = { current: () => "expired", renew: async () => "good", idToken: () => "id-token" };
await writeFile(env.JWT_FILE, "jwt");
Object.assign(globalThis, { env, vault });

function newWorld() {
  const world = new World();
  world.accessTokens.set("good", { who: "ann" });
  world.routes["https://idp.example/token"] = () =>
    json({ access_token: "grant", issued_token_type: "urn:ietf:params:oauth:token-type:id-jag" });
  return world;
}

async function runWorker(t, entry, code, world) {
  await writeFile(entry, `const currentUserId = () => "ann";\n${code}`);
  const worker = await startWorker({
    entry,
    durableObjects: { OAUTH: "OAuthDurableObject" },
    outboundService: async (request) =>
      world.fetch(request.url, { method: request.method, headers: [...request.headers], body: await request.text() }),
  });
  t.after(worker.close);
  const visit = (path) => loopbackFetch(worker.url + path, { redirect: "manual" });
  const callback = new URL(world.consent((await visit("/")).headers.get("location")));
  assert.equal((await visit(callback.pathname + callback.search)).status, 303);
  assert.equal((await (await visit("/")).json()).tools[0].name, "ann");
}

async function runModule(t, file, code, world) {
  let link;
  t.mock.method(globalThis, "fetch", world.fetch);
  t.mock.method(console, "log", (_text, url) => {
    link = url;
    const callback = world.consent(url);
    if (callback.startsWith("http://127.0.0.1:")) loopbackFetch(callback).then((response) => response.text());
  });
  const listsTools = code.includes("const { tools }");
  await writeFile(file, listsTools ? `${code}\nexport { tools };` : code);
  const { tools } = await import(pathToFileURL(file));
  if (listsTools) assert.equal(tools.length, 1);
  else assert.equal(new URL(link).searchParams.get("audience"), "https://api.example");
}

const blocks = blocksOf(await readFile(new URL("../../docs/auth.md", import.meta.url), "utf8"));
assert.ok(blocks.length > 0);
for (const { line, code, isWorker } of blocks) {
  const run = isWorker ? runWorker : runModule;
  test(`docs/auth.md:${line}`, { timeout: 60_000 }, (t) => run(t, join(folder, `${line}.mjs`), code, newWorld()));
}
