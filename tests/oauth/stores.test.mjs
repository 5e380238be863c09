// The memory and file stores, and the stored format.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdir, mkdtemp, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { clientCredentials, fileStore, memoryStore } from "mayfly-mcp/oauth";
import { failure, json, World } from "./mock-world.mjs";
import { KEPT_CONTRACT, tryContract } from "./store-contract.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

async function newPath(t) {
  const folder = await mkdtemp(join(tmpdir(), "mayfly-oauth-"));
  t.after(() => rm(folder, { recursive: true }));
  return join(folder, "tokens.json");
}

for (const [name, open] of Object.entries({ memory: memoryStore, file: fileStore })) {
  test(`the ${name} store keeps the contract, and drops what is outdated`, async (t) => {
    const store = open(await newPath(t));
    assert.equal(await tryContract(store), KEPT_CONTRACT);
    await store.swap("old", undefined, "x", Date.now() - 1);
    for (let key = 0; key < 10; key++) await store.swap(`new${key}`, undefined, "x", Date.now() + 600_000);
    assert.deepEqual([await store.get("old"), await store.get("new0")], [undefined, "x"]);
  });
}

test("the file and the folders made for it are the owner's alone", async (t) => {
  const folder = await newPath(t);
  const path = join(folder, "tokens.json");
  await fileStore(path).swap("key", undefined, "value");
  const modes = await Promise.all([folder, path, `${path}.lock`].map(async (each) => (await stat(each)).mode & 0o777));
  assert.deepEqual(modes, [0o700, 0o600, 0o700]);
  assert.deepEqual(await readdir(`${path}.lock`), []);
});

test("Node, Deno and Bun each run a sign-in on a file, and lose no write to one that they share", async (t) => {
  const path = await newPath(t);
  const bin = (name) => here(`../../node_modules/.bin/${name}`);
  const deno = [bin("deno"), "run", "--no-lock", "--allow-read", "--allow-write"];
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" };
  const children = [[process.execPath], [process.execPath], deno, [bin("bun")]].map(([program, ...args]) =>
    spawn(program, [...args, here("file-process.mjs"), path, "50"], { env, stdio: ["pipe", "pipe", "inherit"] }),
  );
  t.after(() => children.forEach((child) => child.kill()));
  const exits = children.map((child) => once(child, "close"));
  const lines = children.map((child, index) => Promise.race([once(child.stdout, "data"), exits[index]]));
  for (const [line] of await Promise.all(lines)) assert.equal(String(line).trim(), "ann,DPoP,1,true");
  for (const child of children) child.stdin.end();
  for (const [status] of await Promise.all(exits)) assert.equal(status, 0);
  assert.equal(await fileStore(path).get("counter"), "200");
});

test("a writer waits for another's lock, and breaks it once it is stale", async (t) => {
  const path = await newPath(t);
  const draft = `${path}.lock/dead.draft`;
  await mkdir(`${path}.lock`);
  await writeFile(draft, '{"half');
  const swapped = fileStore(path).swap("key", undefined, "value");
  await sleep(50);
  assert.equal(await fileStore(path).get("key"), undefined);
  await utimes(draft, 0, 0);
  assert.equal(await swapped, true);
  assert.deepEqual(await readdir(`${path}.lock`), []);
});

test("a file that is not a store of this version is neither overwritten nor quoted", async (t) => {
  const path = await newPath(t);
  for (const text of ["hunter2", "null", '{"name":"hunter2"}', '{"version":2,"entries":{}}']) {
    await writeFile(path, text);
    const error = await failure(fileStore(path).swap("key", undefined, "value"));
    assert.equal(error.reason, `${path} is not an OAuth store of version 1`);
    assert.equal(await readFile(path, "utf8"), text);
  }
});

test("a later version's record is an error, and a damaged one is replaced by a new sign-in", async () => {
  const world = new World();
  const keys = [];
  await world.signIn(
    world.provider({ store: { ...world.store, get: (key) => (keys.push(key), world.store.get(key)) } }),
  );
  await world.store.swap(keys[0], await world.store.get(keys[0]), '{"version":2}');
  await assert.rejects(world.call(world.provider()), { kind: "usage", message: /version 2/ });
  await world.store.swap(keys[0], '{"version":2}', '{"vers');
  assert.equal(await world.call(await world.signIn()), "ann");
});

// Never regenerate this fixture: it stands for what users already have on disk.
test("records of version 1 keep opening", async (t) => {
  const path = await newPath(t);
  await copyFile(here("fixtures/store-v1.json"), path);
  t.mock.method(Date, "now", () => Date.parse("2027-01-01T00:01:00Z"));
  const world = new World();
  const { fetch } = world;
  world.store = fileStore(path);
  for (const token of ["access-3", "access-4", "new"]) world.accessTokens.set(token, { who: token });
  world.routes[world.tokenUrl] = () => json({ access_token: "new" });

  const ann = world.provider({ dpop: true });
  assert.equal(await world.call(ann), "access-3");
  assert.equal(world.requests[0].headers.authorization, "DPoP access-3");
  const client = { id: "service", secret: "s" };
  const service = clientCredentials({ issuer: "unsafe-first-seen", client, fetch, store: world.store });
  assert.equal(await world.call(service), "access-4");

  world.accessTokens.delete("access-3");
  assert.equal(await world.call(ann), "new");
  assert.equal(world.refreshes[0].params.refresh_token, "refresh-3");

  const bob = world.provider({ user: "bob" });
  await bob.finish("/callback?code=c&state=fixture");
  assert.equal(await world.call(bob), "new");
  assert.match(await bob.begin(world.url), /client_id=client-1&/);
  assert.equal(world.sentTo(world.metadata.registration_endpoint).length, 0);

  world.accessTokens.delete("access-4");
  world.moveTo("https://other.example");
  await assert.rejects(world.call(service), /provider's issuer is https:\/\/as.example/);
});

test("the entry bundles for a browser with no Node or workerd import, and the core has none of it", async () => {
  const bundle = async (contents) => {
    const stdin = { contents, resolveDir: here(".") };
    return (await build({ stdin, bundle: true, write: false, format: "esm", platform: "browser", logLevel: "error" }))
      .outputFiles[0].text;
  };
  assert.match(await bundle('export * from "mayfly-mcp/oauth"'), /code_challenge/);
  assert.doesNotMatch(await bundle('export * from "mayfly-mcp"'), /code_challenge|oauth4webapi/);
});
