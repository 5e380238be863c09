// Signing in across requests, stepping up, and signing out.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { createClient } from "mayfly-mcp";
import { failure, json, skipTime, World } from "./mock-world.mjs";

const paramsOf = (url) => Object.fromEntries(new URL(url).searchParams);
const signInParams = async (world, auth, tool) => paramsOf((await failure(world.call(auth, tool))).authorizationUrl);

test("a sign-in begins in one provider and ends in another that shares only the store", async () => {
  const world = new World();
  const error = await failure(world.call(world.provider()));
  assert.deepEqual([error.kind, error.mayHaveRun], ["auth", false]);
  const { state, code_challenge: challenge, ...rest } = paramsOf(error.authorizationUrl);
  assert.deepEqual(rest, {
    response_type: "code",
    client_id: "client-1",
    redirect_uri: "https://app.example/callback",
    code_challenge_method: "S256",
    resource: world.url,
    scope: "read",
  });
  assert.ok(state.length >= 43);

  const { pathname, search } = new URL(world.consent(error.authorizationUrl));
  assert.deepEqual(await world.provider().finish(pathname + search), { server: world.url });
  const [{ params }] = world.sentTo(world.tokenUrl);
  assert.equal(createHash("sha256").update(params.code_verifier).digest("base64url"), challenge);
  assert.equal(params.resource, world.url);
  assert.equal(await world.call(world.provider()), "ann");
});

test("a stored token costs one store read and no other request", async () => {
  const world = new World();
  await world.signIn();
  const used = [];
  const store = { get: (key) => (used.push("get"), world.store.get(key)), swap: () => used.push("swap") };
  world.requests = [];
  await world.call(world.provider({ store }));
  assert.deepEqual([used, world.requests.map(({ url }) => url)], [["get"], [world.url]]);
});

test("another user can neither finish a sign-in nor use it up", async () => {
  const world = new World();
  const callback = world.consent(await world.provider().begin(world.url));
  await assert.rejects(world.provider({ user: "bob" }).finish(callback), { kind: "auth", message: /another user/ });
  assert.equal(world.sentTo(world.tokenUrl).length, 0);
  await world.provider().finish(callback);
  assert.ok((await failure(world.call(world.provider({ user: "bob" })))).authorizationUrl);
});

test("a callback that arrives five times at once is redeemed once", async () => {
  const world = new World();
  const callback = world.consent(await world.provider().begin(world.url));
  const outcomes = await Promise.allSettled(Array.from({ length: 5 }, () => world.provider().finish(callback)));
  assert.equal(outcomes.filter(({ status }) => status === "fulfilled").length, 1);
  assert.equal(world.sentTo(world.tokenUrl).length, 1);
});

test("two open sign-ins share one registration, and both can finish until they expire", async (t) => {
  const world = new World();
  const urls = await Promise.all([1, 2, 3].map(() => world.provider().begin(world.url)));
  assert.equal(world.sentTo(world.metadata.registration_endpoint).length, 1);
  skipTime(t, 9 * 60_000);
  await world.provider().finish(world.consent(urls[1]));
  await world.provider().finish(world.consent(urls[0]));
  skipTime(t, 2 * 60_000);
  await assert.rejects(world.provider().finish(world.consent(urls[2])), { kind: "auth", message: /expired/ });
});

test("a bad callback redeems nothing, and a foreign one's error is not shown", async () => {
  const world = new World();
  world.metadata.authorization_response_iss_parameter_supported = true;
  const cases = [
    [(params) => params.delete("state"), /no open sign-in/],
    [(params) => params.delete("iss"), /no iss/],
    [(params) => params.set("iss", "https://as.example/"), /is from https:\/\/as.example\/,/],
    [(params) => params.append("iss", "https://other.example"), /more than one iss/],
    [(params) => params.delete("code"), /no code/],
    [(params) => params.set("error", "access_denied"), /refused: access_denied/],
    [(params) => (params.set("error", "call_us"), params.set("iss", "https://other.example")), /^(?!.*call_us).*other/],
  ];
  for (const [spoil, message] of cases) {
    const callback = new URL(world.consent(await world.provider().begin(world.url)));
    spoil(callback.searchParams);
    await assert.rejects(world.provider().finish(callback), { kind: "auth", message });
  }
  assert.equal(world.sentTo(world.tokenUrl).length, 0);
});

test("two users who share a client and a store see neither the other's token nor private cache entry", async () => {
  const world = new World();
  const users = ["ann", 'ann",null', "bob"];
  for (const user of users) await world.signIn(world.provider({ user }), user);
  const client = createClient({ url: world.url, fetch: world.fetch });
  for (const user of [...users, ...users]) {
    const { tools } = await client.session((mcp) => mcp.listTools(), { auth: world.provider({ user }) });
    assert.equal(tools[0].name, user);
  }
});

test("a token is not sent to another server, even on the same origin", async () => {
  const world = new World();
  const auth = await world.signIn();
  world.url = "https://mcp.example/mcp/other";
  assert.ok((await failure(world.call(auth))).authorizationUrl);
  assert.equal(world.sentTo(world.url)[0].headers.authorization, undefined);
});

test("the challenge's scope goes before the listed ones, and offline_access is added only where offered", async () => {
  const world = new World();
  assert.equal((await signInParams(world, world.provider({ scope: "mine" }))).scope, "mine");
  world.challenge += ', scope="files"';
  assert.equal((await signInParams(world, world.provider())).scope, "files");
  world.metadata.scopes_supported = ["offline_access"];
  const { scope, prompt } = await signInParams(world, world.provider());
  assert.deepEqual([scope, prompt], ["files offline_access", "consent"]);
});

test("insufficient_scope asks for the union, and the old token works meanwhile", async () => {
  const world = new World();
  world.needs = { save: "write" };
  const auth = await world.signIn();
  const { authorizationUrl } = await failure(world.call(auth, "save"));
  assert.equal(paramsOf(authorizationUrl).scope, "read write");
  assert.equal(await world.call(auth), "ann");
  await auth.finish(world.consent(authorizationUrl));
  assert.equal(await world.call(auth, "save"), "ann");
  assert.equal(world.refreshes.length, 0);
});

for (const [name, nextScope, bound] of [
  ["the same scope", () => "admin", 2],
  ["ever new scopes", (count) => `scope${count}`, 10],
]) {
  test(`a server that keeps wanting ${name} gets ${bound} new consents in an hour`, async (t) => {
    const world = new World();
    await world.signIn();
    let count = 0;
    world.routes[world.url] = () =>
      json({}, 403, { "www-authenticate": `Bearer error="insufficient_scope", scope="${nextScope(count++)}"` });
    for (let consents = 0; consents < bound; consents++) await world.signIn();
    const error = await failure(world.call(world.provider()));
    assert.deepEqual([error.kind, error.authorizationUrl], ["auth", undefined]);
    skipTime(t, 61 * 60_000);
    assert.ok((await failure(world.call(world.provider()))).authorizationUrl);
  });
}

test("the caller's client goes before a metadata document, and that before registration", async () => {
  const world = new World();
  const clientMetadataUrl = "https://app.example/client.json";
  const idOf = async (options) => (await signInParams(world, world.provider(options))).client_id;
  assert.equal(await idOf({ clientMetadataUrl }), "client-1");
  world.metadata.client_id_metadata_document_supported = true;
  assert.equal(await idOf({ clientMetadataUrl }), clientMetadataUrl);
  assert.equal(await idOf({ clientMetadataUrl, issuer: world.issuer, client: { id: "own" } }), "own");
  delete world.metadata.registration_endpoint;
  await assert.rejects(world.call(world.provider()), { kind: "auth", message: /set clientMetadataUrl, or client/ });
});

test("registration states the application type, reports a refusal, and takes a 200 with nulls", async () => {
  const world = new World();
  const endpoint = world.metadata.registration_endpoint;
  world.routes[endpoint] = () => json({ error: "invalid_redirect_uri" }, 400);
  for (const redirectUri of ["https://app.example/cb", "http://127.0.0.1:9/cb", "com.example.app:/cb"])
    await assert.rejects(world.call(world.provider({ redirectUri })), { message: /400 \(invalid_redirect_uri\)/ });
  const types = world.sentTo(endpoint).map(({ body }) => JSON.parse(body).application_type);
  assert.deepEqual(types, ["web", "native", "native"]);
  world.routes[endpoint] = () => json({ client_id: "c", client_secret: null, client_secret_expires_at: null });
  assert.equal(await world.call(await world.signIn()), "ann");
});

test("a registration is replaced once the authorization server disowns it, or after a day", async (t) => {
  const world = new World();
  const auth = await world.signIn();
  world.accessTokens.clear();
  world.routes[world.tokenUrl] = () => json({ error: "invalid_client" }, 401);
  const second = (await signInParams(world, auth)).client_id;
  assert.notEqual(second, "client-1");
  assert.equal(paramsOf(await auth.begin(world.url)).client_id, second);
  skipTime(t, 25 * 3_600_000);
  assert.notEqual(paramsOf(await auth.begin(world.url)).client_id, second);
});

test("signing out revokes the refresh token, and forgets the user even when revoking fails", async () => {
  const world = new World();
  const endpoint = world.metadata.revocation_endpoint;
  const auth = await world.signIn();
  const bob = await world.signIn(world.provider({ user: "bob" }), "bob");
  assert.deepEqual(await auth.signOut(world.url), { revoked: true });
  assert.match(world.sentTo(endpoint)[0].params.token, /^refresh-/);
  assert.deepEqual(await auth.signOut(world.url), { revoked: false });
  assert.equal(await world.call(bob), "bob");

  world.routes[endpoint] = () => json({}, 503);
  const { revoked, error } = await bob.signOut(world.url);
  assert.deepEqual([revoked, error.status], [false, 503]);
  for (const each of [auth, bob]) assert.ok((await failure(world.call(each))).authorizationUrl);
});
