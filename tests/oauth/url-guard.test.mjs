// Which URLs a server can make a provider visit. Nothing here opens a connection.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { transform } from "esbuild";
import { failure, json, redirect, World } from "./mock-world.mjs";

// So that not even a provider which ignored its `fetch` could connect.
globalThis.fetch = () => assert.fail("The global fetch was used");

const source = await readFile(new URL("../../js/oauth/address.ts", import.meta.url), "utf8");
const { code } = await transform(source, { loader: "ts" });
const { classify } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const classOf = (host) => classify(new URL(`https://${host}/`));

test("hosts are classed by their spelling", () => {
  const hosts = {
    public: "as.example 172.15.255.255 172.32.0.0 100.128.0.0 203.0.113.9 [2001:db8::1] 10.0.0.1.example",
    loopback: "localhost LOCALHOST. app.localhost 127.9.9.9 127.1 [::1] ①②⑦.0.0.1",
    private: "10.0.0.1 172.31.255.255 192.168.0.1 100.64.0.1 [fd12::1] [fc00::] intranet db.internal nas.local.",
    "link-local": "169.254.0.1 169.254.255.255 [fe80::1] [febf::1] [fd00:ec2::1] metadata.google.internal.",
    reserved: "0 0.0.0.0 [::] 224.0.0.1 255.255.255.255 [ff02::1] [64:ff9b:1::1] [2001::1]",
  };
  for (const [expected, list] of Object.entries(hosts))
    for (const host of list.split(" ")) assert.equal(classOf(host), expected, host);
});

test("the names and metadata addresses of clusters and clouds are not taken for milder ones", () => {
  for (const host of ["kubernetes.default.svc", "router.lan", "wiki.corp"])
    assert.equal(classOf(host), "private", host);
  for (const host of ["localhost.localdomain", "ip6-localhost"]) assert.equal(classOf(host), "loopback", host);
  for (const host of [
    "[fd20:ce::254]",
    "[fd00:c1::a9fe:a9fe]",
    "192.0.0.192",
    "instance-data.eu-west-1.compute.internal",
  ])
    assert.equal(classOf(host), "link-local", host);
});

test("every spelling of an IPv4 address has the same class", () => {
  let seed = 5;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const starts = { public: [203, 0], loopback: [127, 3], private: [192, 168], "link-local": [169, 254] };
  for (let round = 0; round < 400; round++) {
    const [expected, start] = Object.entries(starts)[random(4)];
    const bytes = [...start, random(256), random(256)];
    const number = bytes.reduce((sum, byte) => sum * 256 + byte);
    const hex = number.toString(16).replace(/.{4}$/, ":$&");
    const dotted = bytes.join(".");
    const octal = bytes.map((byte) => `0${byte.toString(8)}`).join(".");
    const carried = [`[::ffff:${dotted}]`, `[::${hex}]`, `[64:ff9b::${hex}]`, `[2002:${hex}::1]`];
    for (const host of [dotted, `${dotted}.`, number, `0x${number.toString(16)}`, octal, ...carried])
      assert.equal(classOf(host), expected, String(host));
  }
});

/** Every place where a server gets to choose a URL. */
const PLACES = {
  challenge: (world, url) => void (world.challenge = `Bearer resource_metadata="${url}"`),
  issuer: (world, url) => void (world.resource.authorization_servers = [url]),
  ...Object.fromEntries(
    ["authorization_endpoint", "token_endpoint", "registration_endpoint"].map((name) => [
      name,
      (world, url) => void (world.metadata[name] = url),
    ]),
  ),
  "second redirect": (world, url) => {
    world.routes[world.metadataUrl] = () => redirect("/hop");
    world.routes["https://as.example/hop"] = () => redirect(url);
  },
};

for (const [place, plant] of Object.entries(PLACES)) {
  test(`a forbidden URL as the ${place} is refused unvisited`, async () => {
    const urls = ["http://plain.example/x", "https://10.1.2.3/x", "https://0x7f.1/x", "https://[fe80::9]/x"];
    for (const url of [...urls, "javascript:alert(1)", "file:///x", "https://user:pass@in.example/x"]) {
      const world = new World();
      plant(world, url);
      const error = await failure(world.call(world.provider()));
      assert.deepEqual([error.kind, error.authorizationUrl], ["auth", undefined], url);
      assert.match(error.reason, /was refused/);
      for (const request of world.requests) assert.match(request.url, /^https:\/\/(mcp|as)\.example\//);
    }
  });
}

test("a forbidden revocation endpoint is not visited", async () => {
  const world = new World();
  world.metadata.revocation_endpoint = "https://10.1.2.3/revoke";
  const { error } = await (await world.signIn()).signOut(world.url);
  assert.match(error.reason, /private address/);
  assert.equal(world.sentTo(world.metadata.revocation_endpoint).length, 0);
});

async function verdict(server, issuer, options) {
  const world = new World({ url: `${server}/mcp`, issuer });
  const begun = world.provider(options).begin(world.url);
  return begun.then(
    () => "allowed",
    (error) => error.reason.replace(/.*refused: /, ""),
  );
}

test("only the MCP server's own class of address is exempt, and never link-local", async () => {
  for (const [server, issuer, expected] of [
    ["http://localhost:1", "http://127.0.0.1:2", /^allowed/],
    ["http://localhost:1", "https://as.example", /^allowed/],
    ["http://localhost:1", "http://as.example", /not HTTPS/],
    ["http://localhost:1", "https://10.0.0.2", /private/],
    ["https://10.0.0.1", "https://192.168.0.2", /^allowed/],
    ["https://10.0.0.1", "http://10.0.0.2", /not HTTPS/],
    ["https://10.0.0.1", "https://localhost", /loopback/],
    ["https://[fe80::1]", "https://[fe80::2]", /link-local/],
  ])
    assert.match(await verdict(server, issuer), expected, `${server} -> ${issuer}`);
});

test("allowUrl widens and narrows the default, but not to link-local", async () => {
  const server = "https://mcp.example";
  const widen = { allowUrl: async (url, { allowed }) => allowed || url.hostname === "sso.internal" };
  assert.equal(await verdict(server, "http://sso.internal", widen), "allowed");
  assert.match(await verdict(server, "https://db.internal", widen), /private/);
  assert.match(await verdict(server, "https://as.example", { allowUrl: (url) => url.origin === server }), /allowUrl/);
  assert.match(await verdict(server, "https://as.example", { allowUrl() {} }), /allowUrl/);
  assert.match(await verdict(server, "https://[fe80::2]", { allowUrl: () => true }), /link-local/);
  assert.match(
    await verdict(server, "https://as.example", { allowUrl: () => assert.fail("oops") }),
    /allowUrl threw: .*oops/,
  );
});

test("redirects are bounded, and a POST follows only a 307 or 308 within its origin", async () => {
  const world = new World();
  world.routes[world.metadataUrl] = () => redirect(world.metadataUrl);
  await assert.rejects(world.signIn(), /redirects more than 5 times/);
  assert.equal(world.sentTo(world.metadataUrl).length, 6);

  world.metadata.token_endpoint = "https://as.example/old";
  for (const moved of [redirect("https://other.example/token", 307), redirect("/token", 302)]) {
    world.routes = { "https://as.example/old": () => moved };
    await assert.rejects(world.signIn(), /a POST may not follow/);
  }
  assert.ok(!world.requests.some(({ url }) => url.endsWith("/token")));
  world.routes = { "https://as.example/old": () => redirect("/token", 308) };
  assert.equal(await world.call(await world.signIn()), "ann");
});

test("a response without end is cut off at responseBytes, and one that stalls at timeout", async () => {
  const world = new World();
  let cancelled = false;
  const endless = { pull: (stream) => stream.enqueue(new Uint8Array(65536)), cancel: () => (cancelled = true) };
  world.routes[world.metadataUrl] = () => new Response(new ReadableStream(endless));
  await assert.rejects(world.signIn(), { kind: "limit", message: /1048576 bytes; raise responseBytes/ });
  assert.ok(cancelled);

  world.routes[world.metadataUrl] = () => json({ ...world.metadata, padding: "x".repeat(2 ** 20) });
  await world.provider({ responseBytes: 2 ** 21 }).begin(world.url);

  world.routes[world.resourceUrl] = () => new Response(new ReadableStream());
  await assert.rejects(world.provider({ timeout: 50 }).begin(world.url), { kind: "timeout" });
  assert.ok(world.requests.at(-1).signal.aborted);
});
