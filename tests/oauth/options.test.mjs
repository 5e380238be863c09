// Bad options are refused when a provider is made.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as oauth from "mayfly-mcp/oauth";
import { World } from "./mock-world.mjs";

const issuer = "https://as.example";
const user = { user: "ann", store: oauth.memoryStore(), redirectUri: "https://app.example/callback" };

test("each bad option is a usage error that names it", () => {
  const cases = [
    ["authorizationCode", undefined, /options must be an object/],
    ["authorizationCode", { ...user, user: undefined }, /user is required/],
    ["authorizationCode", { ...user, user: "" }, /user must be/],
    ["authorizationCode", { ...user, user: { id: 1 } }, /user must be/],
    ["authorizationCode", { ...user, redirectUrl: "x" }, /unknown option redirectUrl/],
    ["authorizationCode", { ...user, redirectUri: "http://app.example/cb" }, /redirectUri must be/],
    ["authorizationCode", { ...user, store: { get() {}, put() {} } }, /Workers KV/],
    ["authorizationCode", { ...user, client: { id: "app" } }, /issuer is required with client/],
    ["authorizationCode", { ...user, clientMetadataUrl: "https://app.example" }, /with a path/],
    ["authorizationCode", { ...user, timeout: Infinity }, /timeout must be/],
    ["authorizationCode", { ...user, issuers: { [issuer]: { assumePKCE: true } } }, /unknown option.*assumePKCE/],
    ["authorizationCode", { ...user, issuers: { [issuer]: { resource: false } } }, /\.server is required/],
    ["authorizationCode", { ...user, issuers: { [issuer]: { authorizeParams: { state: "x" } } } }, /cannot set state/],
    ["authorizationCode", { ...user, issuers: { [issuer]: { tokenParams: { n: 1 } } } }, /tokenParams must be/],
    ["clientCredentials", { issuer, client: { secret: "s" } }, /client.id is required/],
    ["clientCredentials", { issuer, client: { id: "app", privateKey: null } }, /client.privateKey must be/],
    ["clientCredentials", { client: { id: "app", secret: "s" } }, /issuer is required/],
    ["clientCredentials", { issuer, client: { id: "app", secret: undefined } }, /needs a secret/],
    ["clientCredentials", { issuer, client: { id: "app", privateKey: "pem" } }, /algorithm is required/],
    ["enterpriseManaged", { issuer, assertion: "a" }, /user is required/],
    ["workloadIdentity", { issuer, assertion: "a", store: user.store }, /workload is required/],
    ["durableObjectStore", undefined, /Durable Object binding/],
    ["fileStore", "", /path/],
  ];
  for (const [name, options, message] of cases) assert.throws(() => oauth[name](options), { kind: "usage", message });
});

test("bad arguments reject", async () => {
  const auth = oauth.authorizationCode(user);
  for (const method of ["begin", "finish", "signOut"]) await assert.rejects(auth[method](), { kind: "usage" });
});

test("changing the options object for the next user does not change a provider", async () => {
  const world = new World();
  const options = { ...user, store: world.store, fetch: world.fetch };
  const ann = await world.signIn(oauth.authorizationCode(options));
  options.user = "bob";
  await world.signIn(oauth.authorizationCode(options), "bob");
  assert.equal(await world.call(ann), "ann");
});

test("changing a nested object for the next tenant does not change a provider", async () => {
  const world = new World();
  const client = { id: "app", secret: "north-secret", secretMethod: "client_secret_post" };
  const tokenParams = { organization: "north" };
  const issuers = { [issuer]: { server: world.url, tokenParams } };
  const north = oauth.clientCredentials({ issuer, client, issuers, fetch: world.fetch });
  [client.secret, tokenParams.organization] = ["south-secret", "south"];
  await world.call(north);
  const [{ params }] = world.sentTo(world.tokenUrl);
  assert.deepEqual([params.client_secret, params.organization], ["north-secret", "north"]);
});

test("allowUrl is kept when the options are an instance of a class", async () => {
  const world = new World();
  class Options {
    allowUrl() {
      return false;
    }
  }
  const auth = oauth.authorizationCode(Object.assign(new Options(), user, { fetch: world.fetch }));
  await assert.rejects(auth.begin(world.url), { kind: "auth", message: /allowUrl did not allow it/ });
  assert.deepEqual(world.requests, []);
});
